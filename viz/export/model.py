"""A model packed for a page, where viz/web/model runs it without Python."""

import math
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import numpy as np

from headscope.model.config import MAX_TOKENS, Design
from headscope.model.tokens.tokenizer import Tokenizer
from headscope.model.trace import Floats
from headscope.viz.export.tokenizer import has_our_tokenizer, piece_scores
from headscope.viz.web.packing import pack

if TYPE_CHECKING:
    from headscope.model.text_model import TextModel

MOST_PARAMETERS = 20_000_000  # 53 MB of a page, as float16 in base64
_ACTIVATIONS = ("relu", "swish", "gelu_tanh")  # JavaScript has no erf for the exact GELU
_CANDIDATES = 5
_UNDERFLOW = 104  # exp(-104) is 0 as a float32


def why_not_live(translator: "TextModel") -> str:
    """`design`, `tokenizer` or `size`; or nothing, if a page can carry the model."""
    config = translator.model.config
    if (
        config.design != Design(activation=config.design.activation)
        or config.design.activation not in _ACTIVATIONS
        or not (config.encoder and config.decoder)
        or config.target_vocabulary_size
        or config.other_end_ids
    ):
        return "design"
    if sum(tensor.numel() for tensor in translator.model.parameters()) > MOST_PARAMETERS:
        return "size"
    return "" if has_our_tokenizer(translator) else "tokenizer"


def packed_model(translator: "TextModel") -> bytes:
    if cause := why_not_live(translator):
        raise ValueError(f"{translator.name} cannot run in a page, because of its {cause}")
    model, tokenizer = translator.model, translator.source_tokenizer
    assert isinstance(tokenizer, Tokenizer)
    named = [*model.named_parameters(), ("output_bias", model.output_bias)]
    arrays = {name: tensor.detach().numpy() for name, tensor in named}
    pieces = sorted(tokenizer.vocabulary, key=tokenizer.vocabulary.__getitem__)
    config = replace(model.config, max_positions=min(model.config.max_positions, MAX_TOKENS))
    return pack(
        {
            "name": translator.name,
            "config": asdict(config),
            "source_language": translator.source_language,
            "target_language": translator.target_language,
            "longest_trained": translator.longest_trained,
            "pieces": pieces,
            "scores": list(map(piece_scores(tokenizer).get, pieces)),
            "writable": _writable(arrays, config.stacks["decoder"].layers, config.start_id),
            "tensors": [_tensor(name, array) for name, array in arrays.items()],
        }
    )


def _tensor(name: str, array: Floats) -> dict[str, object]:
    with np.errstate(over="ignore"):
        halves = array.astype("<f2")
    is_lossless = np.array_equal(halves, array)
    stored = halves if is_lossless else array.astype("<f4")
    return {"name": name, "shape": array.shape, "half": is_lossless, "bytes": stored.tobytes()}


def _writable(arrays: dict[str, Floats], layers: int, start_id: int) -> list[int]:
    """The tokens that could ever be a candidate or get a probability; only they need a logit."""
    table, bias = arrays["embedding.weight"], arrays["output_bias"].copy()
    last = f"decoder.layers.{layers - 1}.around_feed_forward.norm"
    # The decoder ends with a LayerNorm, which bounds its output's length, and so every logit.
    length = math.sqrt(table.shape[1]) * np.abs(arrays[f"{last}.weight"]).max()
    reach = (length + np.linalg.norm(arrays[f"{last}.bias"])) * np.linalg.norm(table, axis=1)
    bias[start_id] = -math.inf
    surely_reached = np.sort(bias - reach)[-_CANDIDATES:].min()
    return [int(number) for number in np.flatnonzero(bias + reach > surely_reached - _UNDERFLOW)]
