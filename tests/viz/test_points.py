"""Words as points: alike ones together, and one word's points parting."""

from itertools import combinations

import numpy as np
import pytest
import torch

from headscope.model.analysis.projection import distances, on_a_line
from headscope.viz.panels import Button
from headscope.viz.text import read_table
from tests.oracle import reference_model

MEANING = {"page": "overview", "overview": "meaning"}
SENSES = {"page": "inside", "part": "senses"}
PHONE = (366, 640)


def groups_of(shown):
    return shown.sent["content"]["meanings"]["groups"]


def heights(shown):
    return np.array([mark.points[0, 1] for mark in shown.marks("point")])


@pytest.mark.parametrize(
    ("fixture", "side"),
    [("tiny", "source"), ("tiny", "target"), ("tiny_gpt", "source"), ("tiny_bert", "source")],
)
def test_the_points_are_the_embeddings_on_their_principal_axes(request, show, fixture, side):
    model = request.getfixturevalue(fixture).name
    shown = show(model=model, text="The dog ate the bread.", side=side, **MEANING)
    dots = shown.marks("point")
    ids = [int(dot.key.split()[1]) for dot in dots]
    table = reference_model(model).get_input_embeddings().weight.detach()
    vectors = torch.nn.functional.normalize(table[ids]).numpy()
    variances, axes = np.linalg.eigh(np.cov(vectors.T))
    drawn = np.concatenate([dot.points for dot in dots])
    for along, axis in zip(drawn.T, axes.T[::-1], strict=False):
        assert abs(np.corrcoef(along, vectors @ axis)[0, 1]) > 0.9999
    assert f"{variances[-2:].sum() / variances.sum():.0%}" in shown.texts("caption")[0]

    own = {x.id for x in (shown.trace.typed if side == "source" else shown.scene.side.tokens)}
    largest = max(dot.attributes["r"] for dot in dots)
    large = {
        number for number, dot in zip(ids, dots, strict=True) if dot.attributes["r"] == largest
    }
    assert large == own.intersection(ids)


@pytest.mark.parametrize(
    "text",
    [
        "철수는 오늘 피자를 먹었다",
        "지하철을 놓쳐서 수업에 늦었어요",
        "안녕",
        "I know that he ate an apple yesterday.",
        "Photosynthesis converts light into energy.",
    ],
)
def test_any_sentence_gives_groups_that_are_apart_with_every_word_named(show, text):
    shown = show(text=text, **MEANING)
    groups = groups_of(shown)
    assert len(groups) >= 3
    assert groups[0][0]["id"] in {token.id for token in shown.trace.source}
    ids = [word["id"] for group in groups for word in group]
    for room in (None, PHONE):
        named = [mark.key for mark in shown.marks("name", room) if mark.tag == "text"]
        assert sorted(named) == sorted(f"name {each}" for each in ids)
    for group, patch in zip(groups, shown.marks("group"), strict=True):
        for word in group:
            [name] = (x for x in shown.marks(f"name {word['id']}") if x.tag == "text")
            x, y, width, height = map(name.facts["place"].get, ("x", "y", "width", "height"))
            assert (patch.points.min(0) < np.array([x, y]) + 0.1).all()
            assert (patch.points.max(0) > np.array([x + width, y + height]) - 0.1).all()
    places = [np.array([word["place"] for word in group]) for group in groups]
    width = distances(np.concatenate(places)).max()
    for one, other in combinations(places, 2):
        assert np.linalg.norm(one[:, None] - other, axis=-1).min() > 0.249 * width


def test_a_words_group_is_its_nearest_everyday_words_with_their_glosses(show, ko_en):
    listed = read_table("everyday_words.toml")["words"].strip().replace("\n", ", ").split(", ")
    glosses = dict(each.split("=") for each in listed)
    assert len(glosses) == len(listed)
    pieces = {word[1:] if word[0] == "-" else f"▁{word}": word for word in glosses}
    vocabulary, table = ko_en.source_tokenizer.vocabulary, ko_en.model.embedding.weight.detach()
    known = {vocabulary[piece]: word for piece, word in pieces.items() if piece in vocabulary}
    groups = groups_of(show(**MEANING))
    assert {group[0]["text"] for group in groups} >= {"오늘", "피자", "먹었다"}
    for first, *others in groups:
        cosines = {n: torch.cosine_similarity(table[first["id"]], table[n], 0) for n in known}
        nearest = sorted(cosines.keys() - {first["id"]}, key=cosines.get, reverse=True)[:3]
        assert [(x["text"], x["note"]) for x in others] == [
            (known[n], glosses[known[n]]) for n in nearest
        ]
    assert not any(word["note"] for group in groups_of(show("ko", **MEANING)) for word in group)


