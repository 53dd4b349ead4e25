"""What the bundled weights do. A model that is trained anew has to pass all of this folder."""

import string

import numpy as np
import pytest

from headscope.model.ablation.alignment import alignment_scores
from headscope.model.analysis.roles import ROLES
from headscope.model.loading import load
from headscope.model.tokens.hangul import common_syllables
from headscope.viz.panels import Table
from tests.shown import Explorer


def test_the_opening_sentence_is_translated(opening):
    words = opening.translation.lower().rstrip(".").split()
    assert words[:2] == ["cheolsu", "ate"]
    assert {"pizza", "today"} <= set(words)


@pytest.mark.parametrize(
    ("name", "more"), [("ko-en", common_syllables()), ("en-de", "ÄÖÜäöüß")], ids=["ko-en", "en-de"]
)
def test_everyday_characters_are_known(name, more):
    tokens = load(name).source_tokenizer.encode(" ".join(string.printable[:94] + more))
    assert [token.text for token in tokens if token.role == "unknown"] == []


def test_the_best_head_links_the_opening_words_as_a_dictionary_does(ko_en, opening):
    scores = alignment_scores(ko_en.model, opening)
    weights = opening.weights("cross")[np.unravel_index(scores.argmax(), scores.shape)]
    links = {
        token.text: opening.encoder.tokens[row.argmax()].text
        for token, row in zip(opening.predicted_tokens, weights, strict=True)
    }
    assert (links["ate"], links["pizza"], links["today"]) == ("먹었다", "피자", "오늘")


def test_a_role_is_shown_only_where_it_also_holds_for_the_fixed_sentences(show):
    [explorer] = show(text="The old woman wrote a long letter.").find(Explorer)
    [table] = show(text="The old woman wrote a long letter.", page="heads").find(Table)
    shares = slice(3, 3 + len(ROLES))
    here = {
        "{kind}.{layer}.{head}".format(**opens): max(cell[1] or 0 for cell in row[shares])
        for row, opens in zip(table.rows, table.opens, strict=True)
    }
    roles = explorer.header["roles"]
    assert set() < roles.keys() < {name for name, share in here.items() if share >= 0.5}
    assert all(min(role["here"], role["usually"]) >= 0.5 for role in roles.values())
