from dataclasses import replace

import pytest

from headscope.model.tokens.tokenizer import Token
from headscope.viz.text import strings
from headscope.viz.text.notes import notes_on

SAY = strings("en")


@pytest.fixture
def noted(en_de):
    """The notes, had the model written this output and been sure of it."""
    run = en_de.run("Hi.")

    def notes(source, output, ends=True, **changes):
        tokens = [Token(2, f"▁{word}") for word in output.split()]
        if ends:
            tokens.append(run.source[-1])
        sure = replace(run.predictions[0], log_probability=0.0)
        predictions = tuple(replace(sure, token=token) for token in tokens)
        encoder = replace(run.encoder, tokens=en_de.read(source))
        return notes_on(
            en_de, replace(run, encoder=encoder, predictions=predictions, **changes), SAY
        )

    return notes


@pytest.mark.parametrize(
    ("source", "output", "note", "doubts"),
    [
        ("Я устал", "Ich", "does not look like English", False),
        ("I like 😀", "Ich mag", "does not know 😀", False),
        ("today " * 60, "heute", "61 tokens", True),
        ("THE DOOR IS OPEN.", "THE DOOOR", "in capitals", True),
        ("It costs 34700 won.", "Es kostet 3470 Won.", "does not have 34700", True),
        ("It costs 1,500 won.", "Es kostet viel.", "does not have 1,500", True),
        ("I am 15.", "Ich bin 50.", "does not have 15", True),
        ("It is 5 thousand.", "Es sind 5 Millionen.", "does not have 5 thousand", True),
        ("go. run. stop.", "Geh. Lauf.", "3 sentences and the translation 2", True),
        ("Go. Run! Why? No.", "Geh. Lauf! Nein.", "4 sentences and the translation 3", True),
    ],
    ids=lambda each: f"{each}"[:12],
)
def test_each_cause_has_its_note(noted, source, output, note, doubts):
    sentences, stronger = noted(source, output)
    assert note in sentences[0]
    assert stronger == ("google-t5/t5-small" if doubts else "")


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("It costs 34,700 won.", "Es kostet 34.700 Won."),
        ("It is 3.5 km at 2:05.", "Es sind 3,5 km um 2.05 Uhr."),
        ("It costs 2 million.", "Es kostet 2.000.000."),
        ("It costs 2 million won.", "2백만 원이다."),
        ("It costs 50,000 won.", "5만 원이다."),
        ("It is 3 hundred.", "Es sind 300."),
        ("I am tired. It is raining.", "나는 피곤하다. 비가 온다."),
        ("Cats, dogs etc. are pets.", "Katzen und Hunde sind Haustiere."),
        ("I have 12 cats.", "Ich habe zwölf Katzen."),
        ("Mr. Kim met Dr. J. Lee.", "Herr Kim traf Doktor Lee."),
        ("NASA is in the USA today.", "Die NASA ist heute in den USA."),
    ],
)
def test_a_right_translation_has_none(noted, source, output):
    assert noted(source, output) == ([], "")


def test_a_doubt_about_korean_offers_no_model_that_writes_german(noted):
    [note], stronger = noted("It costs 50,000 won.", "5천 원이다.", model="en-ko")
    assert ("does not have 50,000" in note, stronger) == (True, "")


def test_the_cap_and_a_given_target_are_mentioned(noted):
    assert "length cap of 2 tokens" in noted("Hi.", "Hallo Hallo", ends=False).sentences[0]
    [note], _ = noted("I am 15.", "Ich bin 50.", target_given=True)
    assert "your translation" in note
