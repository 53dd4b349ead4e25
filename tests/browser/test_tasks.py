"""Each task of the built-in lessons is done as its `does` says, in the app and in a live page."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from headscope.model.bundled import AUTO, bundled_models
from headscope.viz.export.page import live_page
from headscope.viz.lecture import Lecture
from headscope.viz.lessons import lesson, steps_of
from headscope.viz.shell.messages import RUNNER
from headscope.viz.text import strings
from headscope.viz.view import View
from tests.browser.charts import click_at, go_to, settle

SLOW = pytest.mark.slow
LESSONS = pytest.mark.parametrize(
    ("name", "language"),
    [
        ("attention", "en"),
        ("transformer", "ko"),
        pytest.param("attention", "ko", marks=SLOW),
        pytest.param("transformer", "en", marks=SLOW),
        pytest.param("gpt", "en", marks=SLOW),
        pytest.param("gpt", "ko", marks=SLOW),
    ],
)
CONTROLS = "button, summary, label, select, input, textarea, [role=button], [role=radio]"
NAMES = """controls => controls.filter(each => each.checkVisibility())
    .map(each => each.ariaLabel || each.title || each.textContent)"""


def open_models(lecture, open_from_hub):
    for model in {*lecture.models} - {AUTO, *bundled_models()}:
        open_from_hub(model)


def tasks_of(name, language, open_from_hub):
    """Each with its number, its Step, and its entry in the lesson's file."""
    lecture = lesson(language, name)
    open_models(lecture, open_from_hub)
    steps = zip(lecture.numbered(), steps_of(name, language).values(), strict=True)
    return [(number, step, entry) for (number, step), entry in steps if entry.get("does")]


def control(page, name):
    """By its name for a screen reader, or else by its words, as on a chart."""
    stage = page.locator(".hs-stage")
    named = stage.get_by_label(name).or_(stage.get_by_role("button", name=name))
    named = named.or_(stage.locator(f"[name='{name}']") if name.isidentifier() else named)
    written = stage.locator(".hs-drawn, .hs-explorer").get_by_text(name)
    for candidates in (named, written):
        if candidates.filter(visible=True).count():
            return candidates.filter(visible=True).first
    raise AssertionError(f"No {name!r} among {stage.locator(CONTROLS).evaluate_all(NAMES)}")


def do(page, action):
    match action:
        case {"click": name}:
            control(page, name).scroll_into_view_if_needed()
            click_at(page, control(page, name), *action.get("at", ()))
        case {"click_on": selector}:
            click_at(page, page.locator(f".hs-stage {selector}").first, *action.get("at", ()))
        case {"choose": option, "in": name}:
            control(page, name).select_option(label=option)
        case {"press": key, "on": name}:
            control(page, name).press(key)
        case {"type": text}:
            box = control(page, action["into"]) if "into" in action else audience_box(page)
            box.fill(text)
            box.press("Enter")
        case _:
            raise AssertionError(f"There is no such action: {action}")
    wait_for_the_picture(page)


def audience_box(page):
    return page.locator(".hs-presenter").get_by_role("textbox")


def wait_for_the_picture(page):
    """A table asks for the rest of its numbers once it is drawn."""
    for _ in range(2):
        page.wait_for_selector(".hs-stage[aria-busy=false]", timeout=60_000)
        settle(page)


def turn_to_the_task(page, step):
    page.mouse.move(0, 0)  # a table is not sorted while the pointer is on it
    expect(page.locator(".hs-title")).to_have_text(step.title, timeout=60_000)
    wait_for_the_picture(page)
    while not page.locator(".hs-slide .hs-label").is_visible():
        page.keyboard.press("PageDown")
        wait_for_the_picture(page)
        assert page.locator(".hs-title").inner_text() == step.title


def do_the_task(page, step, entry):
    turn_to_the_task(page, step)
    assert step.view.after(entry["gives"]) != step.view, f"{step.title} gives nothing new"
    for action in entry["does"]:
        do(page, action)
    address = dict(parse_qsl(urlsplit(page.url).query, keep_blank_values=True))
    is_bare = address.keys() <= {"lecture", "step", "language"}  # a live page's, until it changes
    reached = step.view if is_bare else View().changed(address)[0]
    wanted = View(**entry["gives"])
    assert {name: getattr(reached, name) for name in entry["gives"]} == {
        name: getattr(wanted, name) for name in entry["gives"]
    }, step.title
    expect(page.locator(".hs-refusal")).to_have_count(0)


@pytest.mark.kept_page
@LESSONS
def test_every_task_can_be_done_in_the_app(page, visit, open_from_hub, name, language):
    page.set_default_timeout(120_000)  # the toy may have to be trained
    for number, step, entry in tasks_of(name, language, open_from_hub):
        visit(lecture=name, step=number, language=language)
        do_the_task(page, step, entry)


@LESSONS
def test_every_task_can_be_done_in_a_live_page(page, open_from_hub, tmp_path, name, language):
    tasks = tasks_of(name, language, open_from_hub)
    lecture = Lecture(step=[step for _, step, _ in tasks])
    carried = ["ko-en"] if name == "gpt" else []  # whose tasks may use no bundled model
    file = tmp_path / "a.html"
    file.write_bytes(live_page(lecture, RUNNER, strings(language), carried).as_file())
    page.goto(f"{file.as_uri()}?step=1")
    wait_for_the_picture(page)
    for number, (_, step, entry) in enumerate(tasks, start=1):
        go_to(page, step=number)
        is_carried = step.view.model in (AUTO, *bundled_models())
        if entry.get("needs") == "app" or (entry.get("needs") and not is_carried):
            assert entry.get("instead"), f"{step.title} has no task for a recording"
            turn_to_the_task(page, step)
            expect(page.locator(".hs-slide .hs-label")).to_contain_text(entry["instead"][:10])
        else:
            do_the_task(page, step, entry)
