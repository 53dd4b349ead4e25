import pytest

from viz.notes import notes_on_confidence, notes_on_text
from viz.text import strings

SAY = strings("en")


@pytest.mark.parametrize(
    ("text", "note"),
    [("hello there", "no Hangul"), ("나는 😀", "does not know 😀"), ("오늘 " * 60, "61 tokens")],
    ids=["language", "unknown", "long"],
)
def test_each_cause_has_its_note(ko_en, opening, text, note):
    source = ko_en.source_tokenizer.encode(text)
    [only] = notes_on_text(ko_en, source, opening.predicted_tokens, SAY)
    assert note in only


def test_only_an_unfinished_output_mentions_the_cap(ko_en, opening):
    source, output = opening.encoder.tokens, opening.predicted_tokens
    assert notes_on_text(ko_en, source, output, SAY) == []
    assert "length cap of 3 tokens" in notes_on_text(ko_en, source, output[:3], SAY)[0]


def test_low_probabilities_are_mentioned():
    assert notes_on_confidence([0.9, 0.8], SAY) == []
    assert "0.30" in notes_on_confidence([0.2, 0.4], SAY)[0]
