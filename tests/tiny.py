"""Tiny models with seeded weights, in folders that transformers writes and can open again."""

import json
import string
import zlib

import numpy as np
import tokenizers
import torch
import transformers
from safetensors.torch import load_file, save_file
from transformers.utils.sentencepiece_model_pb2_new import ModelProto

TEXT = "The dog bit the old man."
_WORDS = "The the dog bit old man cat sleeps He ate pizza bread today Why Yes Hello a 비가 온다"
_CHARACTERS = string.ascii_letters + string.digits + '▁.,?!:<>/"=()+-@가나는'
_PIECES = [*(f"▁{word}" for word in _WORDS.split()), *_CHARACTERS]
_SPECIAL = {"<unk>": "UNKNOWN", "</s>": "CONTROL", "<pad>": "CONTROL"}
_SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "intermediate_size": 48,
}


@torch.no_grad()
def randomised(model):
    """No bias stays 0 and no norm 1, so that one left out or misplaced shows."""
    for name, weights in model.named_parameters():
        if "embed_positions" not in name:
            random = np.random.default_rng(zlib.crc32(name.encode()))
            draws = torch.tensor(random.standard_normal(weights.shape))
            if weights.dim() == 2:
                # Loud positions keep a random GPT from repeating one token for ever.
                weights.copy_(2 * draws if "wpe" in name else draws / weights.size(1) ** 0.5)
            else:
                weights.copy_(0.2 * draws + name.endswith("weight"))
    return model.eval().requires_grad_(False)


def write_marian(folder):
    from transformers import MarianConfig, MarianMTModel

    pieces = ["</s>", "<unk>", *_PIECES, "<pad>"]
    start = len(pieces) - 1
    config = MarianConfig(
        vocab_size=len(pieces),
        d_model=32,
        max_position_embeddings=256,
        encoder_layers=2,
        decoder_layers=3,
        encoder_attention_heads=4,
        decoder_attention_heads=4,
        encoder_ffn_dim=48,
        decoder_ffn_dim=40,
        activation_function="relu",
        scale_embedding=True,
        eos_token_id=0,
        pad_token_id=start,
        decoder_start_token_id=start,
        forced_eos_token_id=None,
    )
    model = randomised(MarianMTModel(config))
    model.final_logits_bias[0] = torch.linspace(-0.5, 0.5, len(pieces))
    model.final_logits_bias[0, start] = -1e4
    _teach_to_copy(model, [pieces.index(piece) for piece in [*_PIECES[:16], *".,?"]])
    model.save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps({piece: n for n, piece in enumerate(pieces)}))
    (folder / "tokenizer_config.json").write_text('{"source_lang": "en", "target_lang": "de"}')
    for side in ("source", "target"):
        (folder / f"{side}.spm").write_bytes(_sentencepiece(pieces))
    return str(folder)


def write_t5(folder, gated):
    from transformers import T5Config, T5ForConditionalGeneration

    pieces = ["<pad>", "</s>", "<unk>", *_PIECES, "▁translate", "▁English", "▁to", "▁German"]
    config = T5Config(
        vocab_size=len(pieces),
        d_model=32,
        d_kv=6,  # so the heads together are narrower than the model
        d_ff=48,
        num_heads=4,
        num_layers=2,
        num_decoder_layers=3,
        feed_forward_proj="gated-gelu" if gated else "relu",
        decoder_start_token_id=0,
    )
    randomised(T5ForConditionalGeneration(config)).save_pretrained(folder)
    (folder / "spiece.model").write_bytes(_sentencepiece(pieces))
    return str(folder)


def write_gpt(folder, tokenizer=None, head="LMHeadModel", **settings):
    tokenizer = tokenizer or byte_level("GPT2", ["<|endoftext|>"])
    usual = {"n_embd": 32, "n_layer": 3, "n_head": 4, "n_positions": 512}
    return _write(folder, "GPT2", head, tokenizer, usual | settings)


def write_llama(folder, tokenizer=None, kind="Llama", head="ForCausalLM", **settings):
    """Two heads share each set of keys and values, and a prompt gets a start token."""
    ends = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": None}
    tokenizer = tokenizer or byte_level("GPT2", ["<s>", "</s>"], add_bos_token=True, **ends)
    usual = _SIZES | {"num_key_value_heads": 2, "max_position_embeddings": 8192}
    return _write(folder, kind, head, tokenizer, usual | settings)


