import math
from dataclasses import replace

import pytest

from headscope.model.analysis.unsure import unsure_words
from headscope.model.tokens.tokenizer import Token
from headscope.model.trace import Prediction

WRITTEN = [("▁", 0.9), ("😀a", 0.1), ("▁Ob", 0.9), ("jek", 0.2), ("t", 0.25), (",", 0.1)]
WRITTEN += [("▁ein", 0.31), ("es", 0.31), ("▁Ob", 0.29), (".", 0.9)]


@pytest.fixture
def written(opening):
    predictions = [Prediction(Token(2, piece), math.log(share), ()) for piece, share in WRITTEN]
    end = Prediction(Token(0, "</s>", "end"), math.log(0.1), ())
    return replace(opening, predictions=(*predictions, end))


def test_a_word_is_as_unsure_as_its_least_likely_token(written):
    assert written.translation == "😀a Objekt, eines Ob."
    found = [(x.text, x.start, round(x.probability, 6)) for x in unsure_words(written)]
    assert found == [("😀a", 0, 0.1), ("Objekt", 3, 0.2), ("Ob", 17, 0.29)]


def test_ones_own_translation_and_a_continuation_have_none(written, tiny_gpt):
    assert unsure_words(replace(written, target_given=True)) == []
    assert unsure_words(replace(written, config=tiny_gpt.model.config)) == []
