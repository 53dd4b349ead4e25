"""Format 2, the editor's asks, and the lecture that is served."""

import base64
import io
import json
import tomllib
from unicodedata import normalize

import pytest
from PIL import Image

from headscope.cli import main
from headscope.model.errors import InputError
from headscope.viz import images
from headscope.viz.lecture import Lecture, Step, read_lecture, read_stored
from headscope.viz.lessons import lesson, translated
from headscope.viz.pages.presenting import presented
from headscope.viz.server.queueing import Caller
from headscope.viz.shell.messages import Message
from headscope.viz.shell.screen import reply_to
from headscope.viz.shell.served import SERVED
from headscope.viz.text import strings
from headscope.viz.text.formulas import math_tree
from headscope.viz.text.markdown import markdown_tree
from headscope.viz.view import View

OLD = "format = 1\n[[step]]\nnote = '**a** $b$'\n"
SVG = b'<?xml version="1.0"?>\n<!-- a < b -->\n<svg xmlns="http://www.w3.org/2000/svg"/>'
LIST = {"page": "lecture", "lecture": "own"}
VISITOR = Caller("visitor")


def picture(kind="PNG", size=(3, 2)):
    Image.new("L" if kind == "JPEG" else "1", size).save(file := io.BytesIO(), kind)
    return file.getvalue()


def with_image(name):
    return f"format = 2\n[[step]]\nimage = '{name}'\n".encode()


def answer(*asks, own="", view=LIST, caller=None):
    """The reply, its events as one, and all of its bytes."""
    message = Message(asks=[*enumerate(asks)], own={"text": own}, view=view)
    packed = reply_to(message, "en", print, caller)
    reply = json.loads(packed[4 : 4 + int.from_bytes(packed[:4], "little")])
    return reply, {name: x for event in reply["events"] for name, x in event.items()}, packed


def edit(does, **more):
    return {"command": "edit", "does": does, **more}


def elements(tree):
    if isinstance(tree, list):
        yield tree[0], tree[1]
        for child in tree[2:]:
            yield from elements(child)


def text_of(tree):
    return tree if isinstance(tree, str) else "".join(map(text_of, tree[2:]))


@pytest.mark.parametrize(
    ("text", "tags", "shown"),
    [
        ("**굵게**는 *a* `b`", "p strong em code", "굵게는 a b"),
        ("- a\n- $x$", "ul li p li p span math mrow mi", "ax"),
        ("$5 or $6, W_Q and W_K, q * k * v", "p", "$5 or $6, W_Q and W_K, q * k * v"),
        ("$ 5 + $ 6, 5 $ or 6 $", "p", "$ 5 + $ 6, 5 $ or 6 $"),
        (r"\[MASK\] `\(a\)` \\(b\\)", "p code", r"[MASK] \(a\) \(b\)"),
        (
            "**어텐션(attention)**은 곧**(합)**이다",
            "p strong strong",
            "어텐션(attention)은 곧(합)이다",
        ),
        ("**$q$**는 2 * 가 * 3", "p strong span math mrow mi", "q는 2 * 가 * 3"),
        ("<img src=x onerror=a> <s>", "p", "<img src=x onerror=a> <s>"),
        ("<script>\na\n</script>", "p br br", "<script>a</script>"),
        ("![a](https://example.org/a.png)", "p a", "a"),
        ("![a](a.png) [b](/?page=heads)", "p span span", "a b"),
        ("[a](javascript:b)", "p", "[a](javascript:b)"),
        (r"$\frac{1}{$", "p code", r"\frac{1}{"),
    ],
)
def test_markdown_makes_only_harmless_elements(text, tags, shown):
    tree = markdown_tree(text)
    assert [tag for tag, _ in elements(tree)] == ["div", *tags.split()]
    assert text_of(tree) == shown
    assert not any("src" in attributes for _, attributes in elements(tree))


@pytest.mark.parametrize(
    ("pasted", "usual"),
    [
        (r"쿼리 \(q_i\)와 \( k_j \)", "쿼리 $q_i$와 $k_j$"),
        ("$5 and $ d_k = 64 $ and $ x $ and $20", "$5 and $d_k = 64$ and $x$ and $20"),
        (r"so \[a \in \{0\}\] holds", r"so $$a \in \{0\}$$ holds"),
        ("So:\n\\[\na\n=\nb\n- c\n\\]\nthen", "So:\n\n$$a = b - c$$\n\nthen"),
        ("1. So:\n   $$\n   a\n   + b\n   $$\n2. c", "1. So:\n   \n   $$a + b$$\n2. c"),
    ],
)
def test_pasted_maths_is_typeset_like_the_usual_kind(pasted, usual):
    assert "math" in dict(elements(markdown_tree(usual)))
    assert markdown_tree(pasted) == markdown_tree(usual)


