"""The pictures that run the model again, or do other work of their own on the server."""

import time
from statistics import median

from benchmarks import harness
from benchmarks.harness import GPT, Figures, enter, sentences
from headscope.model.loading import load

# Add a picture's link here.
LINKS = {
    "The whole model": "page=overview&overview=flow",
    "Size and cost": "page=overview&overview=size",
    "Feed-forward units": "page=inside&part=units",
    "Feed-forward units in the decoder": "page=inside&part=units&kind=decoder",
    "Without residual sums": "page=experiments&experiment=parts&no_residual=1",
    "Without normalisation": "page=experiments&experiment=parts&no_norm=1",
    "Without feed-forward": "page=experiments&experiment=parts&no_feed_forward=1",
    "Which word mattered": "page=decoding&decoding=cause",
}
_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_MODELS = {
    "en-de": ("en-de", LINKS),
    GPT: ("GPT-2", LINKS),
    _CHAT_MODEL: (
        "SmolLM2",
        {"Chat, 8 tokens written": "chat=1&tokens=8&page=decoding&decoding=chat"},
    ),
}
_TOKENS, _SENTENCES = 20, 5


def on_new_sentences() -> Figures:
    """Opening the link comes first, and also runs any example sentences that the picture needs."""
    harness.fetch(GPT)
    harness.fetch(_CHAT_MODEL)
    with harness.serving() as server, harness.chromium() as page:
        for model, (model_name, links) in _MODELS.items():
            loaded = load(model)
            harness.visit(page, f"{server.url}/?model={model}&text=Hello")
            for seed, (name, link) in enumerate(links.items()):
                started = time.perf_counter()
                page.goto(f"{server.url}/?model={model}&text=Hello&{link}")
                page.wait_for_selector(".hs-surface > *, .hs-plot .main-svg", state="attached")
                opening = time.perf_counter() - started
                laps = [enter(page, x) for x in sentences(loaded, _TOKENS, _SENTENCES, seed)]
                measure = f"{name}, {model_name}: Enter at {_TOKENS} tokens; first opening"
                yield measure, f"{median(laps):,.0f} ms; {opening:.1f} s"
