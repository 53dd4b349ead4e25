import random
import re
import unicodedata

import pytest

from headscope.model.bundled import CHECKPOINTS
from headscope.model.errors import InputError
from headscope.model.training.augmentation import Augmenter, punctuate
from headscope.model.training.corpus import Corpus
from headscope.model.training.recipe import Augmentation, Recipe, read_recipe


def epoch(folder, files, **data):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    recipe = Recipe(source_language="xx", target_language="yy", data=data)
    return sorted(Corpus(recipe, folder, folder).epoch(random.Random(0)))


def test_no_sentence_of_dev_or_test_is_trained_on(tmp_path):
    files = {
        "train.tsv": "a cat\tx\nb\tEin Hund!\nc\tz\nkept\tyes\n",
        "dev.tsv": "A cat.\tEine Katze.\n",
        "test.tsv": "A dog.\tEin Hund.\n",
        "held-out.tsv": "C\tq\n",
    }
    assert epoch(tmp_path, files) == [("kept", "yes")]


def test_weights_repeat_and_thin_out_files(tmp_path):
    files = {"a.tsv": "a\tA\n", "b.tsv": "b\tB\n" * 10, "c.tsv": "c\tC\n"}
    pairs = epoch(tmp_path, files, weights={"a": 2, "b": 0.3, "c": 0})
    assert pairs == [("a", "A")] * 2 + [("b", "B")] * 3
    with pytest.raises(InputError, match=r"typo\.tsv"):
        epoch(tmp_path, files, weights={"typo": 2})


@pytest.mark.parametrize(
    "row",
    ["철수가 왔다\tHe came", "민수는 오늘 피자를 먹었다\tMinsu ate", "그가 왔다\tChul-soo came"],
)
def test_the_recipe_withholds_the_running_example(row):
    patterns = read_recipe(CHECKPOINTS / "ko-en" / "recipe.toml").data.withhold
    assert any(pattern.search(row) for pattern in patterns)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (("지호", "Jiho"), "지호는 존경하는 지호를 봤다"),
        (("민준", "Minjun"), "민준은 존경하는 민준을 봤다"),
    ],
)
def test_a_new_name_takes_its_own_particles(name, expected):
    class Steady(random.Random):
        def random(self):
            return 0.5

    augmenter = Augmenter(Augmentation(rename=1, stand_ins=[("존", "John")], names=[name]), [])
    renamed = augmenter.vary(("존은 존경하는 존을 봤다", "John saw John, not Johnson"), Steady())
    assert renamed == (expected, f"{name[1]} saw {name[1]}, not Johnson")


def test_an_invented_word_stands_on_both_sides():
    pairs = [
        (f"{verb} it, house", f"{verb} das Haus") for verb in "sell buy paint rent build".split()
    ]
    pairs += [(f"{verb} it", f"{verb} es") for verb in "sell buy paint rent build".split()]
    source, target = Augmenter(Augmentation(carry_over=1), pairs).vary(pairs[0], random.Random(1))
    invented = re.fullmatch(r"sell it, (\w+)", source)[1]
    assert invented != "house"
    assert target == f"sell das {invented.capitalize()}"


def test_speech_gets_its_punctuation():
    assert punctuate(("나 늦었니", "am i late")) == ("나 늦었니?", "Am I late?")
    assert punctuate(("불 꺼", "turn it off")) == ("불 꺼.", "Turn it off.")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[training]\nstep = 3", "training.step"),
        ("[model]\nheads = 7", "multiple of"),
        ("=", "TOML"),
    ],
)
def test_a_wrong_recipe_names_the_field(tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(f'source_language = "ko"\ntarget_language = "en"\n{text}')
    with pytest.raises(InputError, match=cause):
        read_recipe(tmp_path / "r.toml")


@pytest.mark.parametrize(
    "held",
    [
        {"dev.csv": "A cat.,Eine Katze."},
        {"Test.jsonl": '{"yy": "Eine Katze.", "xx": "A cat."}'},
        {"dev.json": '[["A cat.", "Eine Katze."]]', "settings.json": '{"a": "b"}'},
        {"held-out.txt": "A cat.\tEine Katze."},
        {"test.xx": "A cat.", "test.yy": "Eine Katze."},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    "training",
    [
        {"train.tsv": "a cat\tx\nkept\tyes"},
        {"train.csv": "a cat,x\nkept,yes", "README.txt": "Made by us, for you."},
        {"train.xx": "a cat\nkept", "train.yy": "x\nyes"},
    ],
    ids=str,
)
def test_held_out_files_of_any_format_are_kept_out_of_any_other(tmp_path, training, held):
    assert epoch(tmp_path, training | held) == [("kept", "yes")]


def test_other_formats_beside_tsv_files_are_learned_only_if_the_recipe_names_them(tmp_path):
    files = {"train.tsv": "a\tA", "train.csv": "a,A", "raw.csv": "b,B"}
    assert epoch(tmp_path, files) == [("a", "A")]
    notes = Corpus(Recipe(source_language="xx", target_language="yy"), tmp_path, tmp_path).notes
    assert any("raw.csv: passed over" in note for note in notes)
    assert epoch(tmp_path, files, weights={"raw": 1, "train": 1}) == [("a", "A"), ("b", "B")]


def test_the_recipe_names_the_columns_of_each_file(tmp_path):
    files = {"train.tsv": "1\ta\tb\tc\n2\td\te\tf"}
    with pytest.raises(InputError, match=r'"train" = "SOURCE,TARGET" .*data.columns'):
        epoch(tmp_path, files)
    assert epoch(tmp_path, files, columns={"train": "4,2"}) == [("c", "a"), ("f", "d")]


def test_a_recipe_with_decomposed_hangul_reads_the_same(tmp_path):
    recipe = CHECKPOINTS / "ko-en" / "recipe.toml"
    text = unicodedata.normalize("NFD", recipe.read_text(encoding="utf-8"))
    (tmp_path / "r.toml").write_text(text, encoding="utf-8")
    assert read_recipe(tmp_path / "r.toml") == read_recipe(recipe)