@pytest.mark.parametrize("around", [r"\[ %s \]", r"\(%s\)", "$$\n%s\n$$", " $%s$ "])
def test_a_formula_may_come_with_its_delimiters(around):
    assert math_tree(around % r"\left[a\right]^2") == math_tree(r"\left[a\right]^2")


@pytest.mark.parametrize("version", ['"2"', "2.0", '" 2.0"'])
def test_numbers_may_be_quoted_and_names_in_capitals(version):
    loose = 'head = "MEAN", layer = "2", kind = " Encoder", off = "Cross.1.2, decoder", text = " A"'
    [step] = read_lecture(f"format = {version}\n[[step]]\nview = {{ {loose} }}".encode(), "a").steps
    assert step.markdown
    assert step.view == View(
        head="mean", layer=2, kind="encoder", off=["cross.1.2", "decoder"], text=" A"
    )


@pytest.mark.parametrize(
    ("own", "opens"),
    [(OLD.replace("[[step]]", "[[ step ]]"), True), ("format = 2\ntitle = '[[step]]'", False)],
)
def test_the_lecture_page_opens_ones_own_only_if_it_has_steps(own, opens):
    reply = answer({"page": "lecture"}, own=own, view={})[0]
    assert (reply["state"]["view"].get("lecture") == "own") == opens


@pytest.mark.parametrize(
    "text", ["*" * 999 + "a" + "*" * 999, ">" * 2000, "$" + "{" * 900 + "a" + "}" * 900 + "$"]
)
def test_deep_markdown_can_still_be_sent(text):
    assert len(json.dumps(markdown_tree(text))) < 10_000


def test_leaving_things_out_means_something_else_in_each_format():
    [old], [new] = (read_lecture(OLD.replace("1", n).encode(), "a").steps for n in "12")
    assert (old.view, old.markdown) == (View(), False)
    assert (new.view, new.markdown) == (None, True)


@pytest.mark.parametrize(
    "asks",
    [
        [edit("write", id=0, answer="*c*")],
        [edit("add", title="A", note="plain words,\non two lines")],
        [edit("add", title="A", note="*marked*")],
        [edit("add_slide")],
        [edit("add_slide"), edit("remove", id=1)],
        [{"lecture": "attention"}, edit("copy")],
    ],
)
def test_a_step_of_format_1_stays_plain_and_keeps_its_picture(asks):
    view = {} if asks[0].get("does") == "add" else LIST
    stored = answer(*asks, {"page": "lecture"}, own=OLD, view=view)[1]["own"]["text"]
    file = read_stored(stored, "a").to_toml()
    first = read_lecture(file.encode(), "a").steps[0]
    assert (first.note, first.markdown, first.view) == ("**a** $b$", False, View())
    assert tomllib.loads(file)["format"] == 3


def test_a_new_step_is_markdown_even_before_it_has_any():
    asks = edit("add", title="A", note=""), edit("write", id=0, note="*a*"), {"page": "lecture"}
    assert read_stored(answer(*asks, view={})[1]["own"]["text"], "a").steps[0].markdown


@pytest.mark.parametrize(
    "step",
    [
        Step(),
        Step(markdown=True),
        Step(reveal=True),
        Step(controls=()),
        Step(view=None),
        Step(view=View(tokens=3)),
        Step(view=View(page="learning")),
        Step(view=View(decoding="lens")),
    ],
)
def test_a_step_is_written_in_format_3_and_read_back(step):
    file = Lecture(step=[step]).to_toml()
    assert tomllib.loads(file)["format"] == 3
    assert read_lecture(file.encode(), "a").steps == (step,)


@pytest.mark.parametrize("data", [picture(), picture("JPEG"), picture("GIF"), SVG], ids=len)
def test_an_image_beside_the_file_is_embedded_when_it_is_saved(tmp_path, data):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/그림").write_bytes(data)
    lecture = read_lecture(
        with_image(normalize("NFD", r"figures\그림")), "a", images.beside(tmp_path / "a.toml")
    )
    again = read_lecture(lecture.to_toml().encode("utf-16"), "a")
    assert (again, again.image_of(again.steps[0]).data) == (lecture, data)
    assert "data:" not in lecture.stored()


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (with_image("absent.png"), "Step 1: the image “absent.png” was not found"),
        (with_image("../outside.png"), "was not found"),
        (with_image("https://example.org/a.png"), "nothing is fetched"),
        (with_image("text.png"), "is not a PNG"),
        (with_image("wide.png"), "at most 50 million pixels"),
        (with_image("heavy.png"), "limit of 10 MB"),
        (with_image("a") + b"view.layer = 1", "Step 1 has both a view and an image"),
        (with_image("a") + b"[images]\na = 3", "is not a PNG"),
        (b"format = 2\nimages = 3", "“images” cannot be 3"),
        (b"format = 2\nstep = [3]", "Step 1"),
    ],
    ids=lambda each: ascii(each)[-24:],
)
def test_a_wrong_image_is_named(tmp_path, file, message):
    (folder := tmp_path / "lecture").mkdir()
    (tmp_path / "outside.png").write_bytes(picture())
    (folder / "text.png").write_text("<html><svg>")
    (folder / "wide.png").write_bytes(b"GIF89a\xff\x1f\xff\x1f" + picture("GIF")[10:])
    with (folder / "heavy.png").open("wb") as heavy:
        heavy.truncate(10**7 + 1)
    with pytest.raises(InputError) as refusal:
        read_lecture(file, "a", images.beside(folder / "a.toml"))
    assert message in strings("en").refusal(refusal.value)


