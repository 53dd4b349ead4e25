"""A notebook's cell, beside BertViz's on the same tensors."""

import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import torch
from playwright.sync_api import Page
from transformers import AutoModel, AutoTokenizer, logging

import headscope
from benchmarks import harness
from benchmarks.harness import BERT, GPT, Figures, sentences
from benchmarks.peer import from_npm, ratio

_NAMES = {BERT: "BERT", GPT: "GPT-2"}
_LAPS = {20: 7, 128: 3}
_LESS = r"\u003c"  # which cannot end a script
# BertViz counts on the notebook to have loaded this. `from_npm` answers for it.
_REQUIRE = '<script src="https://cdnjs.cloudflare.com/ajax/libs/require.js"></script>'
# At 128 tokens its model view takes minutes and over 10 GB, so `one-stack-bertviz` draws it once.
_THEIR_VIEWS = {20: ("head_view", "model_view"), 128: ("head_view",)}
# As a notebook does: into a page that is already open, with its scripts run.
_OUTPUT = """() => new Promise((done, fail) => {
    onerror = fail;
    const started = performance.now();
    document.body.append(document.createRange().createContextualFragment(window.output));
    const ours = () => frames[0]?.document.querySelector(".hm");
    const look = () => ours() || document.querySelector("#vis svg line")
        ? setTimeout(() => done(performance.now() - started))
        : requestAnimationFrame(look);
    requestAnimationFrame(look);
})"""


def against_bertviz() -> Figures:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    with harness.chromium() as page, tempfile.TemporaryDirectory() as folder:
        page.route("**/cdnjs.cloudflare.com/**", from_npm)
        for name, short in _NAMES.items():
            loaded, tokenizer = headscope.load(name, True), AutoTokenizer.from_pretrained(name)
            model = AutoModel.from_pretrained(name, attn_implementation="eager")
            for tokens, count in _LAPS.items():
                laps, views = [], _THEIR_VIEWS[tokens]
                for text in ["Hello", *sentences(loaded, tokens, count)]:  # the first warms both
                    inputs = tokenizer(text, return_tensors="pt")
                    with torch.inference_mode():
                        given = model(**inputs, output_attentions=True).attentions, inputs.tokens()
                    laps.append(_each_cell(page, Path(folder, "cell.html"), views, *given))
                (own, size), *theirs = (
                    [*map(median, zip(*each, strict=True))] for each in zip(*laps[1:], strict=True)
                )
                for view, (other, _) in zip(views, theirs, strict=True):
                    yield (
                        f"{short}, {tokens} tokens: cell to paint, {view}",
                        ratio(own, other, "ms"),
                    )
                smaller = min(each for _, each in theirs)
                yield f"{short}, {tokens} tokens: saved", ratio(size / 1e3, smaller / 1e3, "kB")


def _each_cell(
    page: Page, file: Path, views: tuple[str, ...], *given: Any
) -> list[tuple[float, float]]:
    import bertviz

    def timed(cell: Callable[[], str]) -> tuple[float, float]:
        """The milliseconds in Python and then in the page, and the output's bytes in a notebook."""
        started = time.perf_counter()
        output = cell()
        in_python = (time.perf_counter() - started) * 1000
        saved = json.dumps(output)
        file.write_text(f"<body>{_REQUIRE}<script>output = {saved.replace('<', _LESS)}</script>")
        page.goto(file.as_uri())
        time.sleep(0.5)
        return in_python + page.evaluate(_OUTPUT), len(saved)

    def theirs(view: str) -> Any:
        return getattr(bertviz, view)(*given, html_action="return").data

    own = timed(lambda: headscope.from_attention(*given)._repr_html_())
    return [own, *(timed(partial(theirs, view)) for view in views)]
