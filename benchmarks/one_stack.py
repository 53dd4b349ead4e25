"""GPT-2 and BERT: by themselves in one server, and each beside BertViz."""

import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import torch
from playwright.sync_api import Page
from transformers import AutoModel, logging

from benchmarks import harness
from benchmarks.harness import BERT, GPT, Figures, enter, sentences, timed
from benchmarks.peer import Peer
from headscope.model.loading import load
from headscope.model.text_model import TextModel, ids_of

_NAMES = {BERT: "BERT", GPT: "GPT-2"}
# Until the frame in which the explorer is no longer waiting for a layer.
_NEXT_LAYER = """() => new Promise(done => {
    const started = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowDown", bubbles: true}));
    const look = () => document.querySelector(".hs-awaiting")
        ? requestAnimationFrame(look)
        : setTimeout(() => done(performance.now() - started));
    requestAnimationFrame(look);
})"""


def using() -> Figures:
    """With the app's defaults, so GPT-2 also writes eight tokens."""
    for model in _NAMES:
        harness.fetch(model)
    with harness.serving() as server, harness.chromium() as page:
        received, memory = harness.counting_bytes(page), []
        for model, name in _NAMES.items():
            loaded = load(model)
            harness.visit(page, f"{server.url}/?model={model}&text=Hello")
            for tokens, count in ((20, 7), (128, 3), (256, 3)):
                laps, sizes = [], []
                for text in sentences(loaded, tokens, count):
                    received.clear()
                    laps.append(enter(page, text))
                    sizes.append(sum(received))
                    memory.append(server.megabytes)
                first = f"{median(laps):,.0f} ms, {median(sizes) / 1e3:,.0f} kB"
                yield f"{name}, {tokens} tokens: Enter to all heads", first
                yield f"{name}, {tokens} tokens: another head; another layer", _switching(page)
        yield "Server memory with both open", f"{memory[-1]:,.0f} MB (highest {max(memory):,.0f})"


def against_bertviz() -> Figures:
    """With `tokens=1`, GPT-2 reads just the text, as it does for BertViz."""
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    for model, name in _NAMES.items():
        harness.fetch(model)
        loaded, reference = (
            load(model),
            AutoModel.from_pretrained(model, attn_implementation="eager"),
        )
        with (
            harness.serving() as server,
            harness.chromium() as ours,
            tempfile.TemporaryDirectory() as folder,
        ):
            received = harness.counting_bytes(ours)
            harness.visit(ours, f"{server.url}/?model={model}&text=Hello&tokens=1")
            theirs = Peer(ours, Path(folder), partial(_read, reference, loaded))
            # BertViz takes minutes over a long one.
            texts = {20: sentences(loaded, 20, 7), 128: sentences(loaded, 128, 1)}
            for measure, result in theirs.in_turn(texts, received):
                yield f"{name}: {measure}", result


def _switching(page: Page) -> str:
    page.locator(".hs-explorer").focus()
    heads = [timed(page, partial(page.keyboard.press, "ArrowRight"), False) for _ in range(7)]
    layers = []
    for _ in range(7):
        time.sleep(0.5)
        layers.append(page.evaluate(_NEXT_LAYER))
    return f"{median(heads):.0f} ms; {median(layers):.0f} ms"


@torch.inference_mode()
def _read(reference: Any, loaded: TextModel, text: str) -> dict[str, Any]:
    tokens = loaded.read(text)
    attention = reference(ids_of(tokens), output_attentions=True).attentions
    return {"attention": attention, "tokens": [token.piece for token in tokens]}
