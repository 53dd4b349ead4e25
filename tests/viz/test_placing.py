"""Where illustrations put their names and parts: nothing on a line, and no room wasted."""

from itertools import combinations, product

import numpy as np
import pytest

from tests.shown import Illustration

ARROWS = {"page": "inside", "part": "arrows"}
FLOW = {"page": "overview", "overview": "flow"}
SHOPPING = "할머니는 빵과 우유를 샀다"


def words(shown, name, room=None):
    return [mark for mark in shown.marks(name, room) if mark.tag == "text"]


def corners(name):
    x, y, width, height = map(name.facts["place"].get, ("x", "y", "width", "height"))
    return np.array([[x, y], [x + width, y + height]])


def distance(name, points):
    """From a name's box to the nearest of the points."""
    return np.linalg.norm(points - np.clip(points, *corners(name)), axis=-1).min()


def phone_room(shown):
    return (370, 16 * next(shown.find(Illustration)).phoneHeight)


@pytest.mark.parametrize(
    ("language", "fields"),
    [
        ("en", {"layer": 4, "head": 5, "query": 3}),
        ("ko", {"layer": 4, "head": 5, "query": 4}),
        ("en", {"text": SHOPPING, "layer": 1, "head": 3, "query": 1}),
        ("en", {"text": SHOPPING, "kind": "encoder", "layer": 2, "head": 1, "query": 2}),
    ],
)
def test_a_name_is_off_every_line_and_is_nearest_to_its_mark_or_has_a_leader(
    show, language, fields
):
    shown = show(language, **ARROWS, **fields)
    heaviest = shown.scene.place.weights[fields["query"]].argmax()
    for room in ((1320, 500), (920, 640), phone_room(shown)):
        marks = {mark.key: mark for mark in shown.marks(room=room)}
        names = {x.key[5:]: x for x in words(shown, "name", room)}
        assert {"query", "result", f"key {heaviest}", f"value {heaviest}"} <= names.keys()
        origin = marks["query"].points[3:5].mean(0)
        owners = [key for key in marks if key.split()[0] in ("query", "key", "value", "result")]
        tips = {key: marks[key].points[0] for key in owners}
        lines = [(origin, tips[key]) for key in tips if marks[key].tag == "path"]
        lines += [x.points for key, x in marks.items() if key.startswith(("drop", "pull"))]
        on_lines = np.concatenate([np.linspace(*ends, 200) for ends in lines])
        for key, name in names.items():
            assert distance(name, on_lines) > 0, (room, key)
            radii = {each: marks[each].attributes.get("r", 0) for each in tips}
            if leader := marks.get(f"name {key} leader"):
                assert np.linalg.norm(leader.points[0] - tips[key]) < max(radii[key], 9) + 0.2
                assert distance(name, leader.points[1:]) < 8
            else:
                assert min(tips, key=lambda x: distance(name, tips[x]) - radii[x]) == key


def test_a_result_that_lies_on_a_value_is_told_from_it_by_leaders(show):
    shown = show(layer=4, head=5, query=3, **ARROWS)
    ways = []
    for key in ("result", "value 4"):
        [mark], [leader] = shown.marks(key), shown.marks(f"name {key} leader")
        assert leader.attributes["stroke"] == mark.attributes["fill"]
        ways.append(leader.points[1] - leader.points[0])
    assert ways[0] @ ways[1] < 0


def test_a_part_that_is_not_reached_takes_no_room_on_a_phone_or_in_a_still(show_tiny):
    def parts(shown, room):
        return [mark.attributes for mark in shown.marks("part", room) if mark.tag == "rect"]

    early, whole, still = (show_tiny(stage=stage, **ARROWS) for stage in (2, 4, 2))
    two, three = (parts(each, phone_room(each)) for each in (early, whole))
    assert (len(two), len(three)) == (2, 3)
    assert two[1]["y"] + two[1]["height"] == pytest.approx(phone_room(early)[1])
    assert two[0]["height"] == pytest.approx(three[0]["height"], rel=0.02)

    still.sent["content"]["isStill"] = True
    assert len(parts(early, (1320, 500))) == 3
    _, last = parts(still, (1320, 500))
    assert last["x"] + last["width"] == pytest.approx(1320)


@pytest.mark.parametrize("room", [(370, 232), (590, 690), (800, 480)])
def test_the_whiteboards_planes_fill_their_room_beneath_their_titles(show_tiny, room):
    shown = show_tiny(page="inside", part="whiteboard")
    for name in ("keys", "values"):
        paper = np.concatenate([x.points for x in shown.marks(f"{name} upright", room)])
        [title] = shown.marks(f"{name} title", room)
        assert 0 < paper[:, 1].min() - title.points[0, 1] < 20
        assert np.ptp(paper[:, 1]) > 0.38 * max(room)
    names = words(shown, "name", room)
    assert len(names) == 8
    assert all((corners(x) >= 0).all() and (corners(x) <= room).all() for x in names)


@pytest.mark.parametrize("room", [(1320, 512), (1100, 600), (370, 752)])
def test_the_whole_model_has_every_token_its_gloss_and_room_for_attention(show, room):
    shown = show(text=SHOPPING, query=3, **FLOW)
    tokens = words(shown, "token", room)
    assert [x.text for x in tokens if x.key.startswith("token decoder")][2] == "grandmother"
    source = [x.text for x in tokens if x.key.startswith("token encoder")]
    assert {token.text for token in shown.trace.source if token.starts_word} <= {*source}
    assert {"grandma", "bread", "milk", "[end]"} <= {*source}
    assert not any("…" in x.text for x in tokens)
    assert np.ptp(shown.marks("band encoder", room)[0].points[:, 1]) > 0.07 * room[1]
    assert shown.marks("most", room)[0].text == "looks most at “빵 (bread)”"


@pytest.mark.parametrize(
    ("language", "text"), [*product(["en", "ko"], ["철수는 오늘 피자를 먹었다", SHOPPING])]
)
def test_the_patches_of_alike_words_hold_their_names_and_do_not_overlap(show, language, text):
    shown = show(language, text=text, page="overview", overview="meaning")
    angles = np.radians(np.arange(360))
    directions = np.array([np.cos(angles), np.sin(angles)])
    for room in ((1320, 500), phone_room(shown)):
        patches = shown.marks("group", room)
        for patch, group in zip(patches, shown.sent["content"]["meanings"]["groups"], strict=True):
            keys = {f"name {word['id']}" for word in group}
            names = [x for x in words(shown, "name", room) if x.key in keys]
            reach = np.concatenate([corners(name) for name in names]) @ directions
            assert (reach.max(0) < (patch.points @ directions).max(0) + 0.2).all()
        for one, other in combinations(patches, 2):
            gaps = (other.points @ directions).min(0) - (one.points @ directions).max(0)
            assert gaps.max() > one.attributes["stroke-width"], (room, one.key, other.key)
