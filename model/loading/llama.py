"""Llama-style folders, Qwen's and Mistral's too: rotary positions, grouped keys and values."""

import math
from pathlib import Path

from headscope.model.config import BASE, MAX_TOKENS, MOST_CONTINUED, Config, Design, StackConfig
from headscope.model.errors import InputError
from headscope.model.loading.files import Family, Settings, activation, end_ids, head_width, require
from headscope.model.loading.tokenizer_files import (
    TOKENIZER_SETTINGS,
    VOCABULARIES,
    language_of,
    read_tokenizer,
)
from headscope.model.loading.weights import assembled, embeddings, in_layers, read_tensors
from headscope.model.one_stack import Continuer

_DEFAULTS: Settings = {
    "vocab_size": 32000,
    "bos_token_id": 1,
    "eos_token_id": 2,
    "hidden_size": 4096,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "hidden_act": "silu",
    "rms_norm_eps": 1e-6,
    "tie_word_embeddings": False,
}
_QWEN: Settings = {
    "intermediate_size": 22016,
    "max_position_embeddings": 32768,
    "sliding_window": 4096,
    "vocab_size": 151936,
    "bos_token_id": -1,
    "eos_token_id": -1,
}
_OWN_DEFAULTS: dict[str, Settings] = {
    "llama": {"intermediate_size": 11008, "max_position_embeddings": 2048},
    "mistral": {"intermediate_size": 14336, "max_position_embeddings": 131072}
    | {"sliding_window": 4096, "num_key_value_heads": 8},
    "qwen2": _QWEN,
    "qwen3": _QWEN | {"head_dim": 128},
}
_TOKENIZERS = {"llama": "Llama", "mistral": "TokenizersBackend", "qwen2": "Qwen2", "qwen3": "Qwen2"}
# Our name on the left, Llama's on the right. What it calls the gate goes through the activation.
_LAYER = {
    **{f"self_attention.w_{x}": f"self_attn.{x}_proj" for x in "qkvo"},
    **{f"self_attention.{x}_norm": f"self_attn.{x}_norm" for x in "qk"},
    "around_self_attention.norm": "input_layernorm",
    "feed_forward.w_1": "mlp.gate_proj",
    "feed_forward.w_gate": "mlp.up_proj",
    "feed_forward.w_2": "mlp.down_proj",
    "around_feed_forward.norm": "post_attention_layernorm",
}


def config(settings: Settings, name: str) -> Config:
    kind = settings["model_type"]
    settings = _DEFAULTS | _OWN_DEFAULTS[kind] | settings
    require(settings, name, is_causal=True, auto_map={})
    biased = {"qwen2": "QKV", "mistral": ""}.get(
        kind, "QKVO" if settings.get("attention_bias") else ""
    )
    end_id, *other_end_ids = end_ids(settings)
    return Config(
        vocabulary_size=int(settings["vocab_size"]),
        d_model=int(settings["hidden_size"]),
        encoder=None,
        decoder=_stack(settings, name),
        end_id=end_id,
        other_end_ids=tuple(other_end_ids),
        start_id=int(settings["bos_token_id"]),
        max_positions=_positions(settings, name),
        design=Design(
            activation=activation(settings["hidden_act"], name),
            gated=True,
            biases=kind == "llama" and bool(settings.get("mlp_bias")),
            attention_biases=biased,
            norm="rms",
            pre_norm=True,
            final_norm=True,
            norm_epsilon=float(settings["rms_norm_eps"]),
            scale_embeddings=False,
            tied_output=bool(settings["tie_word_embeddings"]),
            positions="rotary",
            rotary_base=_rotary_base(settings, name),
            writes_start=True,
            query_key_norm=kind == "qwen3",
        ),
    )


def read(folder: Path, settings: Settings, name: str) -> Continuer:
    stated = config(settings, name)
    tokenizer = read_tokenizer(folder, settings, stated, _TOKENIZERS[settings["model_type"]], name)
    stored = {key.removeprefix("model."): tensor for key, tensor in read_tensors(folder).items()}
    names = {"decoder.norm": "norm"} | in_layers(stated, "decoder", "layers", _LAYER)
    model = assembled(stated, stored, names, embeddings(stated, stored, "embed_tokens", "lm_head"))
    language = language_of(tokenizer)
    return Continuer(name, model, tokenizer, tokenizer, language, language)


FAMILY = Family((*_TOKENIZERS,), config, read, (), TOKENIZER_SETTINGS, {}, {}, VOCABULARIES)


def _stack(settings: Settings, name: str) -> StackConfig:
    heads = int(settings["num_attention_heads"])
    shared = int(settings.get("num_key_value_heads", heads))
    d_k = int(settings.get("head_dim") or head_width(int(settings["hidden_size"]), heads))
    if heads > 0 and (shared < 1 or heads % shared):
        raise InputError("setting", name=name, key="num_key_value_heads", value=shared)
    if d_k % 2:  # dimensions are turned in pairs
        raise InputError("setting", name=name, key="head_dim", value=d_k)
    layers, d_ff = int(settings["num_hidden_layers"]), int(settings["intermediate_size"])
    return StackConfig(layers, heads, d_k, d_ff, group=heads // max(shared, 1))


def _rotary_base(settings: Settings, name: str) -> float:
    require(settings, name, partial_rotary_factor=1, rope_interleaved=False, use_mrope=False)
    key = "rope_scaling" if settings.get("rope_scaling") else "rope_parameters"
    rope = {each: value for each, value in settings.get(key, {}).items() if value is not None}
    plain = {"rope_type": "default", "type": "default", "partial_rotary_factor": 1}
    for each, value in sorted(rope.items(), key=lambda item: item[0] not in plain):
        if each != "rope_theta" and value != plain.get(each):
            raise InputError("setting", name=name, key=f"{key}.{each}", value=value)
    base = float(({"rope_theta": BASE} | settings | rope)["rope_theta"])
    if not 0 < base < math.inf:
        raise InputError("setting", name=name, key="rope_theta", value=base)
    return base


def _positions(settings: Settings, name: str) -> int:
    """A sliding window hides nothing from a text that fits in it, so we stop where it does."""
    positions, window = int(settings["max_position_embeddings"]), settings.get("sliding_window")
    layer_types = settings.get("layer_types", [])
    if others := {*layer_types} - {"full_attention", "sliding_attention"}:
        raise InputError("setting", name=name, key="layer_types", value=min(others))
    if settings["model_type"] in ("qwen2", "qwen3"):
        later_layers = settings["num_hidden_layers"] > settings.get("max_window_layers", 28)
        slides = "sliding_attention" in layer_types if layer_types else later_layers
        window = window if slides and settings.get("use_sliding_window") else None
    if window is None:
        return positions
    if window < min(positions, MAX_TOKENS + MOST_CONTINUED):
        raise InputError("setting", name=name, key="sliding_window", value=window)
    return min(positions, int(window))
