"""A lecture, or one sentence, as a page that needs no Python."""

from collections.abc import Mapping, Sequence

from headscope.model.errors import InputError
from headscope.model.folder_names import own_names
from headscope.viz.export.handout import Handout
from headscope.viz.export.model import packed_model
from headscope.viz.export.plain import without_scripts
from headscope.viz.export.site import Site, carried_models, is_drawn_live
from headscope.viz.lecture import Lecture
from headscope.viz.lessons import translated
from headscope.viz.pages.pictures import Picture, picture_for, pictures_of
from headscope.viz.pages.runner import Runner
from headscope.viz.pages.scene import Scene, scene_of
from headscope.viz.step import Step
from headscope.viz.text import Strings
from headscope.viz.view import View

_SENTENCE_TOUR = ("attention", "positions", "inside", "decoding")


def sentence_lecture(scene: Scene) -> Lecture:
    """The picture on screen, then the explorer and the sentence's other pictures."""
    view, trace, say = scene.view, scene.trace, scene.say
    tour = [
        each
        for page in _SENTENCE_TOUR
        for each in pictures_of(trace, page)
        if each.has_sentence or each.name == "whiteboard"
    ]
    shown = picture_for(view, trace)
    steps = [_step(shown, view, say)]
    steps += [_step(each, view.after(each.opens), say) for each in tour if each is not shown]
    return Lecture(title=view.text[:100], step=tuple(steps))


def _step(picture: Picture, view: View, say: Strings) -> Step:
    title = say(f"page.{picture.page}")
    if picture.name:
        title += f": {picture.title(say)}"
    return Step(title=title, view=view)


def one_picture_lecture(view: View, say: Strings) -> Lecture:
    """For a picture that needs no model, and so takes nothing of the sentence with it."""
    picture = picture_for(view, None)
    step = Step(title=picture.title(say), view=View(**picture.opens, frame=view.frame))
    return Lecture(title=say(f"page.{view.page}"), step=(step,))


def standalone_page(lecture: Lecture, runner: Runner, say: Strings) -> Handout:
    if not lecture.steps:
        raise InputError("no_steps")
    lecture = lecture.without_paths(runner.offered)
    return _handout(lecture.title, Site(runner, say, {say.language: lecture}), {})


def live_page(
    shown: Lecture | View, runner: Runner, say: Strings, named: Sequence[str] = ()
) -> Handout:
    """It runs the `named` models, or else those that it shows in the language that it opens in.

    A built-in lesson comes in both languages. A step on any other model is a recording.
    """
    used = [shown.model, shown.beside] if isinstance(shown, View) else shown.models
    names = own_names([*runner.offered, *used])
    shown, named = shown.renamed(names), [names.get(name, name) for name in named]
    if isinstance(shown, View):
        scene = scene_of(shown, runner, say)
        if not is_drawn_live(scene):  # so the page opens on a recording of it
            step = _step(picture_for(scene.view, scene.trace), scene.view, scene.say)
            shown = Lecture(title=shown.text[:100], step=(step,))
    lecture, opening = (Lecture(), shown) if isinstance(shown, View) else (shown, None)
    if not (lecture.steps or opening):
        raise InputError("no_steps")
    lectures = {each: translated(lecture, say.language, each) for each in ("en", "ko")}
    views = [opening] if opening else lecture.views
    models = carried_models(views or [View()], named, runner)
    site = Site(runner, say, lectures, models, opening)
    weights = {name: packed_model(runner.loaded(name)) for name in models}
    return _handout(opening.text[:100] if opening else lecture.title, site, weights)


def _handout(title: str, site: Site, weights: Mapping[str, bytes]) -> Handout:
    say, title = site.say, title or site.say("app.name")
    words = without_scripts(title, site.lectures[say.language], say)
    models = {f"model{number}": packed for number, packed in enumerate(weights.values())}
    return Handout(title, say.language, words, site.blocks(), models)
