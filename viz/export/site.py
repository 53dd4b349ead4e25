"""What an exported page knows: `Site` in web/hosts/export/site.js, recordings and Traces."""

import gzip
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from headscope.model.analysis.roles import FIXED_SENTENCES
from headscope.model.bundled import AUTO, choose_model
from headscope.model.errors import InputError
from headscope.model.loading.limits import memory_needed
from headscope.model.trace import Trace
from headscope.viz.export.model import MOST_PARAMETERS, why_not_live
from headscope.viz.export.tables import label_tables, note_tables
from headscope.viz.lecture import Lecture
from headscope.viz.lessons import Task, tasks
from headscope.viz.pages import equations
from headscope.viz.pages.attention import first_share, roles
from headscope.viz.pages.content import content_of, described, scene_for
from headscope.viz.pages.experiments import EXPERIMENTS
from headscope.viz.pages.packed import bytes_of, whole
from headscope.viz.pages.parts import Overflowed
from headscope.viz.pages.pictures import PICTURES, picture_for
from headscope.viz.pages.presenting import in_place_of_a_picture, presented, words_of
from headscope.viz.pages.runner import Request, Runner
from headscope.viz.pages.scene import BareScene, Scene, opening_head, scene_of
from headscope.viz.step import Sentence
from headscope.viz.text import Strings, strings
from headscope.viz.text.examples import examples_for, presets
from headscope.viz.view import (
    LONGEST_IN_A_LINK,
    View,
    link_fields,
    rules,
)
from headscope.viz.web.packing import pack, setting

_MOST_RECORDED = 37_500_000  # bytes, which are 50 MB in base64
_MOST_CARRIED = 50_000_000  # of weights
_LARGEST_TRACE = 4_000_000
_MOST_KEPT = 2 * _MOST_RECORDED  # of Traces before they are zipped
_NEEDS_PYTHON = ("shuffle", "untrained", "temperature", "top_k", "top_p", "seed")


def carried_models(views: Sequence[View], named: Sequence[str], runner: Runner) -> list[str]:
    """Of the `named` models, or else of the Views', those that a page can run."""
    used = [choose_model(view.model, view.text) for view in views if runner.may_open(view.model)]
    causes = {name: why_not_live(runner.loaded(name)) for name in dict.fromkeys([*named, *used])}
    for wanted in (named, used):
        if models := [name for name in dict.fromkeys(wanted) if not causes[name]]:
            if weight_bytes(models, runner) > _MOST_CARRIED:
                raise InputError("live_too_large", limit=round(_MOST_CARRIED * 4 / 3e6))
            return models
    if not causes:
        raise InputError("model_not_offered", model=views[0].model[:80])
    raise refusal(*next(iter(causes.items())))


def is_drawn_live(scene: Scene) -> bool:
    """Whether a page that carries the model can draw this picture by itself."""
    picture = described(picture_for(scene.view, scene.trace))
    return not _needs_python(scene.view) and picture in _pictures(scene.trace, is_live=True)


def _needs_python(view: View) -> bool:
    return any(getattr(view, name) is not None for name in _NEEDS_PYTHON)


