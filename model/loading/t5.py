"""T5 and Flan-T5 folders."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from headscope.model.config import Config, Design, Side, StackConfig
from headscope.model.inference import FREE_PROMPT, Translator
from headscope.model.loading.files import (
    Family,
    Settings,
    activation,
    end_ids,
    read_json,
    read_pieces,
    roles,
)
from headscope.model.loading.tokenizer_files import ADDED, WHOLE, library_faults, opened
from headscope.model.loading.weights import assembled, first_of, in_layers, read_tensors
from headscope.model.tokens.sentinels import WithSentinels
from headscope.model.tokens.tokenizer import END, START, UNKNOWN, WORD_START

# What cuts a text, its pieces in order, and the ids of the tokens that are found whole.
_Vocabulary = tuple[Callable[[str], list[str]], list[str], dict[str, int]]

_TASKS = {
    "de": "translate English to German:",
    "fr": "translate English to French:",
    "ro": "translate English to Romanian:",
    FREE_PROMPT: "",
}
_PIECES, _CONTROLS = "spiece.model", {END, START, UNKNOWN}
_SENTINELS = 100  # they stand for gaps in pre-training, and are not in the SentencePiece file
_DEFAULTS = {
    "vocab_size": 32128,
    "d_model": 512,
    "d_kv": 64,
    "d_ff": 2048,
    "num_layers": 6,
    "num_heads": 8,
    "relative_attention_num_buckets": 32,
    "relative_attention_max_distance": 128,
    "layer_norm_epsilon": 1e-6,
    "feed_forward_proj": "relu",
    "tie_word_embeddings": True,
    "eos_token_id": 1,
    "decoder_start_token_id": 0,
}
_ALIASES = {
    "hidden_size": "d_model",
    "num_attention_heads": "num_heads",
    "num_hidden_layers": "num_layers",
    "head_dim": "d_kv",
}
_TIED = ("shared", "encoder.embed_tokens", "decoder.embed_tokens", "lm_head")


def config(settings: Settings, name: str) -> Config:
    projection, tied = settings["feed_forward_proj"], bool(settings["tie_word_embeddings"])
    function = "gelu_new" if projection == "gated-gelu" else projection.removeprefix("gated-")
    sizes = {"heads": settings["num_heads"], "d_k": settings["d_kv"], "d_ff": settings["d_ff"]}
    encoder = StackConfig(int(settings["num_layers"]), **{key: int(n) for key, n in sizes.items()})
    end_id, *other_end_ids = end_ids(settings)
    return Config(
        vocabulary_size=int(settings["vocab_size"]),
        d_model=int(settings["d_model"]),
        encoder=encoder,
        decoder=replace(encoder, layers=int(settings.get("num_decoder_layers", encoder.layers))),
        end_id=end_id,
        other_end_ids=tuple(other_end_ids),
        start_id=int(settings["decoder_start_token_id"]),
        design=Design(
            activation=activation(settings.get("dense_act_fn", function), name),
            gated=bool(settings.get("is_gated_act", projection.startswith("gated-"))),
            biases=False,
            norm="rms",
            pre_norm=True,
            final_norm=True,
            norm_epsilon=float(settings["layer_norm_epsilon"]),
            scale_embeddings=False,
            scale_scores=False,
            scale_output=bool(settings.get("scale_decoder_outputs", tied)),
            tied_output=tied,
            positions="relative",
            position_buckets=int(settings["relative_attention_num_buckets"]),
            longest_distance=int(settings["relative_attention_max_distance"]),
            writes_start=True,
        ),
    )


def read(folder: Path, settings: Settings, name: str) -> Translator:
    stored, stated = read_tensors(folder), config(settings, name)
    # Unlike in Marian, a stored output matrix is the one to use, whatever config.json says.
    tables = {
        "embedding.weight": first_of(stored, "encoder.embed_tokens", *_TIED),
        "target_embedding.weight": first_of(stored, "decoder.embed_tokens", *_TIED),
        "output_embedding.weight": first_of(stored, "lm_head", *_TIED),
    }
    model = assembled(stated, stored, _names(stated, "encoder") | _names(stated, "decoder"), tables)
    return Translator(name, model, *_read_tokenizers(folder, stated), "en", "", tasks=_TASKS)


FAMILY = Family(("t5",), config, read, (), (ADDED,), _DEFAULTS, _ALIASES, ((_PIECES,), (WHOLE,)))


def _names(config: Config, side: Side) -> dict[str, str]:
    """Our name on the left, T5's on the right."""
    last = "layer.1" if side == "encoder" else "layer.2"
    layer = {
        **{f"self_attention.w_{x}": f"layer.0.SelfAttention.{x}" for x in "qkvo"},
        "around_self_attention.norm": "layer.0.layer_norm",
        **{f"cross_attention.w_{x}": f"layer.1.EncDecAttention.{x}" for x in "qkvo"},
        "around_cross_attention.norm": "layer.1.layer_norm",
        "feed_forward.w_1": f"{last}.DenseReluDense.{'wi_0' if config.design.gated else 'wi'}",
        "feed_forward.w_gate": f"{last}.DenseReluDense.wi_1",
        "feed_forward.w_2": f"{last}.DenseReluDense.wo",
        "around_feed_forward.norm": f"{last}.layer_norm",
    }
    bias = f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias"
    once = {f"{side}.relative_bias.table": bias, f"{side}.norm": f"{side}.final_layer_norm"}
    return once | in_layers(config, side, f"{side}.block", layer)


