"""The list of a lecture's steps, and one step as it is presented."""

from collections.abc import Mapping
from urllib.parse import urlencode

from headscope.viz.images import MOST_IMAGE_BYTES
from headscope.viz.lecture import LONGEST_FORMULA, LONGEST_NOTE, LONGEST_TITLE, Lecture, Step
from headscope.viz.panels import (
    Button,
    Entry,
    Formula,
    Group,
    Hidden,
    Image,
    ImageUpload,
    Panel,
    Text,
    Thumbnail,
    Words,
)
from headscope.viz.text import Strings
from headscope.viz.text.markdown import markdown_tree
from headscope.viz.view import PICTURE_FIELDS, View


def list_panels(
    view: View,
    lecture: Lecture,
    titles: Mapping[str, str],
    ids: tuple[int, ...],
    can_undo: bool,
    saved: bool,
    say: Strings,
) -> list[Panel]:
    """`titles` are those of the lectures that there are to choose from, by name."""
    is_own, core = view.lecture == "own", [n for n, step in lecture.numbered() if step.core]
    choices = [
        Button(title, {"lecture": name}, view.lecture == name)
        for name, title in {**titles, "own": say("lecture.own")}.items()
    ]
    bar: list[Panel] = [
        Group("choice", choices, say("page.lecture")),
        Button(say("lecture.present"), {"step": 1, "core": False} if lecture.steps else None),
    ]
    if core:
        label = say("lecture.present_core", count=len(core))
        bar.append(Button(label, {"step": core[0], "core": True}))
    if is_own:
        rename = {"command": "edit", "does": "rename"}
        bar.append(Entry(say("lecture.title"), "title", lecture.title, rename, most=LONGEST_TITLE))
        adding = {"command": "edit", "does": "add_slide"}
        bar.append(Button(say("lecture.add_words"), adding, once=True))
        bar.append(ImageUpload(say("lecture.add_image"), adding, MOST_IMAGE_BYTES))
        bar.append(Button(say("lecture.undo"), {"command": "undo"} if can_undo else None))
    else:
        bar.append(Button(say("lecture.copy"), {"command": "edit", "does": "copy"}, once=True))

    rows = [
        _own_row(number, step, ids, say) if is_own else _row(number, step, say)
        for number, step in lecture.numbered()
    ]
    about = "about_own" if saved else "not_in_a_file"
    about = "about_lesson" if not is_own else about if rows else "empty"
    return [Group("controls", bar), Group("list", rows), Text("caption", say(f"lecture.{about}"))]


def presented(view: View, lecture: Lecture, say: Strings) -> dict[str, object]:
    """The View's step: `Step` in web/page/step.js, which lays it out around the picture."""
    assert view.step
    step = lecture.steps[view.step - 1]
    route = [(n, f"★ {each.title}" if each.core else each.title) for n, each in lecture.route(view)]
    return {
        "title": step.title,
        "words": _words(step, say) if step.view or step.image else [],
        "own_view": step.view and step.view.model_dump(include={"page", *PICTURE_FIELDS.values()}),
        "route": route,
        "controls": step.controls,
        "reveal": step.reveal,
        "has_answer": bool(step.answer) or step.withheld,
    }


def in_place_of_a_picture(step: Step, image_address: str, say: Strings) -> list[Panel]:
    if step.image:
        return [Image(step.image, image_address, step.title)]
    return [Group("words", _words(step, say))]


def _words(step: Step, say: Strings) -> list[Panel]:
    words: list[Panel] = [Formula(step.formula)] if step.formula else []
    task = say("lecture.try", task=step.to_try)
    words += [Text("prose", _marked(step, step.note))] if step.note else []
    words += [Text("label", _marked(step, task))] if step.to_try else []
    words += [Hidden(say("lecture.answer"), _marked(step, step.answer))] if step.answer else []
    words += [Text("withheld", "")] if step.withheld and not step.answer else []  # see lecture.css
    return words


def _marked(step: Step, text: str) -> Words:
    return markdown_tree(text) if step.markdown else text


def _row(number: int, step: Step, say: Strings) -> Group:
    hint = say("lecture.present_from", step=number)
    opener = Button(
        f"{number}{' ★' if step.core else ''}", {"step": number, "core": False}, hint=hint
    )
    words = [Text("heading", step.title), Text("prose", _marked(step, step.note))]
    return Group("row", [opener, *words])


def _thumbnail(number: int, step: Step, say: Strings) -> Thumbnail:
    opens, hint = {"step": number, "core": False}, say("lecture.present_from", step=number)
    star = "★ " if step.core else ""
    if not step.view:
        return Thumbnail(star, opens, hint, children=in_place_of_a_picture(step, "", say))
    address = f"?{urlencode(step.view.to_query(), errors='replace')}"
    return Thumbnail(star + say(f"page.{step.view.page}"), opens, hint, address)


def _own_row(number: int, step: Step, ids: tuple[int, ...], say: Strings) -> Group:
    edit = {"command": "edit", "id": ids[number - 1], "does": "write"}

    def button(sign: str, does: str, is_possible: bool = True) -> Button:
        changes = edit | {"does": does} if is_possible else None
        return Button(sign, changes, hint=say(f"lecture.{does}", step=number), once=True)

    def box(name: str, value: str, most: int = LONGEST_NOTE, lines: int = 1) -> Entry:
        return Entry(say(f"lecture.step_{name}"), name, value, edit, lines, most=most)

    marking = edit | {"markdown": not step.markdown}
    moving: list[Panel] = [
        button("↑", "up", number > 1),
        Entry(say("lecture.place"), "place", f"{number}", edit | {"does": "place"}),
        button("↓", "down", number < len(ids)),
    ]
    boxes: list[Panel] = [
        box("title", step.title, LONGEST_TITLE),
        box("note", step.note, lines=3),
        box("formula", step.formula, LONGEST_FORMULA, lines=2),
        box("try", step.to_try, lines=2),
        Text("about", say("lecture.step_try")),
        box("answer", step.answer, lines=2),
        Text("about", say("lecture.step_answer")),
        Button("Markdown", marking, step.markdown, say("lecture.markdown", step=number), once=True),
        button("✕", "remove"),
    ]
    row = [Group("aside", moving), _thumbnail(number, step, say), Group("boxes", boxes)]
    return Group("row", row, name=f"{edit['id']}")
