import re

import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from headscope.model.text_model import ids_of
from tests.tiny import TEXT

SIZE = {"page": "overview", "overview": "size", "text": TEXT}


@pytest.fixture(params=["tiny", "tiny_llama", "tiny_bert"])
def loaded(request):
    return request.getfixturevalue(request.param)


def test_each_parts_area_is_its_share_of_the_parameters(show, loaded):
    shown = show(**SIZE, model=loaded.name)

    def area(name):
        return sum(x.attributes["width"] * x.attributes["height"] for x in shown.marks(name))

    counts = loaded.size.parameters
    expected = {x: sum(layer[x] for layer in counts.layers) for x in ("attention", "feed_forward")}
    for part, count in (expected | {"embeddings": counts.embeddings, "rest": counts.rest}).items():
        assert area(f"block {part}") / area("block") == pytest.approx(count / counts.total)


def test_the_marked_work_is_what_torch_counts_for_this_text(show, loaded):
    shown, model = show(**SIZE, model=loaded.name), loaded.model
    trace, memory = shown.trace, None
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        if trace.encoder:
            memory = model.encode(ids_of(trace.source)).output
        if trace.decoder:
            model.decode(ids_of(trace.decoder.tokens), memory)
    [mark] = [each for each in shown.marks("own work") if each.tag == "circle"]
    # Products of two computed tensors are attention's; all others are with the model's matrices.
    products = counter.get_flop_counts()["Global"][torch.ops.aten.bmm]
    assert mark.facts["amount"] == pytest.approx(products / 2)
    total = counter.get_total_flops() / 2
    said, unit = re.search(r"do ([\d,.]+) (\w+)", shown.texts("caption")[0]).groups()
    scale = {"thousand": 1e3, "million": 1e6}.get(unit, 1)
    assert float(said.replace(",", "")) * scale == pytest.approx(total, rel=0.005)

    [curve] = shown.marks("curve attention")
    (left, _), (right, _) = curve.points[[0, -1]]
    length = sum(len(stack.tokens) for stack in (trace.encoder, trace.decoder) if stack)
    across = left + (right - left) * length / curve.facts["longest"]
    np.testing.assert_allclose(
        mark.points[0], [across, np.interp(across, *curve.points.T)], atol=0.2
    )


def test_only_attention_bends_and_only_a_decoder_has_a_cache(show, loaded):
    shown = show(**SIZE, model=loaded.name)
    curves = {mark.key.split()[1]: mark for mark in shown.marks("curve")}
    assert ("cache" in curves) == bool(loaded.model.config.decoder)
    heights = {name: mark.points[0, 1] - mark.points[:, 1] for name, mark in curves.items()}
    for name, height in heights.items():
        factor = height[-1] / height[len(height) // 2]
        said = float(shown.marks(f"times {name}")[0].text.split()[-1])
        assert said == pytest.approx(factor, abs=0.06)
        assert factor == pytest.approx(4 if name == "attention" else 2, abs=0.02)
    work = ("attention", "feed_forward")
    scales = [heights[name][-1] / curves[name].facts["most"] for name in work]
    assert scales[0] == pytest.approx(scales[1], rel=0.01)
