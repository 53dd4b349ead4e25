"""A model's tokens, and what later models keep of the paper's. Figure 1 is in web/pictures."""

from dataclasses import asdict

from headscope.model.config import Side
from headscope.viz.figures.board import FEW_ROWS
from headscope.viz.figures.comparison import attention_figure
from headscope.viz.figures.meaning import embeddings_figure
from headscope.viz.figures.place import Place
from headscope.viz.pages.changes import since_the_paper
from headscope.viz.pages.controls import Drawing, sides
from headscope.viz.pages.scene import Scene
from headscope.viz.pages.two_models import offer
from headscope.viz.panels import Chart, Group, Map, Panel, Text


def changes(scene: Scene) -> Drawing:
    trace, say = scene.trace, scene.say
    caption = say("overview.caption_map", model=trace.model, config=trace.config)
    picture = _beside_the_map(scene, since_the_paper(trace.config, say))
    return Drawing(picture, caption, hint=say("overview.hint_map"))


def tokens(scene: Scene) -> Drawing:
    config, stack, say = scene.trace.config, scene.side, scene.say
    side: Side = "encoder" if stack is scene.trace.encoder else "decoder"
    nearest = scene.runner.neighbours(scene.request, side, stack.tokens[:FEW_ROWS])
    chart = Chart(embeddings_figure(stack, nearest, config, say), scene.model)
    return Drawing(chart, say("overview.caption_tokens", config=config), sides(scene))


def one_stack(kept: Side, scene: Scene) -> Drawing:
    scene = scene.after({"no_mask": False})  # the caption is about the mask
    place = Place(scene.trace, scene.say, kept, is_mean=True)
    title = scene.title(place)
    beside: list[Panel] = [Text("label", title), Chart(attention_figure(place), title)]
    left_out = ("decoder",) if kept == "encoder" else ("encoder", "cross_attention")
    caption = scene.say(f"overview.caption_{scene.view.overview}")
    return Drawing(_beside_the_map(scene, beside, left_out), caption, offer(kept, scene))


def _beside_the_map(scene: Scene, panels: list[Panel], dimmed: tuple[str, ...] = ()) -> Group:
    drawing = Map(asdict(scene.trace.config), scene.trace.kinds, dimmed)
    return Group("columns", [Group("column", [drawing]), Group("column", panels)])
