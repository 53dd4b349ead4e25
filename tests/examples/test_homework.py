import json
import re
from pathlib import Path

import numpy as np
import pytest

import headscope
from headscope import homework
from headscope.viz.text import read_table

ROOT = Path(__file__).parents[2]
ENGLISH, KOREAN = (ROOT / f"examples/homework.{each}.ipynb" for each in ("en", "ko"))
SOLVED = ROOT / "examples/solutions/homework.ipynb"


def cells(file, kind):
    every = json.loads(file.read_bytes())["cells"]
    return {each["id"]: "".join(each["source"]) for each in every if each["cell_type"] == kind}


def test_the_three_notebooks_have_the_same_code():
    english, korean, solved = (cells(each, "code") for each in (ENGLISH, KOREAN, SOLVED))
    assert [*english] == [*korean] == [*solved]
    assert [name for name in english if english[name] != korean[name]] == ["install", "language"]
    answers = [name for name in english if english[name] != solved[name]]
    assert answers == [f"answer-{number}" for number in homework.EXERCISES]


def test_both_languages_name_the_same_code_formulas_and_numbers():
    def facts(text):
        return sorted(re.findall(r"`.+?`|\$\$.+?\$\$|\d+", text))

    english, korean = (cells(each, "markdown") for each in (ENGLISH, KOREAN))
    assert [(n, facts(x)) for n, x in english.items()] == [(n, facts(x)) for n, x in korean.items()]


# A solution, with one part of it replaced, and what the check must say.
MISTAKES = [
    (1, "return table", "return np.hstack([np.sin(angles), np.cos(angles)])", "halves"),
    (1, "return table", "return table.T", "shape"),
    (1, "return table", "return tabel", "raised"),
    (1, "return table", "table", "unanswered"),
    (1, "np.arange(length)", "np.arange(1, length + 1)", "from_one"),
    (1, "0::2] = np.sin", "0::2] = np.cos", "swapped"),
    (1, "(0, d_model, 2) /", "(0, d_model, 2) * 2 /", "exponent"),
    (1, "np.cos(angles)", "np.cos(angles / 10000 ** (1 / d_model))", "cosine_exponent"),
    (1, "/ d_model)", "/ 192)", "other_sizes"),
    (2, "k=1", "k=0", "diagonal"),
    (2, "return ", "return ~", "inverted"),
    (2, "k=1)", "k=1).T", "transposed"),
    (2, "dtype=bool", "dtype=float", "not_boolean"),
    (3, " / np.sqrt(k.shape[-1])", "", "unscaled"),
    (3, "np.sqrt(k.shape[-1])", "k.shape[-1]", "divisor"),
    (3, "k.shape[-1]", "k.shape[0]", "divisor"),
    (3, "axis=-1", "axis=0", "axis"),
    (3, "q @ k.T", "k @ q.T", "keys_first"),
    (3, "sum(axis=-1, keepdims=True)", "sum(axis=-1)", "row_sums"),
    (3, "mask is not None", "False", "unmasked"),
    (3, "-np.inf", "0", "masked_with_zero"),
    (3, "np.where(mask, -np.inf, scores)", "scores + mask * -np.inf", "zero_times_infinity"),
    (3, "where(mask", "where(~mask", "mask_inverted"),
    (3, "weights @ v, weights", "weights, weights @ v", "pair"),
    (3, "weights @ v", "weights @ k", "output"),
    (3, " - scores.max(axis=-1, keepdims=True)", "", "overflow"),
    (4, "[1]", "[2]", "other_head"),
    (4, ", causal_mask(len(tokens))", "", "no_mask_given"),
    (4, "(weights, tokens)", "(weights)", "labels"),
    (4, "headscope.from_attention(weights, tokens)", "trace", "not_a_trace"),
    (5, "layer - 1, head - 1", "layer, head", "from_zero"),
    (5, "before.log_probability - after", "-before.log_probability + after", "sign"),
    (5, "(text, target", "(text, None", "no_target"),
    (5, "in heads}", "in heads[:1]}", "one_head_only"),
    (5, "heads_off=off", "", "nothing_off"),
    (5, "{(kind, ", "{(", "no_kind"),
    (5, "{(kind, ", "{('cross', ", "kind_ignored"),
    (5, "    off =", "    model = headscope.load('ko-en')\n    off =", "other_model"),
]