def test_untrained_words_are_not_said_to_be_alike(show):
    shown = show(untrained=1, **MEANING)
    assert {*map(len, groups_of(shown))} == {1}
    assert "chance" in shown.marks("heading title")[0].text


def test_vectors_on_a_line_keep_their_distances_and_no_others_coincide():
    along = np.array([0.3, -2, 1.1, 0.3, 5])[:, None] * np.array([0.6, 0, 0.8])
    places = on_a_line(along, np.zeros(5))
    np.testing.assert_allclose(distances(places[:, None]), distances(along), atol=1e-9)
    assert np.diff(np.sort(on_a_line(np.eye(5), np.zeros(5)))).min() > 0.5


def test_two_points_are_as_far_apart_as_the_hidden_states_of_transformers(show, tiny_bert):
    texts = ["He ate a cat.", "A cat ate."]
    fields = {"model": tiny_bert.name, "text": texts[0], "others": texts[1], "query": 2, **SENSES}
    word, states = tiny_bert.read(texts[0])[2].id, []
    for text in texts:
        ids = [token.id for token in tiny_bert.read(text)]
        run = reference_model(tiny_bert.name)(torch.tensor([ids]), output_hidden_states=True)
        states.append(torch.stack(run.hidden_states)[:, 0, ids.index(word)].detach())
    one, other = map(torch.nn.functional.normalize, states)
    true = np.array([0, *(one - other).norm(dim=1)])
    stages = [show(stage=stage, **fields) for stage in range(len(true))]
    gaps = np.array([np.ptp(heights(shown)) for shown in stages])
    np.testing.assert_allclose(gaps / gaps.max(), true / true.max(), atol=1e-4)
    [likeness] = stages[-1].marks("sentence 1 likeness")
    assert likeness.text.replace("−", "-").endswith(f"{one[-1] @ other[-1]:.2f}")


@pytest.mark.parametrize(
    ("language", "fields"),
    [("en", {}), ("ko", {}), ("en", {"model": "ko-en"}), ("ko", {"model": "en-ko", "text": "Hi"})],
)
def test_it_opens_on_an_example_whose_two_senses_part_only_in_the_layers(show, language, fields):
    for stage in (0, 1):
        assert np.ptp(heights(show(language, stage=stage, **fields, **SENSES))) < 0.1
    shown = show(language, **fields, **SENSES)
    ends = heights(shown)
    assert min(ends[2:]) - max(ends[:2]) > 2 * max(np.ptp(ends[:2]), np.ptp(ends[2:]))

    [switch] = (x for x in shown.find(Button) if x.label == shown.scene.say("stage.numbers"))
    view = shown.scene.view.after(switch.changes)
    numbers = show(language, **view.model_dump(exclude={"language"}))
    cosines = np.array(shown.sent["content"]["senses"]["cosines"])
    np.testing.assert_allclose([line.y for line in numbers.traces()], cosines.T[1:], atol=1e-5)


def test_another_token_is_not_said_to_start_as_the_same_vector(show):
    fields = {"text": "We play tennis.", "others": "Play it again.", "kind": "encoder", "query": 1}
    shown = show(stage=0, **fields, **SENSES)
    assert np.ptp(heights(shown)) > 10
    assert "differ from the start" in shown.texts("caption")[0]
    assert shown.marks("start") == []


def test_a_sentence_without_the_word_is_named_and_the_word_is_compared_with_itself_alone(show):
    shown = show(text="We sat on the bank.", others="Go home", kind="encoder", query=4, **SENSES)
    assert "“Go home” has no token “bank”" in shown.texts("note")[0]
    assert [mark.text for mark in shown.marks("sentence 1")][:-1] == ["bank"]


def test_a_sentence_is_wrapped_so_that_its_context_stays(show):
    text = "Yesterday we walked slowly along the bank of the wide river."
    shown = show(text="The bank.", others=text, kind="encoder", query=1, **SENSES)
    *parts, _ = shown.marks("sentence 1")
    assert " ".join(mark.text for mark in parts) == text


def test_a_chats_template_is_not_taken_for_the_sentence(show, tiny_chat):
    fields = {"model": tiny_chat.name, "text": "The old dog", "chat": True, "tokens": 2}
    shown = show(**fields, **MEANING)
    asked = {token.id for token in shown.trace.typed if not token.in_template}
    own = {word["id"] for group in groups_of(shown) for word in group if word["is_own"]}
    assert set() < own <= asked
    shown = show(others="A dog", **fields, **SENSES)
    parts = shown.sent["content"]["senses"]["sentences"]
    assert ["".join(each).strip() for each in parts] == ["The old dog", "A dog"]
