"""What each example's line promises is what the bundled model shows."""

import pytest

from headscope.model.bundled import choose_model
from headscope.viz.text import strings
from headscope.viz.text.examples import examples, examples_for, glosses_for
from headscope.viz.text.glosses import by_character, read_glosses
from headscope.viz.text.labels import labels
from tests.shown import Shown

# For each example, queries and the key that each must look at most.
LINKS = {
    "pizza": {"ate": "먹었다", "pizza": "피자", "today": "오늘"},
    "object_first": {"dog": "개가", "chased": "쫓았다", "cat": "고양이"},
    "particles": {"할머니": "는", "빵": "과", "우유": "를"},
    "verb_last": {"gestern": "yesterday", "Apfel": "apple", "gegessen": "ate"},
    "question": {"kommt": "arrive", "an": "arrive"},
    "into_korean": {"피자": "pizza", "먹었다": "ate"},
    "previous_token": {"old": "The", "woman": "old", "wrote": "woman", "a": "wrote", "long": "a"},
}
KOREAN_LINKS = {
    "verb_last": {"안다": "know"},
    "question": {"언제": "When"},
    "previous_token": {
        "고양이": "작은",
        "가": "고양이",
        "우유": "가",
        "를": "우유",
        "마셨다": "를",
    },
}
TRANSLATIONS = {
    "object_first": "The dog chased the cat.",
    "mask": "The rabbit is eating a carrot.",
    "verb_last": "Ich weiß, dass er gestern einen Apfel gegessen hat.",
    "question": "Wann kommt der nächste Zug an?",
    "into_korean": "우리는 피자를 먹었다.",
}


def run_of(name, language="en"):
    view = examples(language)[name].view
    return view, Shown(**view.model_dump(exclude={"language"})).scene


@pytest.mark.parametrize(
    ("name", "language"), [*((x, "en") for x in LINKS), *((x, "ko") for x in KOREAN_LINKS)]
)
def test_the_head_shows_the_promised_links(name, language):
    view, run = run_of(name, language)
    promised = (KOREAN_LINKS if language == "ko" else LINKS)[name]
    weights = run.place.weights
    keys = run.trace.encoder.tokens
    queries = run.trace.predicted_tokens if view.kind == "cross" else keys
    links = {
        query.text: keys[row.argmax()].text for query, row in zip(queries, weights, strict=True)
    }
    assert {query: links[query] for query in promised} == promised


@pytest.mark.parametrize("name", TRANSLATIONS)
def test_the_translation_is_right(name):
    assert run_of(name)[1].trace.translation == TRANSLATIONS[name]


@pytest.mark.parametrize(("name", "ending"), [("verb_last", " 안다."), ("question", "요?")])
def test_the_korean_ends_as_its_line_says(name, ending):
    assert run_of(name, "ko")[1].trace.translation.endswith(ending)


def test_in_korean_none_leads_to_german():
    for model in ("auto", "en-de", "en-ko"):
        views = examples_for(model, None, "ko").values()
        assert {choose_model(view.model, view.text) for view in views} == {"ko-en", "en-ko"}


def test_an_examples_korean_translation_is_glossed_in_english_only():
    def notes(language):
        written = labels(run_of("into_korean")[1].trace.predicted_tokens, strings(language))
        return [label.note for label in written if label.note]

    assert " ".join(notes("en")) == "we (topic) pizza (object) ate"
    assert notes("ko") == []


def test_en_ko_gives_the_animal_a_part_of_the_pronouns_weight():
    view, run = run_of("pronoun", "ko")
    words = [token.text for token in run.trace.source]
    assert words[view.query] == "it"
    assert 0.15 < run.place.weights[view.query, words.index("animal")] < 0.8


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
    assert strings("en").table["example"].keys() == examples("en").keys()
    for example in examples("en").values():
        text = example.glossed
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
        (examples("en")["distant_words"].view.text, "does not have 2009"),
    ],
    ids=range(5),
)
def test_the_bundled_models_known_mistakes_get_a_note(text, note):
    assert note in Shown(text=text).texts("note")[0]
