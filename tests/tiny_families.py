"""Tiny random models of any family in transformers, with 2 layers of 4 heads."""

from functools import cache

import torch
import transformers

IDS, OTHER_IDS = torch.tensor([[5, 9, 14, 9, 30, 7, 21]]), torch.tensor([[2, 8, 8, 40, 11, 6, 13]])
PIXELS = torch.rand(1, 3, 16, 24, generator=torch.Generator().manual_seed(0))

_USUAL = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
_USUAL |= {"intermediate_size": 16, "initializer_range": 0.2, "attention_dropout": 0.5}
_USUAL |= {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 3}
_GROUPED = {"num_key_value_heads": 2, "head_dim": 8}
_EXPERTS = {"num_local_experts": 4, "num_experts_per_tok": 2, "experts_implementation": "eager"}
_IMAGE = {"image_size": (16, 24), "patch_size": 4}
_OWN = {
    **dict.fromkeys(["llama", "qwen3"], _GROUPED),
    "mistral": _GROUPED | {"sliding_window": 3},
    **dict.fromkeys(["mixtral", "gpt_oss"], _GROUPED | _EXPERTS),
    **dict.fromkeys(["vit", "deit", "vit_mae"], _IMAGE),
    "dinov2_with_registers": _IMAGE | {"image_size": 16},
    "gemma2": _GROUPED | {"sliding_window": 3, "attn_logit_softcapping": None},  # sdpa has none
    "yolos": _IMAGE | {"num_detection_tokens": 3},
    "swin": _IMAGE
    | {
        "embed_dim": 16,
        "depths": [2],
        "window_size": 2,
        "num_heads": [4],
        "num_attention_heads": [4],
    },
    "modernbert": {"local_attention": 4, "cls_token_id": 1, "sep_token_id": 3},
    "deberta-v2": {"relative_attention": True, "pos_att_type": ["p2c", "c2p"]},
    "bart": {"decoder_layers": 2, "decoder_attention_heads": 4, "init_std": 0.2}
    | {"encoder_ffn_dim": 16, "decoder_ffn_dim": 16},
    "t5": {"d_kv": 8, "d_ff": 16, "num_decoder_layers": 2, "decoder_start_token_id": 0},
}


@cache
def built(family, attention=None, head=""):
    """The same weights for every way of computing attention."""
    config = transformers.AutoConfig.for_model(family, **_USUAL | _OWN.get(family, {}))
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        maker = getattr(transformers, f"AutoModel{head}")
        return maker.from_config(config, attn_implementation=attention).eval()


def eager_weights(family, **inputs):
    """Each of the output's attentions as (layer, batch, head, query, key)."""
    with torch.no_grad():
        output = built(family, "eager").eval()(**inputs, output_attentions=True)
    return {n: torch.stack(x).numpy() for n, x in output.items() if "attentions" in n and x}