def test_images_travel_only_when_a_file_is_opened_or_saved():
    def encoded(data):
        return base64.b64encode(data).decode()

    chosen = {"data": encoded(with_image("figures/a.png")), "beside": {"a.png": encoded(picture())}}
    opened = answer({"command": "open", "name": "a", **chosen})[1]
    own, save = opened["own"]["text"], {"command": "download", "kind": "toml"}
    assert b"base64" not in own.encode() + answer({"step": 1}, own=own)[2]
    assert encoded(picture()).encode() in answer(save | {"images": opened["images"]}, own=own)[2]
    lost = answer(save | {"images": {}}, own=own)[1]
    assert "step 1" in lost["note"]
    assert "file" in lost


@pytest.mark.parametrize(
    ("place", "titles"), [("1", "CAB"), (" 2", "ACB"), ("0", "CAB"), ("9" * 5000, "ABC")], ids=len
)
def test_a_step_goes_to_the_number_that_is_typed(place, titles):
    own = Lecture(step=[Step(title=title) for title in "ABC"]).stored()
    moved = answer(edit("place", id=2, place=place), own=own)[1]["own"]["text"]
    assert "".join(step.title for step in read_stored(moved, "a").steps) == titles


@pytest.fixture
def served(monkeypatch):
    step = Step(view=None, note="The question", answer="SECRET")
    monkeypatch.setattr(SERVED, "source", Lecture(title="Course", step=[step]))
    monkeypatch.setattr(SERVED, "withholds", True)


def visit(address):
    return {"command": "visit", "address": address}


@pytest.mark.parametrize("address", ["", "?step=1", "?lecture=own&step=1", "?language=ko"])
def test_the_class_arrives_at_the_served_lecture(served, address):
    reply, _, packed = answer(visit(address), caller=VISITOR)
    assert reply["state"]["view"]["lecture"] == "class"
    assert b"The question" in packed


@pytest.mark.parametrize(
    "asks", [[{"step": 1}], [edit("copy")], [{"command": "download", "kind": "toml"}]], ids=str
)
def test_only_the_lecturer_is_sent_an_answer(served, asks):
    assert b"SECRET" in answer(visit(""), *asks)[2]
    assert b"SECRET" not in answer(visit(""), *asks, caller=VISITOR)[2]


def test_no_built_in_lesson_gives_the_class_its_answers_either(served):
    asks = visit("?page=lecture&lecture=attention"), edit("copy")
    copied = read_stored(answer(*asks, caller=VISITOR)[1]["own"]["text"], "a")
    assert copied.steps == lesson("en", "attention").without_answers().steps
    assert copied.steps != lesson("en", "attention").steps


def test_a_students_copy_keeps_both_languages_and_still_hides_a_finding():
    copy = lesson("en").without_answers()
    assert translated(copy, "en", "ko") == lesson("ko").without_answers()
    exercise = Lecture(step=[Step(answer="a", view=View(page="experiments"))]).without_answers()
    again = read_lecture(exercise.to_toml().encode(), "a")
    assert presented(again.view_of(1, View()), again, strings("en"))["has_answer"]


@pytest.mark.parametrize(
    ("address", "note"), [("?lecture=class", "without --lecture"), ("?lecture=own&step=1", "serve")]
)
def test_a_link_to_a_lecture_that_is_not_here_says_how_to_share_it(address, note):
    assert note in answer(visit(address + "&page=lecture"))[1]["note"]


@pytest.mark.parametrize(
    ("file", "cause"), [("format = 2", "no steps"), ("format = 2\n[[step]]\na = 1", "no field")]
)
def test_a_wrong_lecture_is_refused_before_the_server_starts(tmp_path, capsys, file, cause):
    (tmp_path / "a.toml").write_text(file)
    assert main(["--lecture", str(tmp_path / "a.toml")]) == 2
    assert cause in capsys.readouterr().err
