"""What the bundled weights do. A model that is trained anew has to pass all of this folder."""

import re
import string

import numpy as np
import pytest

from headscope.model.ablation.alignment import alignment_scores
from headscope.model.analysis.roles import ROLES
from headscope.model.loading import load
from headscope.model.tokens.hangul import common_syllables
from headscope.viz.pages.scene import usual_head
from headscope.viz.panels import Table
from headscope.viz.shell.messages import RUNNER
from tests.shown import Explorer


def test_the_opening_sentence_is_translated(opening):
    words = opening.translation.lower().rstrip(".").split()
    assert words[:2] == ["cheolsu", "ate"]
    assert {"pizza", "today"} <= set(words)


@pytest.mark.parametrize(
    ("name", "more"),
    [("ko-en", common_syllables()), ("en-de", "ÄÖÜäöüß"), ("en-ko", common_syllables())],
    ids=["ko-en", "en-de", "en-ko"],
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


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("The boy opened the box.", r"상자를 열었다\.$"),
        ("Where did you buy that hat?", r"모자.* 샀.+요\?$"),
        ("Anna gave Peter a book.", r"^안나[는가] 피터에게 책"),
        ("The doctor helped the nurse.", r"의사[는가] .*간호사를"),
        ("The nurse helped the doctor.", r"간호사[는가] .*의사를"),
    ],
    ids=range(5),
)
def test_en_ko_keeps_names_and_roles_in_its_speech_level(en_ko, text, pattern):
    assert re.search(pattern, en_ko.run(text).translation)


def test_en_ko_opens_at_a_head_that_joins_box_to_its_korean(show):
    typed = {"model": "en-ko", "text": "The boy opened the box."}
    for head in ({}, usual_head("en-ko", RUNNER)):  # the sentence's best, and the model's
        place = show(**typed, **head).scene.place
        row = place.weights[[token.text for token in place.trace.predicted_tokens].index("상자")]
        assert place.columns[row.argmax()].text == "box"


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
