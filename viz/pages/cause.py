"""Which word mattered: `Cause` in web/pictures/cause.js."""

from dataclasses import asdict

import numpy as np

from headscope.model.analysis.input_words import input_words, words_to_hide
from headscope.model.analysis.words import Spans, token_spans, word_spans
from headscope.model.trace import Trace
from headscope.viz.pages.packed import Packed, with_arrays
from headscope.viz.pages.scene import Scene
from headscope.viz.text.examples import presets
from headscope.viz.text.labels import Label, labels, rival_labels


def each_hidden(scene: Scene) -> Packed:
    """For every word of the answer, so that the browser can go from one to another by itself."""
    kind = scene.trace.kinds[-1]  # the attention through which the answer sees the input
    scene = scene.after({"kind": kind})
    trace, say = scene.trace, scene.say
    words, hidden = input_words(trace), words_to_hide(trace)
    logs = scene.runner.without_each_word(scene.request, trace, scene.progress)
    usual = np.array([prediction.log_probability for prediction in trace.answer])
    rows = range(trace.prompt_length - 1, len(trace.predictions)) if trace.decoder else trace.blanks

    outputs = []
    for span, label in zip(*_answer_words(scene), strict=True):
        # A word's probability is the product of its tokens'.
        without = dict(zip(hidden, np.exp(logs[:, span].sum(1)), strict=True))
        outputs.append(
            {
                "label": asdict(label),
                "rows": [rows[at] for at in span],
                "probability": np.exp(usual[span].sum()),
                "without": [without.get(word) for word in words],
            }
        )
    inputs = []
    for word, label in zip(words, labels(trace.typed, say, words), strict=True):
        name = Label(say("token.template")) if trace.typed[word.start].in_template else label
        inputs.append({"label": asdict(name), "span": [word.start, word.stop]})
    preset = None if scene.standalone or not _translates(trace) else presets(say.language)["cause"]
    packed = with_arrays(scene, {kind: ("weights",)}) | {"best": scene.opening_heads([kind])}
    cause = {"kind": kind, "inputs": inputs, "outputs": outputs, "preset": preset}
    return {"trace": packed, "cause": cause}


def _answer_words(scene: Scene) -> tuple[Spans, list[Label]]:
    """Each blank's filler stands alone."""
    trace, answer = scene.trace, scene.trace.answer_tokens
    if not trace.decoder:
        return token_spans(answer), [rival_labels((), [x], scene.say)[0] for x in answer]
    before, spans = trace.decoder.tokens[: trace.prompt_length], word_spans(answer)
    after_those = [range(len(before) + span.start, len(before) + span.stop) for span in spans]
    return spans, labels(before + answer, scene.say, after_those)


def _translates(trace: Trace) -> bool:
    return trace.config.purpose == "translate"
