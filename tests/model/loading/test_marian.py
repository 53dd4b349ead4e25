import io
import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

from headscope.model.bundled import CHECKPOINTS, bundled_models
from headscope.model.errors import InputError
from headscope.model.loading import load, marian
from headscope.model.loading.weights import read_tensors
from tests.oracle import assert_same_run, ids, reference_model

pytestmark = pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")

SENTENCES = [
    ("ko-en", "철수는 오늘 피자를 먹었다"),
    ("ko-en", "어제 비가 많이 와서 우리는 집에서 영화를 보고 책을 읽었어요."),
    ("en-de", "I know that he ate an apple yesterday."),
    ("en-ko", "The boy opened the box."),
    ("en-ko", "Did Anna give Peter the book that she bought yesterday?"),
]
REFUSES_PICKLES = torch.__version__ < "2.10"
SEPARATE = {"share_encoder_decoder_embeddings": False}
VARIANTS = {
    "base": {},
    "old bin": {},
    "float16": {"activation_function": "relu"},
    "stray lm_head": {},
    "separate vocabularies": SEPARATE,
    "untied output": SEPARATE | {"tie_word_embeddings": False},
    "unlike stacks": {"decoder_attention_heads": 2, "decoder_ffn_dim": 24},
    "unscaled": {"scale_embedding": False, "activation_function": "gelu"},
}


@pytest.mark.parametrize(("name", "text"), SENTENCES)
def test_a_bundled_model_runs_as_in_transformers(name, text):
    translator, reference = load(name), reference_model(CHECKPOINTS / name)
    tokenizer = MarianTokenizer.from_pretrained(CHECKPOINTS / name)
    trace = translator.run(text)
    inputs = tokenizer(text, return_tensors="pt")
    generated = reference.generate(**inputs, num_beams=1)[0]

    assert ids(trace.encoder.tokens) == inputs.input_ids[0].tolist()
    assert ids(trace.predicted_tokens) == generated[1:].tolist()
    assert trace.translation == tokenizer.decode(generated, skip_special_tokens=True)
    assert_same_run(translator, reference, trace)