def weight_bytes(models: Sequence[str], runner: Runner) -> int:
    """In float16, as our checkpoints are."""
    return sum(memory_needed(runner.loaded(name).model.config) // 2 for name in models)


def refusal(model: str, cause: str) -> InputError:
    return InputError(f"not_live_{cause}", model=model, limit=MOST_PARAMETERS // 1_000_000)


@dataclass
class Site:
    runner: Runner
    say: Strings
    lectures: Mapping[str, Lecture]  # by language
    models: Sequence[str] = ()  # that the page runs
    opening: View | None = None  # None: the first step
    _blocks: dict[str, bytes] = field(default_factory=dict)
    _fixed: dict[Request, tuple[View, Scene]] = field(default_factory=dict)

    def blocks(self) -> dict[str, bytes]:
        """Each is gzipped, and only opened when it is needed."""
        opening = self.opening and self._opening(self.opening)
        languages = {language: self._language(language) for language in self.lectures}
        site = {
            "language": self.say.language,
            "languages": languages,
            "opening": opening,
            "traces": [*self._traces()],
            "models": [self._model(name) for name in self.models],
            "rules": rules(),
            "fields": link_fields(),
            "longest": LONGEST_IN_A_LINK,
            "needs_python": _NEEDS_PYTHON,
            "tables": {"labels": label_tables(), "notes": note_tables()} if self.models else None,
        }
        return {"site": _zipped(site), **self._blocks}

    def _opening(self, view: View) -> dict[str, Any]:
        view = view.changed({"language": None})[0]
        scene = scene_of(view, self.runner, self.say)
        self._keep(view, scene)
        return view.model_dump()

    def _language(self, language: str) -> dict[str, object]:
        say, lecture = strings(language), self.lectures[language]
        steps = []
        for number, _ in lecture.numbered():
            with _naming_the_step(number, say):
                steps.append(self._step(lecture, number, say))
            if sum(map(len, self._blocks.values())) > _MOST_RECORDED * len(self.lectures):
                raise InputError("export_too_large", step=number, limit=50)
        return {
            "setting": setting(language),
            "title": lecture.title,
            "steps": steps,
            "examples": {
                name: example.model_dump(exclude_defaults=True)
                for name, example in examples_for(AUTO, None, language).items()
                if choose_model(example.model, example.text) in self.models
            },
            "presets": {
                name: preset
                for name, preset in presets(language).items()
                if choose_model(preset["model"], preset["text"]) in self.models
            },
        }

    def _step(self, lecture: Lecture, number: int, say: Strings) -> dict[str, object]:
        view = lecture.view_of(number, View())
        if not lecture.steps[number - 1].view:
            return self._step_without_picture(lecture, view, say)
        scene = self._scene(view, say)
        model: str | None = None
        trace, is_live = None, bool(self.models)
        if isinstance(scene, Scene):
            trace, model = scene.trace, scene.request.model
            is_live = model in self.models and not _needs_python(view)
            if not is_live:
                self._fix(scene, lecture.steps[number - 1].sentences)
        block = paper = self._record(f"step{number}{say.language}", scene)
        step = lecture.steps[number - 1]
        if (printed := step.on_paper(view)) != view:
            paper = self._record(f"paper{number}{say.language}", self._scene(printed, say))

        task = tasks().get(step.to_try, Task("", ""))
        by_looking = step.model_copy(update={"to_try": task.instead}) if task.needs else step
        if task.needs == "app" or (task.needs == "model" and not is_live):
            steps = [*lecture.steps]
            steps[number - 1] = by_looking
            lecture = lecture.model_copy(update={"steps": tuple(steps)})
        if isinstance(scene, Overflowed):
            trace = scene.with_norm.trace  # which has the same pictures
        picture, shown = picture_for(scene.view, trace), scene.view
        if picture.starts is None and not picture.other_names:
            shown = shown.changed(picture.opens)[0]  # this model may lack the one that was named
        own = {"view": shown.model_dump(), "model": model, "recording": block}
        on_paper = {"recording": paper, "task": words_of(by_looking, say)["try"]}
        return presented(view, lecture, say) | own | {"on_paper": on_paper}

    def _scene(self, view: View, say: Strings) -> BareScene:
        for name in (view.model, view.beside or view.model):
            if not self.runner.may_open(name):
                raise InputError("model_not_offered", model=name[:80])
        return replace(scene_for(view, self.runner, say), standalone=True)

    def _record(self, block: str, scene: BareScene) -> str:
        body = {"reworded": scene.say.reworded, "content": content_of(scene)}
        self._blocks[block] = _zipped(body)
        return block

    def _fix(self, scene: Scene, sentences: Sequence[Sentence]) -> None:
        """A step's ready-made sentences are stored too, so that they work without the model."""
        self._keep(scene.view, scene)
        for sentence in sentences:
            other = scene.after(sentence.changes(scene.view))
            self._keep(other.view, other)

    def _keep(self, view: View, scene: Scene) -> None:
        """Only a run that may be stored, since a lecture can name hundreds of long sentences."""
        kept = sum(bytes_of(each.trace) for _, each in self._fixed.values())
        if bytes_of(scene.trace) <= _LARGEST_TRACE and kept < _MOST_KEPT:
            self._fixed.setdefault(scene.request, (view, scene))

    def _step_without_picture(
        self, lecture: Lecture, view: View, say: Strings
    ) -> dict[str, object]:
        assert view.step
        image = lecture.image_of(step := lecture.steps[view.step - 1])
        block = f"step{view.step}{'' if image else say.language}"
        address = image.embedded() if image else ""
        self._blocks[block] = _zipped({"panels": in_place_of_a_picture(step, address, say)})
        own = {"view": view.model_dump(), "model": None, "recording": block}
        return presented(view, lecture, say) | own

    def _traces(self) -> Iterator[dict[str, object]]:
        """For the fixed sentences, while there is room."""
        for number, (view, scene) in enumerate(self._fixed.values()):
            if bytes_of(scene.trace) <= _MOST_RECORDED - sum(map(len, self._blocks.values())):
                badges = {"roles": roles(scene), "first_share": first_share(scene.trace)}
                packed = whole(replace(scene, standalone=True), self.lectures)
                self._blocks[f"trace{number}"] = _zipped(packed | badges)
                about = self._about(scene, is_live=False)
                yield about | {"block": f"trace{number}", "view": view.model_dump()}

    def _model(self, name: str) -> dict[str, object]:
        """Alignment takes several runs, so the page opens at the head that is usually best."""
        loaded = self.runner.loaded(name)
        views = [self.opening, *self.lectures[self.say.language].views]
        own = [view.text for view in views if view and view.model == name]
        texts = FIXED_SENTENCES.get(loaded.source_language) or own[:6] or ["a"]
        scene = scene_of(View(model=name, text=texts[0]), self.runner, self.say)
        usual = opening_head(self.runner.usual_alignment(name, "", tuple(texts)))
        return self._about(scene, is_live=True) | {
            "config": asdict(loaded.model.config),
            "source_language": loaded.source_language,
            "longest_trained": loaded.longest_trained,
            "size": asdict(loaded.size),
            "formulas": equations.for_the_browser(loaded.model.config),
            "best": usual | {"score": None},
        }

    def _about(self, scene: Scene, is_live: bool) -> dict[str, object]:
        """`About` in site.js."""
        trace = scene.trace
        reworded = {x: strings(x).about(trace.config).reworded for x in self.lectures}
        return {"name": trace.model, "reworded": reworded, "pictures": _pictures(trace, is_live)}


def _pictures(trace: Trace, is_live: bool) -> list[dict[str, object]]:
    """Those that the page can draw by itself. An experiment needs a model to run again."""
    experiments = [each.name for each in EXPERIMENTS if is_live and not each.run]
    return [
        described(each)
        for each in PICTURES
        if each.needs_model and each.applies(trace)
        if not each.in_python and not each.needs_python
        if each.page != "experiments" or each.name in experiments
    ]


@contextmanager
def _naming_the_step(number: int, say: Strings) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError("step_failed", step=number, reason=say.refusal(error)) from error


def _zipped(document: object) -> bytes:
    return gzip.compress(pack(document), compresslevel=6, mtime=0)
