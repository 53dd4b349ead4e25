"""What the Learning page claims of its runs. The margins allow for another processor."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
import torch

from headscope.model.decoding import decode
from headscope.model.toy import training
from headscope.model.toy.language import (
    LENGTHS,
    LONG,
    SHORT,
    VOCABULARY,
    Pair,
    training_batches,
    unseen,
)
from headscope.model.toy.runs import MODELS, ToyTraining, padding, translate
from headscope.model.toy.training import padded
from headscope.model.transformer import Transformer
from headscope.viz.shell.messages import RUNNER

ALIGNED = [0, 1, 6, 3, 4]  # big dogs chased white ducks, in 큰 개 -가 흰 오리 -를 쫓았다


def trained(name):
    [run] = RUNNER.trained([name], lambda _: None)
    return run


def test_no_unseen_sentence_is_ever_trained_on(monkeypatch):
    met = []
    monkeypatch.setattr(training, "learn", lambda _, __, batch, step: met.extend(batch))
    monkeypatch.setattr("headscope.model.toy.runs.translate", lambda _, pairs: pairs)
    run = ToyTraining("plain")
    while run.share_done < 1:
        run.advance()
    assert len(met) == 401 * 32
    held_out = {pair.source for pair in unseen()}
    assert held_out.isdisjoint(pair.source for pair in met)
    assert {SHORT, LONG} <= {*unseen()}
    assert sorted(map(len, held_out)) == sorted([*LENGTHS] * 25)
    assert {len(pair.source) for pair in met} == {*LENGTHS}


def test_the_runs_differ_in_one_thing():
    plain, *changed, recurrent = (ToyTraining(name) for name in MODELS)
    assert type(plain.model.transformer) is Transformer
    for run in changed:
        torch.testing.assert_close(run.model.state_dict(), plain.model.state_dict(), rtol=0, atol=0)
    assert 49_000 < plain.parameters <= recurrent.parameters < 52_000
    assert recurrent.model.encode(padded([SHORT.source, LONG.source])).memory.shape == (2, 60)


def test_attention_goes_from_noise_to_alignment_as_the_toy_learns_to_translate():
    run = trained("plain")
    first, last = run.frames[0], run.frames[-1]
    assert run.losses[0] > 4
    assert run.losses[-1] < 0.02
    assert first.share_right() == 0
    assert min(last.share_right([length]) for length in LENGTHS) >= 0.9
    assert [last.written[pair] for pair in (SHORT, LONG)] == [SHORT.target, LONG.target]
    before, after = (frame.attention["cross"][range(5), ALIGNED] for frame in (first, last))
    assert before.mean() < 0.2
    assert after.mean() > 0.55
    assert after.min() > 0.3


def test_what_is_recorded_is_what_the_apps_own_decoding_writes():
    for run in map(trained, ["plain", "mask"]):
        model = run.model.transformer
        for pair in unseen()[::20]:
            with torch.no_grad():
                ids = decode(model, model.encode(padded([pair.source])).output, max(LENGTHS))
            words = [VOCABULARY[each] for each in ids if each != model.config.end_id]
            assert (*words,) == run.frames[-1].written[pair]


def test_without_the_mask_it_copies_its_way_to_no_loss_and_translates_nothing():
    run = trained("mask")
    assert np.median(run.losses[-20:]) < 0.02
    assert max(frame.share_right() for frame in run.frames) <= 0.02
    assert run.frames[-1].attention["decoder"].diagonal(1).mean() > 0.5
    assert not np.triu(trained("plain").frames[-1].attention["decoder"], 1).any()


def test_without_positions_it_cannot_tell_who_chased_whom():
    run = trained("positions")
    assert run.frames[-1].share_right() < 0.15
    assert min(run.losses) > 0.3
    swapped = Pair(("흰", "오리", "-가", "큰", "개", "-를", "쫓았다"), ())
    with torch.no_grad():
        source = run.model.encode(padded([SHORT.source, swapped.source]))
        one, other = run.model.logits(padded([SHORT.target] * 2), source)
    torch.testing.assert_close(one, other, atol=1e-3, rtol=0)
    assert len({*translate(trained("plain").model, [SHORT, swapped])}) == 2


def test_without_residual_sums_it_learns_far_less_and_the_picture_says_so(show):
    runs = [trained(name).frames for name in ("plain", "residual")]
    assert runs[1][-1].share_right() < 0.7
    for at in (0, 10, 20):
        shown = show(page="learning", learning="residual", frame=runs[0][at].step)
        usual, changed = (frames[at].share_right() for frames in runs)
        [caption] = shown.texts("caption")
        assert re.findall(r"\d+%", caption) == [f"{usual:.0%}", f"{changed:.0%}"]
        assert ("help it to learn" in caption) == (at > 0)
        for run, frames in enumerate(runs):
            expected = [frame.share_right() for frame in frames[: at + 1]]
            assert plotted(shown, "race", run)[: at + 1] == pytest.approx(expected, abs=0.002)
    assert len(shown.marks("with_sums fork")) == 2
    assert shown.marks("without_sums fork") == []


def plotted(shown, name, run):
    """A curve's values, as shares of the way from the lowest rule to the highest."""
    bottom, *_, top = (rule.points[0, 1] for rule in shown.marks(f"{name} rule"))
    [curve] = shown.marks(f"{name} curve {run}")
    return (bottom - curve.points[:, 1]) / (bottom - top)


