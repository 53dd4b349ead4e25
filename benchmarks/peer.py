"""Headscope and BertViz on the same t5-small and the same sentences."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Page, Route, WebSocket

from benchmarks.harness import (
    T5,
    Figures,
    chromium,
    enter,
    fetch_t5,
    sentences,
    serving,
    timed,
    visit,
)
from benchmarks.inference import generate_and_trace, reference
from model.loading import load
from model.translator import Translator

_SCRIPTS = {
    "require": "requirejs/require.js",
    "d3": "d3/dist/d3.min.js",
    "jquery": "jquery/dist/jquery.min.js",
}
_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
_NEXT_LAYER = """async () => {
    const started = performance.now(), menu = document.querySelector("#layer");
    menu.selectedIndex += 1;
    menu.dispatchEvent(new Event("change", {bubbles: true}));
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - started;
}"""


def against_bertviz() -> Figures:
    fetch_t5()
    translator, model = load(T5), reference(T5)
    texts = {20: sentences(translator, 20, 5), 128: sentences(translator, 128, 3)}

    received: list[int] = []

    def count_bytes(socket: WebSocket) -> None:
        socket.on("framereceived", lambda frame: received.append(len(frame)))

    own, own_bytes = {}, []
    with serving("--model", T5) as server, chromium() as page:
        page.on("websocket", count_bytes)
        visit(page, f"{server.url}/?model={T5}&text=Hello&kind=encoder")
        own[20] = median(enter(page, text) for text in texts[20])
        laps = []
        for text in texts[128]:
            received.clear()
            laps.append(enter(page, text))
            own_bytes.append(sum(received))
        own[128] = median(laps)
        page.locator(".hs-tab-encoder").click()
        switches = [timed(page, lambda: page.keyboard.press("ArrowDown"), False) for _ in range(5)]

    generate_and_trace(model, translator, "Hello")  # warm, as our server was
    with chromium() as page, tempfile.TemporaryDirectory() as folder:
        page.route("**/cdnjs.cloudflare.com/**", _from_npm)
        file = Path(folder, "bertviz.html")
        for tokens, each in texts.items():
            shown = [_show(page, file, "model_view", model, translator, text) for text in each]
            other, size = (median(column) for column in zip(*shown, strict=True))
            yield f"Sentence to all heads, {tokens} tokens", _ratio(own[tokens], other, "ms")
        yield "Bytes for 128 tokens", _ratio(median(own_bytes) / 1e3, size / 1e3, "kB")
        _show(page, file, "head_view", model, translator, texts[128][-1])
        other = median(page.evaluate(_NEXT_LAYER) for _ in range(3))
        yield "Layer switch, 128 tokens", _ratio(median(switches), other, "ms")


def _show(
    page: Page, file: Path, view: str, model: Any, translator: Translator, text: str
) -> tuple[float, float]:
    """The milliseconds until BertViz has painted that view, and the bytes of its page."""
    import bertviz

    page.goto("about:blank")
    started = time.perf_counter()
    ids, traced = generate_and_trace(model, translator, text)
    read: Sequence[int] = [translator.model.config.start_id, *ids[:-1]]
    drawn = getattr(bertviz, view)(
        encoder_attention=traced.encoder_attentions,
        decoder_attention=traced.decoder_attentions,
        cross_attention=traced.cross_attentions,
        encoder_tokens=[token.piece for token in translator.read(text)],
        decoder_tokens=[token.piece for token in translator.written(read)],
        html_action="return",
    )
    file.write_text(drawn.data, encoding="utf-8")
    page.goto(file.as_uri(), wait_until="commit")
    page.wait_for_function("document.querySelector('#vis svg line') !== null")
    page.evaluate(_PAINTED)
    return (time.perf_counter() - started) * 1000, file.stat().st_size


def _from_npm(route: Route) -> None:
    name = route.request.url.rpartition("/")[2].partition(".")[0]
    route.fulfill(path=Path(__file__).with_name("node_modules") / _SCRIPTS[name])


def _ratio(own: float, other: float, unit: str) -> str:
    return f"{own:,.0f} {unit} against BertViz's {other:,.0f} {unit}: {other / own:.1f}x"