def write_qwen3(folder):
    """Its tokenizer and its heads, which together are wider than the model, are as published."""
    markers = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    named = {"eos_token": markers[2], "unk_token": None, "extra_special_tokens": markers[1:]}
    tokenizer = byte_level("Qwen2", markers, **named)
    tokenizer.add_tokens(["<think>", "</think>"])
    settings = {"head_dim": 16, "tie_word_embeddings": True, "vocab_size": len(tokenizer) + 9}
    return write_llama(folder, tokenizer, "Qwen3", **settings)


CHAT_TEMPLATE = (
    "{{ bos_token }}Hello\n{% for message in messages %}"
    "{{ '<|turn|>' + message.role + '\n' + message.content + eos_token + '\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|turn|>assistant\n' }}{% endif %}"
)


def write_chat(folder):
    """A Llama with a chat template, which puts in the start token itself."""
    ends = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": None}
    tokenizer = byte_level("GPT2", ["<s>", "</s>"], add_bos_token=True, **ends)
    tokenizer.add_tokens(["<|turn|>"])
    tokenizer.chat_template = CHAT_TEMPLATE
    return write_llama(folder, tokenizer)


def write_bert(folder, tokenizer=None, kind="Bert", head="ForMaskedLM", **settings):
    usual = _SIZES | {"hidden_dim": 48} if kind == "DistilBert" else _SIZES
    return _write(folder, kind, head, tokenizer or word_pieces(), usual | settings)


def byte_level(kind, special, **options):
    """Has a piece for each of the words, and cuts other Hangul into bytes."""
    words = _WORDS.split()
    learner = tokenizers.ByteLevelBPETokenizer()
    texts = [*words, *(f" {word}" for word in words)]
    learner.train_from_iterator(texts, 1000, 1, show_progress=False, special_tokens=special)
    learned = json.loads(learner.to_str())["model"]
    pieces = {"vocab": learned["vocab"], "merges": [*map(tuple, learned["merges"])]}
    return getattr(transformers, f"{kind}Tokenizer")(**pieces, **options)


def word_pieces(**options):
    letters = [*string.ascii_letters, *string.digits, *"철수는오늘피자를먹었다비가온나"]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_WORDS.split(), *string.punctuation]
    pieces += [*letters, *(f"##{letter}" for letter in letters), "##수는"]
    vocabulary = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    return transformers.BertTokenizer(vocabulary, **{"do_lower_case": False} | options)


def edit(file, **changes):
    stated = json.loads(file.read_bytes()) if file.exists() else {}
    file.write_text(json.dumps(stated | changes))


def edit_weights(folder, change):
    save_file(change(load_file(folder / "model.safetensors")), folder / "model.safetensors")


def _write(folder, kind, head, tokenizer, settings):
    ids = {key: getattr(tokenizer, key) for key in ("bos_token_id", "eos_token_id", "pad_token_id")}
    config = getattr(transformers, f"{kind}Config")(
        **{"vocab_size": len(tokenizer)} | ids | settings
    )
    randomised(getattr(transformers, kind + head)(config)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def _teach_to_copy(model, ids):
    """Random weights repeat one token for ever. A few steps make them vary, and come to an end."""
    weights = [each for name, each in model.named_parameters() if "embed_positions" not in name]
    optimiser = torch.optim.Adam([each.requires_grad_() for each in weights], lr=0.003)
    random = np.random.default_rng(0)
    for _ in range(350):
        words = torch.tensor(random.choice(ids, (16, random.integers(3, 10))))
        rows = torch.nn.functional.pad(words, (0, 1), value=model.config.eos_token_id)
        model(input_ids=rows, labels=rows).loss.backward()
        optimiser.step()
        optimiser.zero_grad()


def _sentencepiece(pieces):
    proto = ModelProto(normalizer_spec={"name": "identity"})
    for piece in pieces:
        proto.pieces.add(piece=piece, score=-1, type=_SPECIAL.get(piece, "NORMAL"))
    return proto.SerializeToString()
