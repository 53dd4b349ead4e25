"""What a page needs to run a model without Python. viz/web/model and viz/web/live read it."""

import math
from dataclasses import asdict, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import numpy as np
from google.protobuf import empty_pb2, unknown_fields  # type: ignore[import-untyped]

from headscope.model.config import MAX_TOKENS, Design
from headscope.model.tokens import hangul
from headscope.model.tokens.tokenizer import END, START, Tokenizer
from headscope.model.trace import Floats
from headscope.viz.text import notes
from headscope.viz.text.examples import examples
from headscope.viz.web import assets
from headscope.viz.web.packing import pack

if TYPE_CHECKING:
    from headscope.model.text_model import TextModel

MOST_PARAMETERS = 20_000_000  # 53 MB of a page, as float16 in base64
_ACTIVATIONS = ("relu", "swish", "gelu_tanh")  # JavaScript has no erf for the exact GELU
_CANDIDATES = 5
_UNDERFLOW = 104  # exp(-104) is 0 as a float32
_UNESCAPED = " !$()*+,/:;=@[]{|}"

# Field numbers of sentencepiece_model.proto. A field that is left out has the value given here.
_PIECES, _TRAINER, _NORMALISER, _PIECE_TYPE = 1, 2, 3, 3
_NORMAL, _UNKNOWN, _CONTROL = 1, 2, 3
_SETTINGS: dict[int, dict[int, object]] = {
    _TRAINER: {3: 1, 24: 0, 35: 0},  # unigram; a space starts a piece; no fallback to bytes
    _NORMALISER: {2: b"", 3: 1, 4: 1, 5: 1},  # no rules; spaces are added, merged and marked
}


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
    return "" if _has_our_tokenizer(translator) else "tokenizer"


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
            "scores": list(map(_scores(tokenizer).get, pieces)),
            "writable": _writable(arrays, config.stacks["decoder"].layers, config.start_id),
            "tensors": [_tensor(name, array) for name, array in arrays.items()],
        }
    )


@cache
def worker_address(module: str = "model/worker.js") -> str:
    """A data: URL. A worker has no import map, so each import is given its own such address."""
    source = assets.read(module).decode()
    for name in assets.scripts():
        if (imported := f'from "#web/{name}"') in source:
            source = source.replace(imported, f'from "{worker_address(name)}"')
    # Base64 would grow by a third at each level of imports.
    return f"data:text/javascript,{quote(source, safe=_UNESCAPED)}"


def label_tables() -> dict[str, object]:
    """`Tables` in labels.js."""
    glossed = (example for example in examples().values() if example.glosses)
    return {
        "glosses": [(each.view.text.rstrip("."), each.glosses) for each in glossed],
        "initials": hangul.INITIALS,
        "vowels": hangul.VOWELS,
        "finals": hangul.FINALS,
        "meetings": [_meetings(final) if final else {} for final in range(len(hangul.FINALS))],
    }


def note_tables() -> dict[str, object]:
    """`Tables` in notes.js."""
    return {
        "unsure_below": notes.UNSURE_BELOW,
        "most_listed": notes.MOST_LISTED,
        "spelled_out_up_to": notes.SPELLED_OUT_UP_TO,
        "units": notes.UNITS,
    }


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


def _has_our_tokenizer(translator: "TextModel") -> bool:
    """One for both sides, with the settings that model/training/vocabulary.py trains."""
    source, target = translator.source_tokenizer, translator.target_tokenizer
    if not (isinstance(source, Tokenizer) and isinstance(target, Tokenizer)):
        return False
    config, vocabulary = translator.model.config, source.vocabulary
    proto = source.sentencepiece.serialized_model_proto()
    if proto != target.sentencepiece.serialized_model_proto() or vocabulary != target.vocabulary:
        return False
    return (
        not translator.tasks
        and _has_our_settings(proto)
        and sorted(vocabulary.values()) == list(range(config.vocabulary_size))
        and _scores(source).keys() <= vocabulary.keys()
        and (vocabulary[END], vocabulary.get(START)) == (config.end_id, config.start_id)
    )


@lru_cache(maxsize=8)
def _has_our_settings(proto: bytes) -> bool:
    fields = _fields(proto)
    types = {dict(_fields(data)).get(_PIECE_TYPE, _NORMAL) for at, data in fields if at == _PIECES}
    stated = {part: dict(_fields(dict(fields).get(part, b""))) for part in _SETTINGS}
    return types <= {_NORMAL, _UNKNOWN, _CONTROL} and all(
        stated[part].get(number, usual) == usual
        for part, settings in _SETTINGS.items()
        for number, usual in settings.items()
    )


def _fields(message: bytes) -> list[tuple[int, Any]]:
    """By number: SentencePiece's own declaration refuses an older protobuf."""
    fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message))
    return [(field.field_number, field.data) for field in fields]


def _scores(tokenizer: Tokenizer) -> dict[str, float]:
    """Of the pieces that text can be cut into."""
    pieces = tokenizer.sentencepiece
    return {
        pieces.id_to_piece(number): pieces.get_score(number)
        for number in range(len(pieces))
        if not (pieces.is_control(number) or pieces.is_unknown(number))
    }


def _meetings(final: int) -> dict[str, tuple[str, str]]:
    """By the next initial's number; and by the whole syllable, where the vowel i changes it."""
    meetings = {}
    for initial in range(len(hangul.INITIALS)):
        syllables = [chr(ord("가") + initial * 21 * 28 + at) for at in range(21 * 28)]
        usual = meetings[str(initial)] = hangul.meet(final, syllables[0])
        with_i = {syllable: hangul.meet(final, syllable) for syllable in syllables[-28:]}
        meetings |= {syllable: said for syllable, said in with_i.items() if said != usual}
    return meetings