def write_pieces(file, column):
    rows = (CHECKPOINTS / "ko-en" / "held-out.tsv").read_text(encoding="utf-8").splitlines()
    model = io.BytesIO()
    sentences = (row.split("\t")[column] for row in rows[:60])
    SentencePieceTrainer.train(
        sentence_iterator=sentences,
        model_writer=model,
        vocab_size=400,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    file.write_bytes(model.getvalue())
    processor = SentencePieceProcessor(model_proto=model.getvalue())
    return {processor.id_to_piece(number) for number in range(3, len(processor))}


def write_variant(folder, variant):
    """As OPUS-MT has it: a file of pieces for each side, numbered apart from SentencePiece."""
    settings = {"activation_function": "swish", "scale_embedding": True} | VARIANTS[variant]
    source, target = write_pieces(folder / "source.spm", 0), write_pieces(folder / "target.spm", 1)
    separate = "share_encoder_decoder_embeddings" in settings
    source |= {">>fra<<", ">>eng<<"}
    sizes = []
    for file, pieces in (("vocab", source), ("target_vocab", target)):
        ordinary = sorted(pieces if separate else source | target)
        names = ["<unk>", *ordinary[:5], "</s>", "<pad>", *ordinary[5:]]
        (folder / f"{file}.json").write_text(json.dumps({name: n for n, name in enumerate(names)}))
        sizes.append(len(names))
    about = {"source_lang": "kor", "target_lang": "eng", "separate_vocabs": separate}
    (folder / "tokenizer_config.json").write_text(json.dumps(about))

    shape = {"d_model": 32, "encoder_layers": 2, "decoder_layers": 3, "encoder_ffn_dim": 48}
    shape |= {"decoder_ffn_dim": 48, "encoder_attention_heads": 4, "decoder_attention_heads": 4}
    special = {"eos_token_id": 6, "pad_token_id": 7, "decoder_start_token_id": 7}
    torch.manual_seed(0)
    model = MarianMTModel(
        MarianConfig(
            vocab_size=sizes[0],
            decoder_vocab_size=sizes[1],
            forced_eos_token_id=None,
            **(shape | special | settings),
        )
    ).requires_grad_(False)
    for name, tensor in model.state_dict().items():
        if "embed_positions" not in name:
            tensor.add_(torch.randn_like(tensor) * 0.2)  # so that no bias or norm is trivial
    (model.half() if variant == "float16" else model).save_pretrained(folder)
    reference = reference_model(folder)

    weights = folder / "model.safetensors"
    if variant == "old bin":
        weights.unlink()
        old = {"_use_new_zipfile_serialization": False}
        torch.save(model.state_dict(), folder / "pytorch_model.bin", **old)
    if variant == "stray lm_head":
        stray = load_file(weights) | {"lm_head.weight": torch.randn(sizes[0], 32)}
        save_file(stray, folder / "new")  # not in place: the reference may have the file mapped
        (folder / "new").replace(weights)
    return reference


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_published_variant_runs_as_in_transformers(tmp_path, variant):
    reference = write_variant(tmp_path, variant)
    translator, tokenizer = load(str(tmp_path)), MarianTokenizer.from_pretrained(tmp_path)
    source, target = "나는 학교에 갔다.", "The cat is sleeping."
    trace = translator.run(source, task="fra")
    inputs = tokenizer(f">>fra<< {source}", text_target=target, return_tensors="pt")
    generated = reference.generate(
        inputs.input_ids, num_beams=1, max_new_tokens=len(trace.predictions), bad_words_ids=[[7]]
    )

    assert translator.source_language == "ko"
    assert ids(trace.encoder.tokens) == inputs.input_ids[0].tolist()
    assert translator.read(f">>fra<< {source}") == trace.encoder.tokens
    assert ids(trace.predicted_tokens) == generated[0, 1:].tolist()
    assert ids(translator.run(source, target).predicted_tokens) == inputs.labels[0].tolist()
    assert_same_run(translator, reference, trace)


def test_a_vocabulary_without_the_source_language_is_refused(tmp_path):
    write_variant(tmp_path, "separate vocabularies")
    shutil.copy(tmp_path / "target_vocab.json", tmp_path / "vocab.json")
    with pytest.raises(InputError, match="cannot read its own source language"):
        load(str(tmp_path))


@pytest.mark.parametrize("zipped", [True, False])
def test_code_in_a_pickle_is_never_run(tmp_path, zipped):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    write_variant(tmp_path, "old bin")
    torch.save(
        {"model.shared.weight": Toucher()},
        tmp_path / "pytorch_model.bin",
        _use_new_zipfile_serialization=zipped,
    )
    with pytest.raises(
        InputError, match="safely" if REFUSES_PICKLES and zipped else "more than weights"
    ):
        load(str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_the_old_format_gives_the_tensors_that_were_saved_or_is_refused(tmp_path):
    whole, file = torch.randn(4, 6), tmp_path / "pytorch_model.bin"
    saved = {"whole": whole, "view": whole.T[1:, ::2], "half": torch.randn(3).half()}
    torch.save(saved, file, _use_new_zipfile_serialization=False)
    torch.testing.assert_close(read_tensors(tmp_path), saved, atol=0, rtol=0)
    data = file.read_bytes()
    for length in range(0, len(data), 7):
        file.write_bytes(data[:length])
        with pytest.raises(ValueError, match="damaged"):
            read_tensors(tmp_path)


def test_an_old_torch_opens_no_zipped_pickle(tmp_path, monkeypatch):
    write_variant(tmp_path, "old bin")
    torch.save({}, tmp_path / "pytorch_model.bin")
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.9.1+cpu"))
    with pytest.raises(InputError, match=r"install torch 2\.10"):
        load(str(tmp_path))


@pytest.mark.parametrize("name", bundled_models())
def test_bundled_weights_are_small_float16_and_survive_rewriting(name, tmp_path):
    file = CHECKPOINTS / name / "model.safetensors"
    stored = load_file(file)
    assert {tensor.dtype for tensor in stored.values()} == {torch.float16}
    assert sum(path.stat().st_size for path in file.parent.rglob("*")) < 25e6
    marian.write(load(name), tmp_path)
    torch.testing.assert_close(load_file(tmp_path / file.name), stored, atol=0, rtol=0)


def truncate(path):
    path.write_bytes(path.read_bytes()[:100])


def zero_second_half(path):
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))


