"""What each example's line promises is what GPT-2 or BERT shows."""

import pytest

from headscope.viz.panels import Table
from headscope.viz.text.examples import examples
from headscope.viz.text.labels import labels
from tests.shown import Explorer, Shown

GPT, BERT = "openai-community/gpt2", "google-bert/bert-base-uncased"


@pytest.fixture
def example(published):
    def show(name, **changes):
        fields = examples("en")[name].view.model_dump(exclude={"language"}) | changes
        published(fields["model"])
        return Shown(**fields)

    return show


def looks(shown):
    """The chosen row's token, and its weight on each word that occurs once."""
    place, query = shown.scene.place, shown.scene.view.query
    words = [token.text for token in place.record.key_tokens]
    return words[query], dict(zip(words, place.weights[query], strict=True))


def test_the_induction_head_looks_at_what_followed_the_first_seven(example):
    shown = example("induction")
    place, [explorer] = shown.scene.place, shown.find(Explorer)
    assert looks(shown)[0] == "seven"
    assert place.weights[shown.scene.view.query].argmax() == 4
    assert shown.trace.translation.split()[0] == shown.trace.typed[4].text == "coat"
    assert explorer.header["roles"]["decoder.6.6"]["role"] == "induction"


def test_gpt_2_gives_the_drink_to_mary_and_rests_on_the_first_token(example):
    shown = example("indirect_object", model=GPT)
    assert shown.trace.answer_tokens[0].text == "Mary"
    assert next(shown.find(Explorer)).header["firstShare"] > 0.5


def test_gpt_2_cuts_korean_into_bytes(example):
    shown = example("bytes")
    names = [label.text for label in labels(shown.trace.typed, shown.scene.say)]
    assert (len(names), names[:3]) == (33, ["철 1/3", "철 2/3", "철 3/3"])


@pytest.mark.parametrize(
    ("name", "meant", "other"), [("tired", "animal", "street"), ("wide", "street", "animal")]
)
def test_one_word_moves_berts_pronoun(example, name, meant, other):
    word, weights = looks(example(name))
    assert word == "it"
    assert weights[meant] > 1.5 * weights[other]


def test_bert_fills_its_blanks_and_links_a_verb_to_its_subject(example):
    assert example("capital", model=BERT).trace.answer_tokens[0].text == "paris"
    assert {token.segment for token in example("pair", model=BERT).trace.source} == {0, 1}
    shown = example("links", model=BERT, query=7, key=2)
    [table] = shown.find(Table)
    assert "“are” to “keys”" in shown.texts("caption")[0]
    assert max(row[table.sorted_by][1] for row in table.rows) > 0.3


def test_multilingual_bert_fills_the_korean_blank(example):
    shown = example("korean_blank")
    assert shown.trace.answer_tokens[0].text == "서울"
    assert "capital" in [label.note for label in labels(shown.trace.source, shown.scene.say)]
