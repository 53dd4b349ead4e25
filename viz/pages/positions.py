"""The pictures of positional encoding."""

from dataclasses import replace

from headscope.model.config import BASE, Side
from headscope.viz.figures import positions as figures
from headscope.viz.figures.relative_bias import bias_figure
from headscope.viz.figures.rotary import rotary_figure, shown_pairs
from headscope.viz.figures.writing import number
from headscope.viz.pages import equations
from headscope.viz.pages.controls import Drawing, head_menu, layer_menu, sides, token_menu
from headscope.viz.pages.scene import Scene
from headscope.viz.panels import Button, Chart, Menu


def learned(scene: Scene) -> Drawing:
    from headscope.model.sandbox import position_table  # it needs torch

    table = figures.first_positions(scene.trace.position_table, scene.side)
    sinusoids = position_table(len(table), table.shape[1], round(BASE))
    figure = figures.learned_figure(table, sinusoids, scene.side, scene.say)
    length, width = scene.trace.position_table.shape
    name = "learned_table" if _is_on(scene) else "caption_off"
    caption = scene.say(f"positions.{name}", model=scene.trace.model, length=length, width=width)
    return Drawing(Chart(figure, scene.model), caption)


def rotary(scene: Scene) -> Drawing:
    is_on = _is_on(scene)
    scene = scene.after({"no_decoder_positions": False})
    place, say = scene.place, scene.say
    if scene.view.key is None and place.query:  # the first token's weight says nothing of distance
        row = place.record.weights[place.head, place.query, 1 : place.query]
        place = replace(place, key=int(row.argmax()) + 1 if len(row) else 0)
    pairs = place.record.keys.shape[-1] // 2
    pair, base = min(scene.view.pair, pairs - 1), scene.trace.config.design.rotary_base
    options = [Button(say("positions.pair", pair=n), {"pair": n}, n == pair) for n in range(pairs)]
    queries = token_menu(place, "query", say("explorer.focus_query"), place.columns)
    keys = token_menu(place, "key", say("explorer.focus_key"), place.columns)
    here, moved, apart = (number(float(q @ k)) for _, q, k in shown_pairs(place, pair))
    caption = say("positions.caption_rotary", here=here, moved=moved, apart=apart)
    q, k = equations.tinted("q", "query"), equations.tinted("k", "key")
    return Drawing(
        Chart(rotary_figure(place, pair), f"{scene.title(place, one_head=True)} · i = {pair}"),
        caption if is_on else f"{caption} {say('positions.drawn_on')}",
        [layer_menu(place), head_menu(place), queries, keys, Menu("i", options)],
        [
            rf"R(m\theta_i)\,{q} \cdot R(n\theta_i)\,{k} = R((m - n)\theta_i)\,{q} \cdot {k}",
            rf"\theta_i = 1 / {base:.0f}^{{2i/{2 * pairs}}}",
        ],
    )


def relative_bias(scene: Scene) -> Drawing:
    kind = "encoder" if scene.side is scene.trace.encoder else "decoder"
    place, buckets = scene.after({"kind": kind}).place, scene.trace.config.design.position_buckets
    caption = scene.say("positions.caption_bias", model=scene.trace.model, buckets=buckets)
    scaled = r" / \sqrt{d_k}" if place.record.scaled else ""
    added = r" + b_{\mathrm{head}}(j - i)" * _is_on(scene)
    return Drawing(
        Chart(bias_figure(place), scene.title(place, one_head=True)),
        caption if _is_on(scene) else scene.say("positions.caption_off"),
        [*sides(scene), head_menu(place)],
        [rf"\mathrm{{score}}_{{ij}} = q_i \cdot k_j{scaled}{added}"],
    )


def _is_on(scene: Scene) -> bool:
    side: Side = "encoder" if scene.side is scene.trace.encoder else "decoder"
    return scene.trace.interventions.keeps_positions(side)
