"""What "Feed-forward" and "Which word mattered" show with the real weights."""

import pytest

from headscope.viz.panels import Button

UNITS = {"page": "inside", "part": "units"}
CAUSE = {"page": "decoding", "decoding": "cause"}


def texts(shown, key):
    return [mark.text for mark in shown.marks(key)]


@pytest.mark.parametrize(
    ("layer", "query", "words"),
    [
        (4, 3, {"어제", "내일", "오늘", "매일"}),
        (3, 6, {"먹", "먹을", "먹고"}),
        (1, 6, {"했어요", "었어요", "했습니다", "었다"}),
    ],
)
def test_a_tokens_strongest_unit_fires_on_words_like_it(show, layer, query, words):
    shown = show(**UNITS, kind="encoder", layer=layer, query=query)
    assert words <= {*texts(shown, "example 0")}


def test_the_picture_opens_at_today_and_glosses_its_examples_only_in_english(show):
    shown = show(**UNITS)
    assert "“오늘”" in " ".join(texts(shown, "title"))
    glosses = dict(zip(texts(shown, "example 1"), texts(shown, "gloss 1"), strict=True))
    assert (glosses["어제"], glosses["내일"]) == ("yesterday", "tomorrow")
    assert not show("ko", **UNITS).marks("gloss")


def test_gpt_2_writes_tokyo_with_units_for_japan_and_for_places(show, published):
    model = published("openai-community/gpt2").name
    shown = show(**UNITS, model=model, text="The capital of Japan is the city of", tokens=1)
    cards = {name: texts(shown, f"promoted {at}") for at, name in enumerate(texts(shown, "name"))}
    assert texts(shown, "written") == ["Tokyo"]
    assert "Kyoto" in cards["Layer 10, unit 1460"]
    assert "Switzerland" in cards["Layer 10, unit 2649"]


def test_in_the_opening_sentence_attention_and_cause_agree(show):
    caption = show(**CAUSE, query=3).texts("caption")[0]
    assert caption.startswith("Hiding “피자를” hurts most: the probability of “pizza” falls")
    assert caption.endswith("looks most at that word too.")


@pytest.mark.parametrize("language", ["en", "ko"])
def test_in_the_example_the_best_head_looks_at_a_word_that_hardly_matters(show, language):
    shown = show(language, **CAUSE)
    [button] = (x for x in shown.find(Button) if x.label == shown.scene.say("cause.preset"))
    shown = show(language, **CAUSE, **button.changes)
    assert (shown.scene.view.head, shown.scene.view.layer) == ("best", None)
    assert texts(shown, "input")[:2] == ["젊은", "여자가"]
    assert all(f"“{x}”" in shown.texts("caption")[0] for x in ("young", "젊은", "여자가"))
    young, woman = (mark.facts["weight"] for mark in shown.marks("band")[:2])
    without_young, without_woman = (mark.facts["without"] for mark in shown.marks("level")[:2])
    assert woman > 0.7 > 0.3 > young
    assert without_woman > 0.8 > 0.01 > without_young