@pytest.fixture(scope="module")
def solved(opening):
    names = {"np": np, "headscope": headscope, "trace": opening}
    for number in (1, 2, 3, 4, 5, 7):
        exec(cells(SOLVED, "code")[f"answer-{number}"], names)
    return names


def assert_says(key, number, names):
    for language in ("en", "ko"):
        verdict = homework.checker(names, language)(number)
        parts = re.split("{.*?}", read_table(f"homework.{language}.toml")[key])
        assert not verdict.passed
        assert re.search(".*".join(map(re.escape, parts)), verdict.message), verdict


def rewritten(solved, number, right, wrong):
    source, names = cells(SOLVED, "code")[f"answer-{number}"], dict(solved)
    assert right in source
    exec(source.replace(right, wrong), names)
    return names


@pytest.mark.parametrize(("number", "right", "wrong", "key"), MISTAKES)
def test_a_usual_mistake_is_named(solved, number, right, wrong, key):
    assert_says(key, number, rewritten(solved, number, right, wrong))


def test_answers_that_are_right_in_another_way_pass(solved):
    for change in [
        (1, "return table", "return table.tolist()"),
        (2, "k=1)", "k=1).tolist()"),
        (3, "scores = np.where(mask, -np.inf, scores)", "scores[mask] = -1e9"),
        (3, "scores = q @", "q *= 1; scores = q @"),
    ]:
        assert homework.checker(rewritten(solved, *change))(change[0]).passed, change


def test_a_wrong_head_is_told_how_far_off_it_is():
    assert_says("not_the_most", 6, {"key_head": (1, 1)})
    assert_says("count_from_one", 6, {"key_head": (3, 4)})


def test_mistakes_about_induction_are_named(published, solved):
    published(homework.GPT)
    for right, wrong, key in [
        (" + 1", "", "same_token"),
        ("mean", "sum", "summed"),
        ("arange(start", "arange(period - 1", "all_rows"),
        ("queries, queries - period + 1", "queries - period + 1, queries", "future"),
    ]:
        assert_says(key, 7, rewritten(solved, 7, right, wrong))
    heads = np.array([(6, 6), (7, 10), (8, 11), (6, 2), (11, 8)])
    for given, key in [
        (heads - 1, "count_from_one"),
        (heads + 1, "not_the_highest"),
        (heads, "other_fall"),
        ([("decoder", *head) for head in heads], "with_kind"),
    ]:
        assert_says(key, 8, {"induction_heads": given, "induction_fall": 1.0})


def test_a_head_with_its_kind_is_told_to_leave_that_out():
    assert_says("with_kind", 6, {"key_head": ("cross", 4, 5)})


@pytest.mark.parametrize(
    ("number", "right", "wrong"),
    [
        (2, "return ", "return ~"),
        (3, " / np.sqrt(k.shape[-1])", ""),
        (3, "def attention", "def atention"),
        (5, "layer - 1, head - 1", "layer, head"),
    ],
)
def test_one_slip_costs_one_exercise(ko_en, opening, number, right, wrong, capsys):
    names = {"np": np, "headscope": headscope, "trace": opening, "model": ko_en}
    names["SENTENCE"] = homework.real.SENTENCE
    check = names["check"] = homework.checker(names)
    code = cells(SOLVED, "code")
    code[f"answer-{number}"] = code[f"answer-{number}"].replace(right, wrong)
    last = 6 if number == 5 else 4
    for name in code:
        if re.fullmatch(f"(answer|stand-in|check)-[2-{last}]", name):
            exec(code[name], names)
    assert [n for n in range(2, last + 1) if not check(n).passed] == [number]
    assert capsys.readouterr().out.count("a correct one stands in") == 1


def test_a_stand_in_gives_the_solutions_numbers(solved):
    weights = np.random.default_rng(0).random((2, 3, 9, 9))
    ours, theirs = (x["induction_scores"](weights, 5, 3) for x in (homework.STAND_INS, solved))
    np.testing.assert_allclose(ours, theirs)
