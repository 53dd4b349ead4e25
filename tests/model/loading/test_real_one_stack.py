"""One published model of each family."""

from importlib.metadata import version

import pytest
from transformers import AutoTokenizer

from headscope.model.text_model import ids_of
from headscope.model.tokens.tokenizer import spelled
from tests.oracle import AWKWARD, assert_same_run, ids, reference_model


def assert_same_ids(loaded):
    theirs = AutoTokenizer.from_pretrained(loaded.name)
    for text in AWKWARD:
        tokens = loaded.read(text)
        assert ids(tokens) == theirs(text).input_ids
        assert spelled(tokens) == text


@pytest.mark.parametrize("name", ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_a_prompt_is_continued_as_in_transformers(published, name):
    loaded, reference = published(name), reference_model(name)
    assert_same_ids(loaded)
    trace = loaded.run("When Mary and John went to the store, John gave a drink to", tokens=5)
    written = reference.generate(ids_of(trace.typed), max_new_tokens=5, do_sample=False)
    assert ids(each.token for each in trace.answer) == written[0, -5:].tolist()
    assert_same_run(loaded, reference, trace, tolerance=2e-4)
    assert loaded.source_language == "en"


def test_a_blank_is_filled_as_in_transformers(published):
    loaded = published("google-bert/bert-base-uncased")
    assert_same_ids(loaded)
    trace = loaded.run("Paris is the [MASK] of France.", "It isn't small.")
    assert trace.translation == "Paris is the capital of France. It isn't small."
    assert_same_run(loaded, reference_model(loaded.name), trace)
    assert loaded.source_language == "en"


@pytest.mark.skipif(
    version("transformers") == "5.0.0", reason="it cuts these texts unlike its later releases"
)
def test_xlm_roberta_reads_and_fills_as_in_transformers(published):
    loaded = published("FacebookAI/xlm-roberta-base")
    theirs, reference = AutoTokenizer.from_pretrained(loaded.name), reference_model(loaded.name)
    for text in AWKWARD:
        assert ids(loaded.read(text)) == theirs(text).input_ids
    for texts in [
        ("Paris is the <mask> of France.", "It isn't small."),
        ("한국의 수도는 <mask>이다.",),
    ]:
        trace = loaded.run(*texts)
        assert ids(trace.source) == theirs(*texts).input_ids
        assert_same_run(loaded, reference, trace)
        logits = reference(ids_of(trace.source)).logits[0, list(trace.blanks)]
        assert ids(trace.predicted_tokens) == logits.argmax(-1).tolist() != []
