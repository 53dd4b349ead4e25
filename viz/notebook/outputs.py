"""`show`, `figure` and `table`. They count layers and heads from 1, as the pictures do."""

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from plotly.graph_objects import Figure

from headscope.model.config import Kind
from headscope.model.errors import InputError
from headscope.model.notes import Note
from headscope.model.trace import Trace
from headscope.viz.figures import palette
from headscope.viz.figures.comparison import attention_figure
from headscope.viz.figures.place import Place
from headscope.viz.figures.writing import escape, token_axis
from headscope.viz.notebook import image
from headscope.viz.notebook.page import Page, image_page_of, page_of
from headscope.viz.notebook.remarks import remarks_on
from headscope.viz.notebook.scenes import scene_for
from headscope.viz.pages.content import content_of
from headscope.viz.pages.pictures import picture_for
from headscope.viz.pages.scene import Scene
from headscope.viz.text import Strings
from headscope.viz.text.labels import Label
from headscope.viz.view import Language

if TYPE_CHECKING:
    from pandas import DataFrame

Head = int | Literal["mean", "best"]
_MOST_WEIGHTS = 40_000_000  # about 50 MB of a notebook
_TALL, _LOW, _FEW_WEIGHTS = 540, 380, 64  # the taller fits JupyterLab on a screen of 768 pixels


def show(trace: Trace, **parameters: Any) -> Page:
    """The explorer, or whichever picture a link with these parameters would open.

    For example `kind="encoder", layer=2, head=3`, `part="cell"`, `page="heads"`, `language="ko"`.
    """
    scene = scene_for(trace, parameters)
    trace, say, picture = scene.trace, scene.say, picture_for(scene.view, scene.trace)
    is_over_image = trace.patches is not None and parameters.keys() <= image.PARAMETERS
    if is_over_image and scene.view.kind == "encoder":
        _check_size(_count(trace, "encoder"))
        body, title = image.body_of(scene), say.table["image"]["title"]
        return image_page_of(body, remarks_on(trace, say), title, _TALL, say)
    if picture.page == "attention":
        if not trace.call:
            trace = _within_limit(trace, scene.view.kind)
            scene = replace(scene, trace=trace)
        _check_size(_count(trace, *trace.kinds))
    content = content_of(scene)
    content["tabs"] = []
    if "drawing" in content:
        content["drawing"]["hint"] = ""  # an output is static
    if picture.page == "heads":  # its menus ask a question that only Python could answer
        content["drawing"]["controls"] = []
    styles = []
    records = [record for kind in trace.kinds for record in trace.attention(kind)]
    is_one_matrix = not trace.call and len(records) == len(records[0].weights) == 1
    if not trace.call:
        _of_weights_alone(content["trace"], say)
    if not trace.has_vectors:
        styles.append("hs-weights-alone")
    if is_one_matrix:
        styles.append("hs-one-matrix")
    title = " · ".join(filter(None, [scene.model, picture.title(say)]))
    height = _LOW if is_one_matrix and records[0].weights.size <= _FEW_WEIGHTS else _TALL
    return page_of(content, remarks_on(trace, say), title, " ".join(styles), height, say)


def figure(
    trace: Trace,
    kind: Kind | None = None,
    layer: int | None = None,
    head: Head = "best",
    language: Language = "en",
) -> Figure:
    """One head as a Plotly heatmap. By default, the one that `show` opens at."""
    scene = _scene(trace, kind, layer, head, language)
    place = scene.place
    made = Figure(attention_figure(place, most_values=13).to_dict())
    cells = made.data[0]
    cells.update(colorscale=palette.WEIGHTS["light"], texttemplate=cells.text and "%{text}")
    for axis, names in ((made.layout.xaxis, place.columns), (made.layout.yaxis, place.rows)):
        ticks = token_axis(_told_apart(names))
        axis.update(ticktext=ticks["ticktext"], labelalias=ticks["labelalias"], dtick=None)
    title = escape(scene.title(place).removeprefix(" · "))
    size = {"width": _pixels(place.columns) + 260, "height": _pixels(place.rows) + 180}
    look = {"template": "simple_white", "margin": {"t": 48}}
    return made.update_layout(title={"text": title, "font": {"size": 14}}, **size, **look)


def table(
    trace: Trace,
    kind: Kind | None = None,
    layer: int | None = None,
    head: Head = "best",
    language: Language = "en",
) -> "DataFrame":
    """One head's weights: queries down and keys across, each label with its position."""
    import pandas as pd  # slow to import

    place: Place = _scene(trace, kind, layer, head, language).place
    rows, columns = (
        pd.Index([f"[{at}] {each.text}" for at, each in enumerate(names)], name=name)
        for name, names in (("query", place.rows), ("key", place.columns))
    )
    return pd.DataFrame(place.weights, index=rows, columns=columns, copy=True)


def _count(trace: Trace, *kinds: Kind) -> int:
    return sum(record.weights.size for kind in kinds for record in trace.attention(kind))


def _check_size(count: int) -> None:
    if count > _MOST_WEIGHTS:
        raise InputError(
            f"{count:,} weights are too many for one output, and the limit is {_MOST_WEIGHTS:,}; "
            "use a shorter text or fewer layers, or draw one head with headscope.figure"
        )


def _within_limit(trace: Trace, opened: Kind) -> Trace:
    """Less the largest kinds that are not open, such as the encoder's over 30 seconds of sound."""
    kept, notes = [*trace.kinds], [*trace.notes]
    for kind in sorted({*kept} - {opened}, key=lambda kind: -_count(trace, kind)):
        if _count(trace, *kept) > _MOST_WEIGHTS:
            kept.remove(kind)
            notes.append(Note("too_large", {"kind": kind}))
    if len(kept) == len(trace.kinds):
        return trace
    target = trace.decoder.tokens if trace.decoder else ()
    smaller = Trace.from_weights({kind: trace.weights(kind) for kind in kept}, trace.source, target)
    return replace(smaller, notes=tuple(notes))


def _scene(trace: Trace, kind: Kind | None, layer: int | None, head: Head, language: str) -> Scene:
    chosen = {"kind": kind} if kind else {}
    return scene_for(trace, {**chosen, "layer": layer, "head": head, "language": language})


def _told_apart(names: list[Label]) -> list[Label]:
    counts = Counter(each.text for each in names)
    return [
        replace(each, text=f"[{at}] {each.text}") if counts[each.text] > 1 else each
        for at, each in enumerate(names)
    ]


def _pixels(names: list[Label]) -> int:
    return max(300, min(48 * len(names), max(620, 14 * len(names))))


def _of_weights_alone(packed: dict[str, Any], say: Strings) -> None:
    """No sentence was typed and no alignment was measured."""
    packed["typed"] = packed["translation"] = None
    packed["wording"][say.language]["model"] = say("notebook.attention")
    for best in packed["best"].values():
        best["score"] = None