def assert_bands_are(weights, shown, name):
    bands = shown.marks(f"{name} band")
    widths = np.reshape([band.attributes["stroke-width"] for band in bands], (5, -1))
    np.testing.assert_allclose(widths / widths.sum(1, keepdims=True), weights[:5], atol=1e-3)
    np.testing.assert_allclose(widths.sum(1), widths[0].sum(), rtol=1e-2)
    xs = {mark.text: mark.points[0, 0] for mark in shown.marks(f"{name} source")}
    xs |= {mark.text: mark.points[0, 0] for mark in shown.marks(f"{name} target")}
    verb = bands[2 * widths.shape[1] + ALIGNED[2]]
    assert verb.points[[0, -1], 0].tolist() == [xs["쫓았다"], xs["chased"]]


@pytest.mark.parametrize("at", [0, 8, 20])
def test_the_bands_are_that_steps_weights_beside_the_first_steps(show, at):
    run = trained("plain")
    frame = run.frames[at]
    shown = show(page="learning", learning="bands", frame=frame.step)
    assert_bands_are(run.frames[0].attention["cross"], shown, "before")
    assert_bands_are(frame.attention["cross"], shown, "now")
    losses = plotted(shown, "loss", 0) * np.ceil(max(run.losses))
    assert losses[: frame.step + 1] == pytest.approx(run.losses[: frame.step + 1], abs=0.01)
    [writes] = shown.marks("now writes")
    assert writes.text.endswith("✓") == (frame.written[SHORT] == SHORT.target)
    share = frame.attention["cross"][range(5), ALIGNED].mean()
    said = [int(each) / 100 for each in re.findall(r"(\d+)%", shown.texts("caption")[0])]
    assert said == pytest.approx([share, frame.share_right()], abs=0.0052)


def test_the_chain_comes_first_then_the_links_and_then_what_was_measured(show):
    stages = [show(page="learning", learning="chain", stage=stage) for stage in (0, 1, None)]
    parts = [[bool(x.marks(name)) for name in ("vector", "links", "lengths")] for x in stages]
    assert parts == np.tri(3, dtype=bool).tolist()
    shown, recurrent = stages[-1], trained("recurrent")
    assert_bands_are(trained("plain").frames[-1].attention["cross"], shown, "links")
    for run, name in enumerate(["plain", "recurrent"]):
        expected = [trained(name).frames[-1].share_right([length]) for length in LENGTHS]
        assert plotted(shown, "lengths", run) == pytest.approx(expected, abs=0.002)
    with torch.no_grad():
        model = recurrent.model
        _, last = model.encoder(model.embedding(padded([SHORT.source])))
    np.testing.assert_allclose(shown.sent["content"]["toy"]["vector"], last[0, 0], atol=1e-4)
    assert len(shown.marks("vector")) == 60
    assert "the same short training" in shown.texts("caption")[0]


@pytest.mark.parametrize("room", [(1320, 500), (720, 500)], ids=["wide", "narrow"])
def test_the_korean_keeps_its_english_however_narrow_the_card(show, room):
    names = show(page="learning", learning="chain").marks("links source", room)
    assert {"쫓았다", "chased", "(subject)"} <= {each.text for each in names}


