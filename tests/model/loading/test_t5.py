import json
import shutil
from pathlib import Path

import pytest
from transformers import AutoTokenizer

from headscope.model.errors import InputError
from headscope.model.loading import hub, load
from headscope.model.tokens.tokenizer import detokenize
from tests.oracle import AWKWARD, LATER_ORACLE, assert_same_run, ids, reference_model
from tests.tiny import TEXT

SENTENCE = "The animal didn't cross the street because it was too tired."


@pytest.mark.parametrize(
    "name",
    [
        "google-t5/t5-small",
        pytest.param("google/flan-t5-small", marks=[LATER_ORACLE, pytest.mark.slow]),
    ],
)
def test_the_real_weights_run_as_in_transformers(open_from_hub, name):
    translator, reference = open_from_hub(name), reference_model(name)
    tokenizer = AutoTokenizer.from_pretrained(name)
    for task, prefix in (("", "translate English to German: "), ("free", "")):
        trace = translator.run(SENTENCE, task=task)
        inputs = tokenizer(prefix + SENTENCE, return_tensors="pt")
        generated = reference.generate(**inputs, num_beams=1, max_new_tokens=70)[0]
        assert ids(trace.encoder.tokens) == inputs.input_ids[0].tolist()
        assert ids(trace.predicted_tokens) == generated[1:].tolist()
        assert trace.translation == tokenizer.decode(generated, skip_special_tokens=True)
        assert_same_run(translator, reference, trace)

    # Long enough to reach the last bucket of distances.
    assert_same_run(translator, reference, translator.run(f"{SENTENCE} " * 10, f"{SENTENCE} " * 10))


def test_the_prefix_is_marked_and_never_doubled(t5):
    tokens = t5.read("Hello", "fr")
    marked = [token for token in tokens if token.role == "prefix"]
    assert detokenize(marked) == "translate English to French:"
    assert t5.read("translate English to French: Hello", "de") == tokens
    with pytest.raises(InputError, match="no text"):
        t5.read(" ", "fr")
    with pytest.raises(InputError, match="de, fr, ro, free"):
        t5.read("Hello", "ko")


def test_a_typed_end_token_stays_text(t5):
    assert [token.role for token in t5.read("a </s> <pad> b", "free")].count("end") == 1


@pytest.fixture(scope="module")
def resaved(t5, tmp_path_factory):
    """As current transformers saves it: with tokenizer.json, and no spiece.model."""
    folder, tokenizer = tmp_path_factory.mktemp("resaved"), AutoTokenizer.from_pretrained(t5.name)
    tokenizer.add_tokens(["<hl>"])
    tokenizer.save_pretrained(folder)
    (folder / "spiece.model").unlink(missing_ok=True)
    for file in ("config.json", "model.safetensors"):
        (folder / file).symlink_to(hub.downloaded_folder(t5.name) / file)
    return load(str(folder)), tokenizer


@LATER_ORACLE
def test_either_tokenizer_file_gives_the_same_tokens(t5, resaved):
    translator, theirs = resaved
    for text in [*AWKWARD, "a </s> <pad> <unk>b", "<extra_id_100> <extra_id_>"]:
        assert translator.read(text) == t5.read(text)
    for text in ("The <extra_id_0> walks in<extra_id_1>.", "<extra_id_99><extra_id_10>"):
        assert translator.read(text, "free") == t5.read(text, "free")
        assert ids(t5.read(text, "free")) == theirs(text).input_ids
    assert ids(translator.read("a <hl> dog", "free")) == theirs("a <hl> dog").input_ids


def test_a_sentinel_is_a_blank_and_is_written_out(t5):
    trace = t5.run("The <extra_id_0> walks in <extra_id_1> park", task="free", tokens=6)
    assert [trace.source[at].piece for at in trace.blanks] == ["<extra_id_0>", "<extra_id_1>"]
    assert " <extra_id_1> " in trace.translation


def test_a_tiny_folder_with_only_tokenizer_json(tiny_t5, tmp_path):
    shutil.copytree(tiny_t5.name, tmp_path, dirs_exist_ok=True)
    pieces = [[piece, -1] for piece in tiny_t5.source_tokenizer.vocabulary]
    marks = {"type": "Metaspace", "replacement": "▁"}
    document = {"model": {"type": "Unigram", "unk_id": 2, "vocab": pieces}, "pre_tokenizer": marks}
    Path(tmp_path, "spiece.model").unlink()
    with pytest.raises(InputError, match="has no spiece"):
        load(str(tmp_path))
    (tmp_path / "tokenizer.json").write_text(json.dumps(document))
    assert (
        load(str(tmp_path)).run(TEXT, tokens=3).predictions
        == tiny_t5.run(TEXT, tokens=3).predictions
    )
