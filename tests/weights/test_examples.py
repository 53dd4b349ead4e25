"""What each example's line promises is what the bundled model shows."""

import pytest

from headscope.viz.text import strings
from headscope.viz.text.examples import examples, glosses_for
from headscope.viz.text.glosses import by_character, read_glosses
from tests.shown import Shown

# For each example, queries and the key that each must look at most.
LINKS = {
    "pizza": {"ate": "먹었다", "pizza": "피자", "today": "오늘"},
    "object_first": {"dog": "개가", "chased": "쫓았다", "cat": "고양이"},
    "particles": {"할머니": "는", "빵": "과", "우유": "를"},
    "verb_last": {"gestern": "yesterday", "Apfel": "apple", "gegessen": "ate"},
    "split_verb": {"kommt": "arrive", "an": "arrive"},
    "previous_token": {"old": "The", "woman": "old", "wrote": "woman", "a": "wrote", "long": "a"},
}
TRANSLATIONS = {
    "object_first": "The dog chased the cat.",
    "mask": "The rabbit is eating a carrot.",
    "verb_last": "Ich weiß, dass er gestern einen Apfel gegessen hat.",
    "split_verb": "Wann kommt der nächste Zug an?",
}


def run_of(name):
    view = examples()[name].view
    return view, Shown(**view.model_dump(exclude={"language"})).scene


@pytest.mark.parametrize("name", LINKS)
def test_the_head_shows_the_promised_links(name):
    view, run = run_of(name)
    weights = run.place.weights
    keys = run.trace.encoder.tokens
    queries = run.trace.predicted_tokens if view.kind == "cross" else keys
    links = {
        query.text: keys[row.argmax()].text for query, row in zip(queries, weights, strict=True)
    }
    assert {query: links[query] for query in LINKS[name]} == LINKS[name]


@pytest.mark.parametrize("name", TRANSLATIONS)
def test_the_translation_is_right(name):
    assert run_of(name)[1].trace.translation == TRANSLATIONS[name]


def test_only_t5_links_the_pronoun_to_the_animal(t5):
    def link(trace):
        words = [token.text for token in trace.encoder.tokens]
        return trace.weights("encoder")[:, :, words.index("it"), words.index("animal")]

    view, run = run_of("pronoun")
    assert run.trace.encoder.tokens[view.query].text == "it"
    assert 0.2 < link(run.trace)[view.layer - 1, view.head - 1] == link(run.trace).max() < 0.4
    for ending in ("tired", "wide"):
        assert link(t5.run(view.text.replace("tired", ending)))[4, 1] > 0.9


def test_every_example_has_a_line_and_its_korean_is_glossed():
    assert strings("en").table["example"].keys() == examples().keys()
    for example in examples().values():
        text = example.view.text
        glosses = by_character(text, read_glosses(glosses_for(text))[0])
        assert [*map(bool, glosses)] == ["가" <= letter <= "힣" for letter in text]


@pytest.mark.parametrize(
    ("name", "query", "key", "words"),
    [("distant_words", "making", "difficult", "erschweren"), ("its", "its", "Law", "Das Gesetz")],
)
def test_the_papers_appendix_comes_out_right_in_t5(t5, name, query, key, words):
    view, run = run_of(name)
    tokens, row = run.trace.source, run.place.weights[view.query]
    assert (tokens[view.query].text, tokens[row.argmax()].text) == (query, key)
    assert words in run.trace.translation


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("표는 5만 원이다.", "does not have 5만"),
        ("THE DOOR IS OPEN.", "in capitals"),
        ("표는 34700원이다.", "does not have 34700"),
        ("나는 피곤하다. 비가 온다. 집에 간다. 개가 잔다.", "4 sentences and the translation 3"),
        (examples()["distant_words"].view.text, "does not have 2009"),
    ],
    ids=range(5),
)
def test_the_bundled_models_known_mistakes_get_a_note(text, note):
    assert note in Shown(text=text).texts("note")[0]