def setting(**changes):
    return lambda path: path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("model.safetensors", truncate, "model.safetensors is damaged"),
        ("source.spm", lambda path: path.write_text(""), "source.spm is damaged"),
        ("config.json", lambda path: path.write_text("[" * 10**5), "config.json is damaged"),
        ("model.safetensors", zero_second_half, "all zero"),
        ("source.spm", truncate, "source.spm is cut short"),
        ("target.spm", lambda path: path.write_text("no"), "target.spm is damaged"),
        ("vocab.json", truncate, "vocab.json is damaged"),
        ("vocab.json", setting(extra=10**6), "vocab.json"),
        ("target.spm", lambda path: path.unlink(), "no target.spm"),
        ("config.json", setting(model_type="bart"), "model_type is bart"),
        ("config.json", setting(activation_function="tanh"), "activation is tanh"),
        ("config.json", setting(encoder_layers=9), "lacks"),
        ("config.json", setting(tie_word_embeddings=False), "lacks .lm_head"),
        ("config.json", setting(encoder_layers="four"), "cannot be opened"),
        ("generation_config.json", setting(eos_token_id=[]), "empty list"),
        ("generation_config.json", setting(decoder_start_token_id=10**6), "decoder_start_token_id"),
        ("config.json", setting(encoder_attention_heads=0), "0 for heads"),
        ("config.json", setting(d_model=96), "shape"),
        ("config.json", setting(d_model=8192), "GB of memory"),
    ],
)
def test_a_damaged_checkpoint_gets_one_line(tmp_path, file, damage, cause):
    shutil.copytree(CHECKPOINTS / "ko-en", tmp_path, dirs_exist_ok=True)
    damage(tmp_path / file)
    with pytest.raises(InputError, match=cause) as refusal:
        load(str(tmp_path))
    assert "\n" not in str(refusal.value)
    assert "delete" not in str(refusal.value)


@pytest.mark.parametrize(
    ("language", "tags", "default"),
    [
        ("ROMANCE", ["fr", "es", "pt-BR"], "fr"),
        ("zho", ["cmn_Hans", "cjy_Hans"], "cmn_Hans"),
        ("ara", ["arq", "ara"], "ara"),
        ("fr+es", ["fr", "es"], "fr"),
        (None, ["fra", "deu"], "fra"),
        ("en", ["fra", "deu"], "free"),
        ("eng", ["fra", "eng"], "free"),
        ("vie", ["fra"], "free"),
    ],
)
def test_only_a_model_that_writes_several_languages_is_given_a_tag(
    tmp_path, language, tags, default
):
    shutil.copytree(CHECKPOINTS / "en-de", tmp_path, dirs_exist_ok=True)
    pieces = json.loads((tmp_path / "vocab.json").read_bytes())
    renamed = dict(zip(range(5000, 6000), (f">>{tag}<<" for tag in tags), strict=False))
    vocabulary = {renamed.get(number, piece): number for piece, number in pieces.items()}
    (tmp_path / "vocab.json").write_text(json.dumps(vocabulary))
    setting(target_lang=language)(tmp_path / "tokenizer_config.json")
    translator, tokenizer = load(str(tmp_path)), MarianTokenizer.from_pretrained(tmp_path)

    assert next(iter(translator.tasks)) == default
    assert translator.read("Hello.") == translator.read("Hello.", default)
    assert ids(translator.read("Hello.", "free")) == tokenizer("Hello.").input_ids
    for tag in tags:
        typed = f">>{tag}<< Hello."
        assert translator.read("Hello.", tag) == translator.read(typed)
        assert ids(translator.read(typed)) == tokenizer(typed).input_ids
