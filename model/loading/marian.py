"""Checkpoints as Marian folders, the format in which transformers opens this architecture."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from model.config import Config
from model.errors import InputError
from model.tokenizer import END, START, UNKNOWN, Tokenizer
from model.transformer import Transformer
from model.translator import Translator

_FILES = ("config.json", "model.safetensors", "source.spm", "target.spm", "vocab.json")

# Our name on the left, Marian's on the right.
_SIZES = {
    "vocabulary_size": "vocab_size",
    "d_model": "d_model",
    "d_ff": "encoder_ffn_dim",
    "heads": "encoder_attention_heads",
    "encoder_layers": "encoder_layers",
    "decoder_layers": "decoder_layers",
    "end_id": "eos_token_id",
    "start_id": "decoder_start_token_id",
    "max_positions": "max_position_embeddings",
}
_TENSOR_NAMES = {
    "embedding": "model.shared",
    "output_bias": "final_logits_bias",
    "encoder.": "model.encoder.layers.",
    "decoder.": "model.decoder.layers.",
    "after_self_attention.norm": "self_attn_layer_norm",
    "after_cross_attention.norm": "encoder_attn_layer_norm",
    "after_feed_forward.norm": "final_layer_norm",
    "self_attention": "self_attn",
    "cross_attention": "encoder_attn",
    "feed_forward.w_": "fc",
    "w_q": "q_proj",
    "w_k": "k_proj",
    "w_v": "v_proj",
    "w_o": "out_proj",
}
# The settings under which a Marian model is the paper's.
_ARCHITECTURE = {
    "model_type": "marian",
    "activation_function": "relu",
    "scale_embedding": True,
    "share_encoder_decoder_embeddings": True,
    "tie_word_embeddings": True,
}


def read_marian(folder: Path, name: str) -> Translator:
    for file in _FILES:
        if not (folder / file).is_file():
            raise InputError(f"{name} is not a Marian checkpoint: it has no {file}")
    try:
        settings = _read_json(folder / "config.json")
        model = Transformer(_config(settings))
        _load_tensors(model, load_file(folder / "model.safetensors"))
        vocabulary = _read_json(folder / "vocab.json")
        if missing := {END, START, UNKNOWN} - vocabulary.keys():
            raise ValueError(f"vocab.json lacks {', '.join(sorted(missing))}")
        if max(vocabulary.values()) >= model.config.vocabulary_size:
            raise ValueError("vocab.json has more tokens than the weights")
        source, target = (
            Tokenizer((folder / file).read_bytes(), vocabulary)
            for file in ("source.spm", "target.spm")
        )
        # SentencePiece opens some truncated files without complaint.
        if min(len(source.sentencepiece), len(target.sentencepiece)) < len(vocabulary) / 10:
            raise ValueError("source.spm or target.spm is cut short")
        languages_file = folder / "tokenizer_config.json"
        languages = _read_json(languages_file) if languages_file.is_file() else {}
        return Translator(
            name=name,
            model=model.eval().requires_grad_(False),
            source_tokenizer=source,
            target_tokenizer=target,
            source_language=languages.get("source_lang") or "",
            target_language=languages.get("target_lang") or "",
            longest_trained=settings.get("longest_trained"),
        )
    except KeyError as error:
        raise InputError(f"the checkpoint {name} cannot be opened: it lacks {error}") from error
    except (OSError, ValueError, TypeError, IndexError, RuntimeError, SafetensorError) as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(f"the checkpoint {name} cannot be opened: {reason}") from error


def write_marian(translator: Translator, folder: Path) -> None:
    config = translator.model.config
    special_ids = {
        "eos_token_id": config.end_id,
        "pad_token_id": config.start_id,
        "decoder_start_token_id": config.start_id,
    }
    documents: dict[str, object] = {
        "config.json": {
            "architectures": ["MarianMTModel"],
            **_ARCHITECTURE,
            **{theirs: getattr(config, ours) for ours, theirs in _SIZES.items()},
            "decoder_ffn_dim": config.d_ff,
            "decoder_attention_heads": config.heads,
            **special_ids,
            "forced_eos_token_id": None,
            "longest_trained": translator.longest_trained,
        },
        "generation_config.json": {
            **special_ids,
            "bad_words_ids": [[config.start_id]],
            "max_length": config.max_positions,
        },
        "tokenizer_config.json": {
            "tokenizer_class": "MarianTokenizer",
            "source_lang": translator.source_language,
            "target_lang": translator.target_language,
        },
        "vocab.json": translator.source_tokenizer.vocabulary,
    }
    tensors = {
        _marian_name(name): _reorder(name, tensor.cpu(), _sines_first(config)).half().contiguous()
        for name, tensor in translator.model.state_dict().items()
    }
    tensors["final_logits_bias"] = tensors["final_logits_bias"][None]

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.safetensors").write_bytes(save(tensors, metadata={"format": "pt"}))
    for side, tokenizer in (
        ("source", translator.source_tokenizer),
        ("target", translator.target_tokenizer),
    ):
        (folder / f"{side}.spm").write_bytes(tokenizer.sentencepiece.serialized_model_proto())
    for file, document in documents.items():
        text = json.dumps(document, ensure_ascii=False, indent=1)
        (folder / file).write_text(text + "\n", encoding="utf-8")


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path.name} is damaged") from error


def _config(stored: dict[str, Any]) -> Config:
    stored.setdefault("share_encoder_decoder_embeddings", True)
    stored.setdefault("tie_word_embeddings", True)
    needed = _ARCHITECTURE | {"decoder_attention_heads": stored.get("encoder_attention_heads")}
    for key, value in needed.items():
        if stored.get(key) != value:
            raise ValueError(f"its {key} is {stored.get(key)}, and only {value} is supported")
    return Config(**{ours: int(stored[theirs]) for ours, theirs in _SIZES.items()})


def _load_tensors(model: Transformer, stored: dict[str, Tensor]) -> None:
    stored["final_logits_bias"] = stored["final_logits_bias"][0]
    interleaved = _sines_first(model.config).argsort()
    model.load_state_dict(
        {
            name: _reorder(name, stored[_marian_name(name)], interleaved)
            for name in model.state_dict()
        }
    )


def _marian_name(name: str) -> str:
    for ours, theirs in _TENSOR_NAMES.items():
        name = name.replace(ours, theirs)
    return name


def _sines_first(config: Config) -> Tensor:
    return torch.cat([torch.arange(0, config.d_model, 2), torch.arange(1, config.d_model, 2)])


def _reorder(name: str, tensor: Tensor, order: Tensor) -> Tensor:
    """Relabel the model dimension in one tensor.

    The paper alternates sines and cosines, and Marian puts all sines first. The two are the same
    model once every tensor that reads or writes the residual stream is reordered alike.
    """
    if any(writer in name for writer in (".w_o.", ".w_2.", ".norm.")):
        return tensor[order]
    return tensor[:, order] if tensor.dim() == 2 else tensor
