"""Training into Korean: one speech level, names, and pairs borrowed from another recipe."""

import random

import pytest
import torch

from headscope.model.errors import InputError
from headscope.model.training import loop
from headscope.model.training.augmentation import Augmenter
from headscope.model.training.batches import Batch, make_batches
from headscope.model.training.corpus import Corpus
from headscope.model.training.learner import Learner
from headscope.model.training.recipe import Augmentation, Recipe, Schedule, read_recipe
from headscope.model.training.speech_level import in_wanted_level, to_wanted_level

GRAMMAR = """
[sentence]
columns = "ko en"
lists.sentence = "{}"
"""
RECIPE = """
source_language = "en"
target_language = "ko"
model = { d_model = 8, d_ff = 8, heads = 2, encoder_layers = 1, decoder_layers = 1 }
training.steps = 2
"""


def into_korean(**data):
    return Recipe(source_language="en", target_language="ko", data=data)


def epoch(folder, files, **data):
    """The recipe and its data are in `own`."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    corpus = Corpus(into_korean(**data), folder / "own", folder / "own", into_korean=True)
    return sorted(corpus.epoch(random.Random(0)))


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("저는 밥을 먹었어요.", "나는 밥을 먹었다."),
        ("제가 학생입니다.", "내가 학생이다."),
        ("비가 올 거예요.", "비가 올 것이다."),
        ("물이 필요해요.", "물이 필요하다."),
        ("사과를 좋아합니다.", "사과를 좋아한다."),
        ("밥을 먹었니?", "밥을 먹었어요?"),
        ("비가 왔어. 우산이 있습니까?", "비가 왔다. 우산이 있어요?"),
        ("비가 온다.", "비가 온다."),
        ("문을 닫아 주세요.", "문을 닫아 주세요."),
        ("사과", "사과"),
    ],
)
def test_a_sentence_is_put_in_the_wanted_level(given, wanted):
    assert to_wanted_level(given) == wanted
    assert in_wanted_level(wanted)
    assert in_wanted_level(given) == (given == wanted)


@pytest.mark.parametrize(
    "given",
    ["저는 학교에 가요.", "학교에 갑니다.", "너는 밥을 먹었니?", "비가 왔어요. 집에 가요."],
    ids=["verb or adjective", "formal", "familiar you", "one sentence of two"],
)
def test_a_sentence_that_spelling_cannot_decide_is_left_whole(given):
    assert to_wanted_level(given) == given
    assert not in_wanted_level(given)


def test_rewriting_lets_no_held_out_sentence_in(tmp_path):
    files = {
        "own/train.tsv": "Rain fell.\t비가 왔어요.\nI ate.\t저는 먹었어요.\nI go.\t저는 가요.",
        "own/dev.tsv": "It rained.\t비가 왔다.",
    }
    pairs = epoch(tmp_path, files, one_speech_level=True)
    assert pairs == [("I ate.", "나는 먹었다."), ("I go.", "저는 가요.")]


@pytest.mark.parametrize(
    ("korean", "one_level", "generated"),
    [
        ("먹었어요.", False, [("I ate.", "먹었어요.")]),
        ("먹었어요.", True, [("I ate.", "먹었다.")]),
        ("먹어요.", True, []),
    ],
)
def test_a_grammars_korean_is_the_target(tmp_path, korean, one_level, generated):
    grammar = GRAMMAR.format(f"{korean} | I ate.")
    files = {"own/train.tsv": "A cat.\t고양이다.", "own/grammar.toml": grammar}
    pairs = epoch(tmp_path, files, grammar_pairs=1, one_speech_level=one_level)
    assert pairs == [("A cat.", "고양이다."), *generated]


def test_the_opposite_directions_pairs_grammar_and_held_out_file_are_borrowed(tmp_path):
    files = {
        "own/train.tsv": "A cat.\t고양이다.\nA secret.\t비밀이다.",
        "other/train.tsv": "새다.\tA bird.",
        "other/held-out.tsv": "비밀이다.\tIt is a secret.",
        "other/written/more.tsv": "개다.\tA dog.",
        "other/grammar.toml": GRAMMAR.format("먹었다. | I ate."),
    }
    data = {"borrow_from": "../other", "grammar_pairs": 1}
    read = [("A cat.", "고양이다."), ("A dog.", "개다.")]
    assert epoch(tmp_path, files, **data) == [*read, ("I ate.", "먹었다.")]

    own_grammar = {"own/grammar.toml": GRAMMAR.format("잤다. | I slept.")}
    assert epoch(tmp_path, own_grammar, **data) == [*read, ("I slept.", "잤다.")]
    with pytest.raises(InputError, match=r"borrow_from names .*absent, which is not a folder"):
        epoch(tmp_path, {}, borrow_from="../absent")


def test_a_speech_level_needs_a_korean_target(tmp_path):
    (tmp_path / "r.toml").write_text(RECIPE.replace("ko", "de") + "data.one_speech_level = true")
    with pytest.raises(InputError, match='needs target_language = "ko"'):
        read_recipe(tmp_path / "r.toml")


def renamed(pair, count, **settings):
    augmenter = Augmenter(Augmentation(rename=1, stand_ins=[("Tom", "톰")], **settings), [], True)
    rng = random.Random(0)
    return [augmenter.vary(pair, rng) for _ in range(count)]


@pytest.mark.parametrize(
    ("pair", "name", "expected"),
    [
        (("Tom saw Tom.", "톰은 톰을 봤다."), ("Mia", "미아"), "미아는 미아를 봤다."),
        (("Tom saw Tom.", "톰은 톰을 봤다."), ("Minjun", "민준"), "민준은 민준을 봤다."),
        (("He slept.", "그는 잤다."), ("Minjun", "민준"), "민준은 잤다."),
    ],
)
def test_a_new_name_takes_its_particles_and_never_the_informal_suffix(pair, name, expected):
    english = pair[0].replace("Tom", name[0]).replace("He", name[0])
    assert set(renamed(pair, 50, names=[name])) == {(english, expected)}


@pytest.mark.parametrize("share", [0, 0.55, 1])
def test_listed_names_have_their_share_and_invented_ones_keep_to_their_sides(share):
    names = {"names": [("Mia", "미아")], "name_syllables": "하나", "surnames": [("Kim", "김")]}
    pairs = renamed(("Tom slept.", "톰이 잤다."), 1000, listed_names=share, **names)
    listed = ("Mia slept.", "미아가 잤다.")
    assert pairs.count(listed) / 1000 == pytest.approx(share, abs=0.05)
    invented = [("Hana", "하나"), ("Naha", "나하"), ("Kim Hana", "김하나"), ("Kim Naha", "김나하")]
    expected = {(f"{english} slept.", f"{korean}가 잤다.") for english, korean in invented}
    assert set(pairs) - {listed} == (expected if share < 1 else set())


@pytest.mark.parametrize(("one_level", "other_start"), [(False, "<pad>"), (True, "</s>")])
def test_only_a_row_in_another_level_starts_otherwise(ko_en, one_level, other_start):
    pairs, tokenizer = [("Rain.", "비가 온다."), ("I go.", "학교에 가요.")], ko_en.source_tokenizer
    recipe = into_korean(one_speech_level=one_level)
    [batch] = make_batches(pairs, tokenizer, recipe, random.Random(0))
    starts = {
        tokenizer.token(int(target[0])).text[0]: tokenizer.token(int(start)).piece
        for target, start in zip(batch.target, batch.start, strict=True)
    }
    assert starts == {"비": "<pad>", "학": other_start}


def test_the_decoder_reads_each_rows_own_start(tiny, monkeypatch):
    learner, read = Learner(tiny.model.config, Schedule(), torch.arange(10)), []
    decode = learner.model.decode

    def recording(ids, *more):
        read.append(ids.tolist())
        return decode(ids, *more)

    monkeypatch.setattr(learner.model, "decode", recording)
    rows = torch.tensor([[4, 5, 6], [7, 8, 9]])
    learner.learn(Batch(source=rows, target=rows, start=torch.tensor([[2], [3]])), step=0)
    assert read == [[[2, 4, 5], [3, 7, 8]]]


@pytest.mark.parametrize(("before", "after"), [("true", "false"), ("false", "true")])
def test_a_run_does_not_resume_with_the_speech_level_flipped(tmp_path, before, after):
    def train(setting):
        (tmp_path / "recipe.toml").write_text(f"{RECIPE}data.one_speech_level = {setting}")
        return loop.train(tmp_path / "recipe.toml", tmp_path, tmp_path / "out")

    # No row can be rewritten, so both settings give the same pairs.
    (tmp_path / "train.tsv").write_text("I go.\t학교에 가요.\n" * 10, encoding="utf-8")
    assert train(before) == train(before)
    with pytest.raises(InputError, match="another recipe"):
        train(after)


def test_a_run_that_release_0_2_stopped_goes_on_with_its_own_pairs(tmp_path, monkeypatch):
    """That release put the grammar's Korean in the source, and its state does not say so."""
    (tmp_path / "train.tsv").write_text("It rains.\t비가 온다.\n", encoding="utf-8")
    (tmp_path / "grammar.toml").write_text(GRAMMAR.format("눈이 온다. | it snows."), "utf-8")
    (recipe := tmp_path / "recipe.toml").write_text(f"{RECIPE}data.grammar_pairs = 1", "utf-8")
    with monkeypatch.context() as patch:
        patch.setattr(loop, "Corpus", lambda *given: Corpus(*given[:3]))
        folder = loop.train(recipe, tmp_path, tmp_path / "run")
    state = torch.load(folder / "training-state.pt")
    del state["into_korean"]
    state["progress"] |= {"step": 1}
    torch.save(state, folder / "training-state.pt")
    loop.train(recipe, tmp_path, folder)
    assert torch.load(folder / "training-state.pt")["progress"]["step"] == 2