def test_one_vector_serves_short_sentences_and_fails_long_ones():
    frames = trained("recurrent").frames
    assert frames[-1].share_right(LENGTHS[:2]) > 0.85
    assert frames[-1].share_right(LENGTHS[-2:]) < 0.55
    assert frames[-1].share_right() > frames[len(frames) // 2].share_right()  # it is catching up


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_page_says_what_the_runs_measured_whatever_the_sentence(show, language):
    def percentages(name, frame):
        fields = {"model": "en-de", "text": " ", "off": ["cross.9.9"], "frame": frame}
        shown = show(language, page="learning", learning=name, **fields)
        assert shown.texts("translation") == shown.texts("note") == []
        words = " ".join([*shown.texts("heading"), *shown.texts("caption")])
        return [int(each) / 100 for each in re.findall(r"(\d+)%", words)]

    for frame, at in ((None, -1), (179, 8), (1000, -1)):
        names = ("plain", "mask", "positions", "recurrent")
        plain, mask, positions, recurrent = (trained(name).frames[at] for name in names)
        usual, copied = plain.share_right(), mask.attention["decoder"].diagonal(1).mean()
        expected = {
            "alone": [usual, plain.attention["cross"][range(5), ALIGNED].mean()],
            "mask": [usual, mask.share_right(), copied, mask.share_right(), usual],
            "positions": [usual, *[positions.share_right()] * 2, usual],
            "recurrent": [usual, *map(recurrent.share_right, (LENGTHS, [5], [13], LENGTHS)), usual],
            "padding": [padding().unmasked[-4:].sum()],
        }
        for name, shares in expected.items():
            assert percentages(name, frame) == pytest.approx(shares, abs=0.0052), name


@pytest.mark.parametrize(
    ("name", "claim"),
    [("mask", "no next word to copy"), ("positions", "with positions"), ("recurrent", "the gap")],
)
def test_a_gap_is_claimed_only_at_the_steps_that_show_one(show, name, claim):
    claimed = []
    for usual, changed in zip(trained("plain").frames, trained(name).frames, strict=True):
        [caption] = show(page="learning", learning=name, frame=usual.step).texts("caption")
        claimed.append(claim in caption)
        assert claimed[-1] == (usual.share_right() - changed.share_right() >= 0.05), caption
    assert (claimed[0], claimed[-1]) == (False, True)


def test_the_padding_mask_leaves_a_sentence_as_it_would_be_alone():
    shown = padding()
    assert {*shown.sources} <= {pair.source for pair in next(training_batches(32, 1))}
    with torch.no_grad():
        [layer] = ToyTraining("plain").model.transformer.encode(padded(shown.sources[-1:])).layers
    alone = layer.self_attention.weights[0].mean((0, 1))
    own, filler = np.split(shown.masked, [len(alone)])
    np.testing.assert_allclose(own, alone, atol=1e-6)
    assert filler.tolist() == [0] * 4
    assert shown.unmasked[len(alone) :].sum() > 0.1


@pytest.mark.parametrize("name", ["plain", "recurrent"])
def test_a_run_is_the_same_beside_another_threads_random_numbers(name):
    expected, done = trained(name).losses[:21], threading.Event()

    def draw():
        while not done.wait(0.001):
            torch.rand(10)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(draw)
        try:
            run = ToyTraining(name)
            run.advance()
            run.advance()
        finally:
            done.set()
    assert run.losses == expected


def test_visitors_who_come_and_leave_share_each_step_and_take_one_at_a_time(monkeypatch):
    steps, alone, told = [], threading.Lock(), []

    def learn(model, optimiser, batch, step):
        assert alone.acquire(blocking=False)
        steps.append((type(model).__name__, step))
        threading.Event().wait(0.001)
        alone.release()

    def leave(_):
        raise InterruptedError

    def visit(tell):
        with suppress(InterruptedError):
            return RUNNER.trained(["plain", "recurrent"], tell)

    monkeypatch.setattr(training, "learn", learn)
    monkeypatch.setattr(training, "STEPS", 60)
    monkeypatch.setattr("headscope.viz.pages.toys._toys", {})
    visit(leave)
    with ThreadPoolExecutor(5) as pool:
        first, *_, last = pool.map(visit, [told.append, leave, leave, leave, lambda _: None])
    assert first == last == visit(leave)
    assert steps == [(name, step) for name in ("ToyTransformer", "Recurrent") for step in range(61)]
    assert told == sorted(told)
    assert told[0] < 1
