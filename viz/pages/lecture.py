"""The list of a lecture's steps, which is also its editor."""

from collections.abc import Mapping
from urllib.parse import urlencode

from headscope.viz.images import MOST_IMAGE_BYTES
from headscope.viz.lecture import Lecture
from headscope.viz.pages.presenting import in_place_of_a_picture, marked
from headscope.viz.panels import Button, Entry, Group, ImageUpload, Panel, Popover, Text, Thumbnail
from headscope.viz.step import LONGEST_FORMULA, LONGEST_NOTE, LONGEST_READING, LONGEST_TITLE, Step
from headscope.viz.text import Strings
from headscope.viz.view import View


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
    if lecture.has_reading:
        bar.append(Button(say("lecture.read"), {"step": 1, "core": False, "read": True}))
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


def _row(number: int, step: Step, say: Strings) -> Group:
    hint = say("lecture.present_from", step=number)
    opener = Button(
        f"{number}{' ★' if step.core else ''}", {"step": number, "core": False}, hint=hint
    )
    words = [Text("heading", step.title), Text("prose", marked(step, step.note))]
    if step.minutes:
        words.append(Text("about", say("lecture.minutes", minutes=step.minutes)))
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
    for_readers: list[Panel] = [
        Text("about", say("lecture.about_reading")),
        box("reading", step.reading, LONGEST_READING, lines=10),
        Text("about", say("lecture.step_minutes")),
        box("minutes", f"{step.minutes or ''}"),
    ]
    boxes: list[Panel] = [
        box("title", step.title, LONGEST_TITLE),
        box("note", step.note, lines=3),
        box("formula", step.formula, LONGEST_FORMULA, lines=2),
        box("try", step.to_try, lines=2),
        Text("about", say("lecture.step_try")),
        box("answer", step.answer, lines=2),
        Text("about", say("lecture.step_answer")),
        Popover(say("lecture.reading") + (" ✓" if step.reading else ""), for_readers),
        Button("Markdown", marking, step.markdown, say("lecture.markdown", step=number), once=True),
        button("✕", "remove"),
    ]
    row = [Group("aside", moving), _thumbnail(number, step, say), Group("boxes", boxes)]
    return Group("row", row, name=f"{edit['id']}")
