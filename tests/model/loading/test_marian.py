"""transformers' MarianMTModel is the independent oracle for the whole model."""

import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

from model.errors import InputError
from model.loading import CHECKPOINTS, bundled_models, load
from model.loading.marian import write_marian

pytestmark = pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")

SENTENCES = [
    ("ko-en", "철수는 오늘 피자를 먹었다"),
    ("ko-en", "어제 비가 많이 와서 우리는 집에서 영화를 보고 책을 읽었어요."),
    ("en-de", "I know that he ate an apple yesterday."),
]


def oracle(folder):
    return MarianMTModel.from_pretrained(folder, attn_implementation="eager", dtype=torch.float32)


def assert_same_run(translator, reference, trace):
    source, shifted = (
        torch.tensor([[token.id for token in stack.tokens]])
        for stack in (trace.encoder, trace.decoder)
    )
    with torch.inference_mode():
        theirs = reference(input_ids=source, decoder_input_ids=shifted, output_attentions=True)
        logits = translator.model.logits(torch.tensor(trace.decoder.layers[-1].stream[-1]))
    # The relative part matters only for ruled-out tokens, whose logits lie near -10,000.
    np.testing.assert_allclose(logits, theirs.logits[0], atol=1e-4, rtol=2e-7)
    for kind in ("encoder", "decoder", "cross"):
        expected = torch.cat(theirs[f"{kind}_attentions"])
        np.testing.assert_allclose(trace.weights(kind), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("name", "text"), SENTENCES)
def test_a_bundled_model_runs_as_in_transformers(name, text):
    translator, reference = load(name), oracle(CHECKPOINTS / name)
    tokenizer = MarianTokenizer.from_pretrained(CHECKPOINTS / name)
    trace = translator.run(text)
    inputs = tokenizer(text, return_tensors="pt")
    generated = reference.generate(**inputs, num_beams=1)[0]

    assert [token.id for token in trace.encoder.tokens] == inputs.input_ids[0].tolist()
    assert [token.id for token in trace.predicted_tokens] == generated[1:].tolist()
    assert trace.translation == tokenizer.decode(generated, skip_special_tokens=True)
    assert_same_run(translator, reference, trace)


def test_a_folder_written_by_transformers_runs_the_same(tmp_path):
    shutil.copytree(CHECKPOINTS / "ko-en", tmp_path, dirs_exist_ok=True)
    config = MarianConfig.from_pretrained(tmp_path, d_model=32, encoder_layers=2, decoder_layers=3)
    torch.manual_seed(0)
    untrained = MarianMTModel(config)
    with torch.no_grad():
        for name, tensor in untrained.state_dict().items():
            if "embed_positions" not in name:
                tensor.add_(torch.randn_like(tensor) * 0.2)  # so that no bias or norm is trivial
    untrained.save_pretrained(tmp_path)

    translator = load(str(tmp_path))
    trace = translator.run("나는 학생이다.", "I am a student.")
    assert_same_run(translator, oracle(tmp_path), trace)


@pytest.mark.parametrize("name", bundled_models())
def test_bundled_weights_are_small_float16_and_survive_rewriting(name, tmp_path):
    file = CHECKPOINTS / name / "model.safetensors"
    stored = load_file(file)
    assert {tensor.dtype for tensor in stored.values()} == {torch.float16}
    assert sum(path.stat().st_size for path in file.parent.rglob("*")) < 25e6
    write_marian(load(name), tmp_path)
    torch.testing.assert_close(load_file(tmp_path / file.name), stored, atol=0, rtol=0)


def truncate(path):
    path.write_bytes(path.read_bytes()[:100])


def setting(**changes):
    return lambda path: path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("model.safetensors", truncate, "cannot be opened"),
        ("source.spm", truncate, "cannot be opened"),
        ("vocab.json", truncate, "vocab.json is damaged"),
        ("vocab.json", setting(extra=10**6), "vocab.json"),
        ("target.spm", lambda path: path.unlink(), "no target.spm"),
        ("config.json", setting(model_type="bert"), "model_type is bert"),
        ("config.json", setting(encoder_layers=9), "lacks"),
    ],
)
def test_a_damaged_checkpoint_gets_one_line(tmp_path, file, damage, cause):
    shutil.copytree(CHECKPOINTS / "ko-en", tmp_path, dirs_exist_ok=True)
    damage(tmp_path / file)
    with pytest.raises(InputError, match=cause) as refusal:
        load(str(tmp_path))
    assert "\n" not in str(refusal.value)
