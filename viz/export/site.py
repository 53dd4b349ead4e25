"""What an exported page knows: `Site` in web/hosts/export/site.js, its recordings and its Runs."""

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
from headscope.viz.figures import palette
from headscope.viz.figures.explorer import map_drawing
from headscope.viz.lecture import Lecture
from headscope.viz.lessons import other_tasks
from headscope.viz.pages import equations
from headscope.viz.pages.compose import about_model, compose
from headscope.viz.pages.lecture import around_step, gives_away, in_place_of_a_picture
from headscope.viz.pages.packed import bytes_of, whole_run
from headscope.viz.pages.pictures import PICTURES, picture_for
from headscope.viz.pages.runner import Request, Runner
from headscope.viz.pages.scene import Scene, scene_of
from headscope.viz.text import Strings, strings
from headscope.viz.text.examples import examples_for
from headscope.viz.view import (
    INTERVENTIONS,
    LONGEST_IN_A_LINK,
    PICTURE_FIELDS,
    View,
    link_fields,
    rules,
)
from headscope.viz.web.packing import pack, setting

_MOST_RECORDED = 37_500_000  # bytes, which are 50 MB in base64
_MOST_CARRIED = 50_000_000  # of weights
_LARGEST_RUN = 4_000_000
_LIVE_EXPERIMENTS = ("heads", "positions", "mask")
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
            "runs": [*self._runs()],
            "models": [self._model(name) for name in self.models],
            "rules": rules(),
            "palette": palette.EVERY,
            "fields": link_fields(),
            "longest": LONGEST_IN_A_LINK,
            "interventions": INTERVENTIONS,
            "needs_python": _NEEDS_PYTHON,
            "picture_fields": PICTURE_FIELDS,
            "tables": {"labels": label_tables(), "notes": note_tables()} if self.models else None,
            "examples": {n: x.model_dump() for n, x in examples_for(AUTO, None).items()},
        }
        return {"site": _zipped(site), **self._blocks}

    def _opening(self, view: View) -> dict[str, Any]:
        view = view.changed(dict.fromkeys(_NEEDS_PYTHON) | {"language": None})[0]
        scene = scene_of(view, self.runner, self.say)
        self._fixed[scene.request] = view, scene
        return view.model_dump()

    def _language(self, language: str) -> dict[str, object]:
        say, lecture = strings(language), self.lectures[language]
        steps = []
        for number, _ in lecture.numbered():
            with _naming_the_step(number, say):
                steps.append(self._step(lecture, number, say))
            if sum(map(len, self._blocks.values())) > _MOST_RECORDED * len(self.lectures):
                raise InputError("export_too_large", step=number, limit=50)
        return {"setting": setting(say), "table": say.table, "steps": steps}

    def _step(self, lecture: Lecture, number: int, say: Strings) -> dict[str, object]:
        view = lecture.view_of(number, View())
        if not lecture.steps[number - 1].view:
            return self._step_without_picture(lecture, view, say)
        for model in (view.model, view.beside or view.model):
            if not self.runner.may_open(model):
                raise InputError("model_not_offered", model=model[:80])
        scene = replace(scene_of(view, self.runner, say), standalone=True)
        is_live = scene.request.model in self.models
        is_live &= all(getattr(view, name) is None for name in _NEEDS_PYTHON)
        picture = picture_for(scene.view, scene.trace)
        model = scene.request.model
        if view.page == "learning":  # it needs no Run, and misses no model
            model = next(iter(self.models), model)
        elif not is_live:
            self._fixed.setdefault(scene.request, (scene.view, scene))
        block = f"step{number}{say.language}"
        self._blocks[block] = _zipped(compose(scene, gives_away(view, lecture)))
        # On screen, a live page has its own form of these, which a click must not rearrange.
        is_own = is_live and view.page == "experiments" and picture.name in _LIVE_EXPERIMENTS
        blocks = {"screen": None if is_own else block, "printed": block}
        step = lecture.steps[number - 1]
        needs, instead = other_tasks().get(step.to_try, ("", ""))
        if needs == "app" or (needs and not is_live):
            steps = [*lecture.steps]
            steps[number - 1] = step.model_copy(update={"to_try": instead})
            lecture = lecture.model_copy(update={"steps": tuple(steps)})
        [slide], [presenter] = around_step(view, lecture, say)
        words = {"slide": slide, "presenter": presenter, "hides": gives_away(view, lecture)}
        shown = scene.view.changed(picture.opens if picture.starts is None else {})[0]
        return words | blocks | {"view": shown.model_dump(), "model": model}

    def _step_without_picture(
        self, lecture: Lecture, view: View, say: Strings
    ) -> dict[str, object]:
        assert view.step
        image = lecture.image_of(step := lecture.steps[view.step - 1])
        block = f"step{view.step}{'' if image else say.language}"
        address = image.embedded() if image else ""
        self._blocks[block] = _zipped(in_place_of_a_picture(step, address, say))
        [slide], [presenter] = around_step(view, lecture, say)
        words = {"slide": slide, "presenter": presenter, "hides": False}
        return words | {"view": view.model_dump(), "model": None, "screen": block, "printed": block}

    def _runs(self) -> Iterator[dict[str, object]]:
        """For the fixed sentences, while there is room."""
        for number, (view, scene) in enumerate(self._fixed.values()):
            size = bytes_of(scene.trace)
            if size <= min(_LARGEST_RUN, _MOST_RECORDED - sum(map(len, self._blocks.values()))):
                self._blocks[f"run{number}"] = _zipped(whole_run(scene, self.lectures))
                about = self._about(scene, is_live=False)
                yield about | {"block": f"run{number}", "view": view.model_dump()}

    def _model(self, name: str) -> dict[str, object]:
        """Alignment takes several runs, so the page opens at the head that is usually best."""
        loaded = self.runner.loaded(name)
        views = [self.opening, *self.lectures[self.say.language].views]
        own = [view.text for view in views if view and view.model == name]
        texts = FIXED_SENTENCES.get(loaded.source_language) or own[:6] or ["a"]
        scene = scene_of(View(model=name, text=texts[0]), self.runner, self.say)
        usual = replace(scene, usual_alignment=self.runner.usual_alignment(name, "", (*texts,)))
        return self._about(scene, is_live=True) | {
            "config": asdict(loaded.model.config),
            "source_language": loaded.source_language,
            "longest_trained": loaded.longest_trained,
            "formulas": equations.for_the_browser(loaded.model.config),
            "best": usual.best_heads(["cross"])["cross"],
        }

    def _about(self, scene: Scene, is_live: bool) -> dict[str, object]:
        """`About` in site.js."""
        trace, wording = scene.trace, {}
        for language in self.lectures:
            say = strings(language).about(trace.config)
            own = {n: x for n, x in say.table.items() if x is not strings(language).table[n]}
            about = about_model(trace, say)
            wording[language] = {"about": about, "map": map_drawing(trace, say), "table": own}
        return {"name": trace.model, "wording": wording, "pictures": _pictures(trace, is_live)}


def _pictures(trace: Trace, is_live: bool) -> list[dict[str, object]]:
    """Those that the page can draw by itself."""
    return [
        {
            "page": each.page,
            "name": each.name,
            "opens": each.opens,
            "has_sentence": each.has_sentence,
        }
        for each in PICTURES
        if each.applies(trace)
        if not each.in_python
        or each.page == "attention"
        or (is_live and each.page == "experiments" and each.name in _LIVE_EXPERIMENTS)
    ]


@contextmanager
def _naming_the_step(number: int, say: Strings) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError("step_failed", step=number, reason=say.refusal(error)) from error


def _zipped(document: object) -> bytes:
    return gzip.compress(pack(document), compresslevel=6, mtime=0)