def _read_tokenizers(folder: Path, config: Config) -> tuple[WithSentinels, WithSentinels]:
    file = folder / (_PIECES if (folder / _PIECES).is_file() else WHOLE)
    cut, pieces, added = _from_sentencepiece(file) if file.name == _PIECES else _from_json(file)
    # That file lists them even for a model that has none.
    spare = _SENTINELS if file.name == WHOLE else 0
    if not config.vocabulary_size / 2 < len(pieces) <= config.vocabulary_size + spare:
        raise ValueError(f"{file.name} is cut short, or belongs to another model")
    numbered = {piece: number for number, piece in enumerate(pieces)} | added
    vocabulary = {piece: n for piece, n in numbered.items() if 0 <= n < config.vocabulary_size}
    if missing := {END, UNKNOWN} - vocabulary.keys():
        raise ValueError(f"{file.name} lacks {', '.join(sorted(missing))}")
    whole = (added.keys() & vocabulary.keys()) - _CONTROLS
    reader = partial(WithSentinels, cut, vocabulary, whole)
    return reader(), reader(roles(config))


def _from_sentencepiece(file: Path) -> _Vocabulary:
    processor, later = read_pieces(file), file.with_name(ADDED)
    pieces = [*map(processor.id_to_piece, range(len(processor)))]
    last, known = len(pieces) + _SENTINELS - 1, {*pieces}
    added = {f"<extra_id_{n}>": last - n for n in range(_SENTINELS)}
    if any(f"{mark}<extra_id_0>" in known for mark in ("", WORD_START)):  # as in mT5's vocabulary
        pieces, added = [re.sub("^▁(?=<extra_id_)", "", piece) for piece in pieces], {}
    added |= read_json(later) if later.is_file() else {}
    return partial(processor.encode, out_type=str), pieces, added


def _from_json(file: Path) -> _Vocabulary:
    document = read_json(file)
    with library_faults():
        scored = document["model"]["vocab"]
        added = {token["content"]: token["id"] for token in document.get("added_tokens", [])}
        # No text holds a space once it is cut into words, so a typed </s> stays text.
        hidden = [[f"{piece} " if piece in _CONTROLS else piece, score] for piece, score in scored]
        plain = {"model": document["model"] | {"vocab": hidden}, "added_tokens": []}
        library = opened(document | plain | {"post_processor": None})
        library.encode("a \U0010fffd")  # so that a fault shows now
    return lambda text: library.encode(text).tokens, [piece for piece, _ in scored], added
