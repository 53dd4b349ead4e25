"""Translating and tracing, against transformers doing the same."""

import time
from statistics import median
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, logging

from benchmarks.harness import T5, Figures, fetch, sentences
from headscope.model.bundled import CHECKPOINTS
from headscope.model.decoding import length_cap
from headscope.model.loading import load
from headscope.model.text_model import TextModel, ids_of


def reference(name: str) -> Any:
    logging.disable_progress_bar()
    return AutoModelForSeq2SeqLM.from_pretrained(name, attn_implementation="eager", dtype="float32")


@torch.inference_mode()
def generate_and_trace(model: Any, translator: TextModel, text: str) -> tuple[list[int], Any]:
    source = ids_of(translator.read(text))
    cap = length_cap(translator.model, source.size(1))
    ids = model.generate(source, num_beams=1, max_new_tokens=cap, max_length=None)
    traced = model(input_ids=source, decoder_input_ids=ids[:, :-1], output_attentions=True)
    return ids[0, 1:].tolist(), traced


def against_transformers() -> Figures:
    fetch(T5)
    for name, stored in (("en-de", str(CHECKPOINTS / "en-de")), (T5, T5)):
        translator, theirs = load(name), reference(stored)
        laps, same = [], True
        for text in sentences(translator, 20, 12):
            start = time.perf_counter()
            trace = translator.run(text)
            middle = time.perf_counter()
            ids, _ = generate_and_trace(theirs, translator, text)
            laps.append((middle - start, time.perf_counter() - middle))
            same &= ids == [token.id for token in trace.predicted_tokens]
        own, other = (median(each) * 1000 for each in zip(*laps[1:], strict=True))
        output = "same output" if same else "OUTPUT DIFFERS"
        yield (
            f"Translate and trace, {name}, 20 tokens",
            f"{own:.0f} ms against {other:.0f} ms: {other / own:.1f}x, {output}",
        )
