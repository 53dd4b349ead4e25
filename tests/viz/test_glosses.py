import unicodedata

import pytest

from headscope.viz.text.glosses import find_words

TEXT = "지하철을 놓쳐서 수업에 늦었어요"


def notes(shown):
    return {label.text: label.note for label in shown.scene.place.columns}


def test_a_sound_cannot_be_taken_for_a_meaning(show):
    sounds = notes(show(text=TEXT))
    assert (sounds["놓"], sounds["-에"]) == ("/not/", "/be/")
    assert notes(show())["오늘"] == "today"
    assert {*notes(show(text=TEXT, romanize=False)).values()} == {""}
    assert notes(show(romanize=False))["오늘"] == "today"


@pytest.mark.parametrize(
    "typed",
    [
        "지하철=subway, 놓쳐서=missed, 에=to",
        " 지하철 = subway ;놓쳐서＝missed，에=to, ",
        unicodedata.normalize("NFD", "지하철=subway|놓쳐서=missed|에=to"),
    ],
)
def test_typed_glosses_replace_the_sounds(show, typed):
    shown = show(text=TEXT, glosses=typed)
    found = notes(shown)
    assert [found[each] for each in ("지하철", "놓", "-에", "-을")] == [
        "subway",
        "missed",
        "to",
        "/reul/",
    ]
    assert shown.texts("note") == []


def test_a_gloss_wins_over_an_examples_and_is_for_whole_words_in_any_language(show):
    assert notes(show(glosses="오늘=heute"))["오늘"] == "heute"
    found = notes(show("ko", text="The man ate an apple.", glosses="an=하나의, the=그"))
    assert (found["an"], found["man"], found["The"]) == ("하나의", "", "그")


def test_an_entry_with_no_meaning_is_named(show):
    shown = show(text=TEXT, glosses="지하철=subway, 수업: class")
    assert "Left out: 수업: class" in shown.texts("note")[0]
    assert notes(shown)["지하철"] == "subway"


@pytest.mark.parametrize(
    ("sentence", "words", "marked"),
    [
        ("그 남자는 자전거를 샀다", "내일 만나 자", "그 남자는 자전거를 샀다"),
        ("의자 남자", "자", "의자 남자"),
        ("내일 만나자", "만나 자", "내일 ###"),
        ("개미와 개가 무지개를", "개", "개미와 #가 무지개를"),
        ("철수도 수도에서는", "수도", "철수도 ##에서는"),
        ("공부했다", "공부", "##했다"),
        ("작가 사과 마을 친구가 빵과", "가 과 을", "작가 사과 마을 친구# 빵#"),
        ("에너지 학교에는", "에", "에너지 학교#는"),
        ("밥을 먹고 있다", "먹고_있다 고", "밥을 #####"),
        ("我在学校学习", "学校", "我在##学习"),
    ],
)
def test_a_gloss_is_for_a_word_and_not_for_a_syllable_that_looks_like_it(sentence, words, marked):
    found = find_words(sentence, [word.replace("_", " ") for word in words.split()])
    assert (
        "".join("#" if x else letter for letter, x in zip(sentence, found, strict=True)) == marked
    )
