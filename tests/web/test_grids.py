"""The explorer's grids, which the browser builds, against model/analysis."""

import numpy as np
import pytest

from headscope.model.analysis.flow import norm_weighted, rollout
from headscope.model.analysis.words import merge_weights, word_spans
from headscope.viz.pages.packed import whole


@pytest.mark.parametrize("is_stored", [False, True], ids=["app", "export"])
@pytest.mark.parametrize("measure", ["weights", "norm", "rollout"])
@pytest.mark.parametrize(
    ("model", "fields"),
    [
        ("ko_en", {"text": "철수는 오늘, 피자를 먹었다.", "off": ["cross.1.2"]}),
        ("ko_en", {"text": "비", "target": "Cheolsu's umbrella", "no_mask": True}),
        ("tiny", {"text": "The dogs sleep.", "target": "Ja.", "no_residual": True}),
        ("tiny_t5", {"text": "The dogs sleep."}),
        ("tiny_gpt", {"text": "dogs bit cats"}),
        ("tiny_bert", {"text": "He ate [MASK]", "target": "Why, a cat?"}),
    ],
)
def test_each_measure_by_tokens_and_by_words(request, show, model, fields, measure, is_stored):
    shown = show(model=request.getfixturevalue(model).name, measure=measure, plain=True, **fields)
    trace = shown.trace
    if is_stored:
        shown.sent["content"]["trace"] = whole(shown.scene, ["en"])
    for kind in trace.kinds:
        expected = norm_weighted(trace, kind) if measure == "norm" else trace.weights(kind)
        if measure == "rollout" and kind == trace.kinds[0]:
            expected = rollout(trace)[:, None]
        record = trace.attention(kind)[0]
        rows = word_spans(trace.predicted_tokens if kind == "cross" else record.query_tokens)
        columns = word_spans(record.key_tokens)
        for words, weights in ((False, expected), (True, merge_weights(expected, rows, columns))):
            grid = shown.grid(kind, words)
            found = np.array(grid["weights"])[:, : weights.shape[1]]
            np.testing.assert_allclose(found, weights, atol=1e-4)
            assert (len(grid["queries"]), len(grid["keys"])) == weights.shape[2:]
        mask = np.zeros(expected.shape[2:], bool) if record.mask is None else record.mask
        visible = ~mask[np.ix_([row[-1] for row in rows], [each.start for each in columns])]
        assert grid["visibleKeys"] == visible.sum(1).tolist()
