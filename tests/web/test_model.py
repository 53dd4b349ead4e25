"""The browser's model, labels and notes, held to Python's."""

import base64
import json
import math
import random
import subprocess
import unicodedata
from collections import Counter
from copy import deepcopy
from dataclasses import asdict, replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
import torch
from sentencepiece import SentencePieceProcessor

from headscope.model.analysis.flow import lengths_by_layer, likeness_by_layer
from headscope.model.analysis.unsure import unsure_words
from headscope.model.analysis.words import word_spans
from headscope.model.bundled import CHECKPOINTS, bundled_models
from headscope.model.config import Design
from headscope.model.errors import InputError
from headscope.model.interventions import Interventions
from headscope.model.loading import load
from headscope.model.tokens.hangul import romanise
from headscope.model.tokens.text import clean_target, clean_text, spelled_with
from headscope.model.tokens.tokenizer import Token, Tokenizer
from headscope.model.transformer import Transformer
from headscope.viz.export import model as export
from headscope.viz.export.tables import label_tables, note_tables
from headscope.viz.text import Strings, strings
from headscope.viz.text.examples import examples
from headscope.viz.text.labels import labels, rival_labels
from headscope.viz.text.notes import notes_on
from headscope.viz.web.packing import pack

HERE = Path(__file__).parent
TOY = str(HERE.parent / "released/toy/stopped")
GLOSSES = "톰=Tom, 는=(topic), 나는=I; 있 다=is, the=그, .=stop, (=open, a=b=c, 😀=smile, wrong"
GLOSSES += ", 자=let's, 가=(subject), 학교=school, 나=me, 이=this, 日本=Japan"
LANGUAGES = [
    strings("en"),
    strings("ko").glossing(GLOSSES, True),
    strings("en").glossing(GLOSSES, False),
]
NEAR_TIE = 1e-3  # between two log-probabilities
# It rounds otherwise between cuts that score exactly alike, such as o|oo and oo|o.
IS_OLD_SENTENCEPIECE = [*map(int, version("sentencepiece").split(".")[:3])] < [0, 2, 3]
ARRAYS = "queries keys values scores mask weights head_outputs output".split()
FRAGMENTS = [
    *"The dog didn't 철수는 먹었다 같이 닫히다 신라 Straße 34,700 5만 ٣٤ 𝟗 ² NASA Mr.".split(),
    *"😀 👩‍👩‍👧 ❤️ 🇰🇷 𠮷 </s> <unk> <pad> ▁ ▁▁ __proto__ $bytes . ? ! , ... ' \" - _".split(),
    *"Ｈｅｌｌｏ！ ｶ “ ” ‘ ‚ „ … – — 。 、 日本語です 漢字 Привет می‌خواهم क्‍ष ไทย ﬁ Å ㅋㅋ".split(),
    *"\0\t\n\x1c\x7f\x85\xa0\xad\u0301\u034f\u180e\u200b\u200c\u200d\u2028\u202e\u2060",
    *"\u3000\u3164\ufe0f\ufeff\ufffd\udc00",
    "\ud83d\u200b\ude00",
    unicodedata.normalize("NFD", "한글을 café"),
    *(letter * count for letter in "aeo.하" for count in (3, 5, 8)),  # several cuts score alike
    "Donaudampfschifffahrt" * 6,
    *" " * 25,
]

opened = cache(load)
tables = cache(lambda: {"labelTables": label_tables(), "noteTables": note_tables()})


def awkward(count):
    draw = random.Random(0)
    return ["".join(draw.choices(FRAGMENTS, k=draw.randint(1, 14))) for _ in range(count)]


def held_out(name, column=0):
    lines = (CHECKPOINTS / name / "held-out.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t")[column] for line in lines]


def call(name, *values, only=None):
    return {"name": name, "values": values, "only": only}


def in_node(translator, calls):
    words = [vars(say) | {"table": None, "token": say.table["token"]} for say in LANGUAGES]
    asked = {"model": export.packed_model(translator), "words": words, **tables()}
    packed = pack(asked | {"calls": json.dumps(calls, default=asdict)})
    lines = subprocess.check_output(["node", HERE / "answer.mjs"], input=packed).splitlines()
    assert len(lines) == len(calls)
    return [json.loads(line) for line in lines]


def refused_or(function, *values, **named):
    try:
        return function(*values, **named)
    except InputError as error:
        return {"cause": error.cause, "details": error.details}


def tokens_of(answer):
    return answer if "cause" in answer else tuple(Token(**each) for each in answer)


def said(notes):
    return [LANGUAGES[0](f"note.{each['key']}", **each["values"]) for each in notes]


def assert_close(ours, expected, name, within=1e-3):
    if expected is None:
        assert ours is None, name
        return
    found = np.frombuffer(base64.b64decode(ours["base64"]), expected.dtype).reshape(ours["shape"])
    assert found.shape == expected.shape, name
    tolerance = within if name == "weights" else within * max(1, np.abs(expected).max())
    assert np.abs(found.astype(float) - expected).max() <= tolerance, name


def assert_same_run(translator, request, ours, arrays=ARRAYS):
    text, target, forced = request["text"], request.get("target"), request.get("forced", [])
    changes = request.get("interventions", {})
    heads_off = frozenset(changes.get("heads_off", ()))
    changes = Interventions(**changes | {"heads_off": heads_off})
    if "cause" in ours:
        assert ours == refused_or(translator.run, text, target, changes, forced=forced)
        return

    # Python reads our translation, so that a near tie does not part the two for good.
    predicted = tokens_of([each["token"] for each in ours["predictions"]])
    ids = [token.id for token in predicted]
    trace = translator.run(text, target, changes, forced=ids)
    assert (predicted, ours["target_given"]) == (trace.predicted_tokens, trace.target_given)
    if not trace.target_given:
        assert ids[: len(forced)] == forced[: len(ids)]
        writing = trace
        if changes.no_mask:
            writing = translator.run(text, None, replace(changes, no_mask=False), forced=ids)
        for each in writing.predictions[len(forced) :]:
            assert math.log(each.candidates[0][1]) - each.log_probability < NEAR_TIE

    # Without the norm, ko-en's scores and logits are huge, and so is their rounding.
    rounding, within = (1e-4, 1e-2) if changes.no_norm else (1e-6, 1e-3)
    for found, expected in zip(ours["predictions"], trace.predictions, strict=True):
        log = -math.inf if found["log_probability"] is None else found["log_probability"]
        assert log == pytest.approx(expected.log_probability, rel=rounding, abs=1e-3)
        shares = [share for _, share in expected.candidates]
        assert [share for _, share in found["candidates"]] == pytest.approx(shares, rel=1e-3)
        for token, share in found["candidates"]:
            expected_share = dict(expected.candidates).get(Token(**token), shares[-1])
            assert share == pytest.approx(expected_share, rel=NEAR_TIE)
    for side in ("encoder", "decoder"):
        stack = getattr(trace, side)
        assert tokens_of(ours[side]["tokens"]) == stack.tokens
        for name in ("embeddings", "positions", "output") if arrays is ARRAYS else ():
            assert_close(ours[side][name], getattr(stack, name), name)
        for layer, expected in zip(ours[side]["layers"], stack.layers, strict=True):
            assert (layer["cross_attention"] is None) == (side == "encoder")
            for kind in filter(layer.get, ("self_attention", "cross_attention")):
                record = getattr(expected, kind)
                assert layer[kind]["scaled"] == record.scaled
                for name in arrays:
                    assert_close(layer[kind][name], getattr(record, name), name, within)
    for name, measure in (("likeness", likeness_by_layer), ("lengths", lengths_by_layer)):
        expected = measure(trace.encoder, len(trace.source))
        assert ours["by_layer"][name] == pytest.approx(expected, rel=1e-3, abs=1e-3)
    assert said(ours["notes"]) == notes_on(translator, trace, LANGUAGES[0]).sentences
    assert ours["unsure"] == [pytest.approx(vars(x), abs=1e-3) for x in unsure_words(trace)]


def assert_same_runs(translator, requests, only=None):
    answers = in_node(translator, [call("run", request, only=only) for request in requests])
    for request, answer in zip(requests, answers, strict=True):
        try:
            assert_same_run(translator, request, answer, [only] if only else ARRAYS)
        except AssertionError as error:
            error.add_note(ascii(request)[:500])
            raise


@pytest.mark.parametrize(
    "name",
    [x if x == "en-ko" else pytest.param(x, marks=pytest.mark.slow) for x in bundled_models()],
)
def test_held_out_sentences_have_the_same_translation_attention_and_notes(name):
    assert_same_runs(opened(name), [{"text": text} for text in held_out(name)], only="weights")


@pytest.mark.parametrize("name", ["ko-en", TOY], ids=["ko-en", "toy"])
def test_every_array_is_the_same_under_each_change(name):
    translator, text = opened(name), "철수는 오늘 피자를 먹었다"
    config = translator.model.config
    switches = ("no_encoder_positions", "no_decoder_positions", "no_mask", "other_scaling")
    heads = [("encoder", 0, 1), ("decoder", 1, 0), ("cross", 0, 0), ("cross", 1, 1)]
    changes = [{}, {"heads_off": heads}, *({switch: True} for switch in switches)]
    ruled_out = int(translator.model.output_bias.argmin())
    forced = [[40], [ruled_out, 1, 41], [40, config.end_id, 41], [config.start_id], [40] * 99]
    assert_same_runs(
        translator,
        [
            *({"text": text, "interventions": each} for each in changes),
            *({"text": text, "target": "He ate 😀 피자.", "interventions": x} for x in changes),
            *({"text": text, "forced": ids} for ids in forced),
            {"text": text, "forced": [40], "interventions": {"no_mask": True}},
            {"text": text, "target": " \u200b"},
            *({"text": each} for each in awkward(0 if IS_OLD_SENTENCEPIECE else 4)),
        ],
    )


def test_a_part_out_is_the_same():
    text, switches = "철수는 오늘 피자를 먹었다", ("no_residual", "no_norm", "no_feed_forward")
    changes = [*({switch: True} for switch in switches), dict.fromkeys(switches, True)]
    requests = [{"text": text, "interventions": each} for each in changes]
    assert_same_runs(opened(TOY), requests)
    assert_same_runs(opened("ko-en"), [each | {"target": "He ate."} for each in requests])


@pytest.mark.parametrize("factor", [1e6, 1e20, 1e38])
def test_without_the_norm_loud_weights_outgrow_the_output_bias_or_overflow_alike(factor):
    loud = replace(opened(TOY), model=deepcopy(opened(TOY).model))
    with torch.no_grad():
        loud.model.decoder.layers[-1].feed_forward.w_2.weight *= factor
    request = {"text": "비가 온다", "target": "a b", "interventions": {"no_norm": True}}
    [ours] = in_node(loud, [call("run", request)])
    run = partial(loud.run, "비가 온다", "a b", Interventions(no_norm=True))
    if factor > 1e15:
        assert ours == refused_or(run)
        assert ours["cause"] == "overflow"
        return
    for found, expected in zip(ours["predictions"], run().predictions, strict=True):
        assert found["logits"] == pytest.approx(expected.logits, rel=1e-3)


def test_awkward_sentences_and_targets_run_alike_or_are_refused_alike():
    texts = awkward(120)
    long = ["a " * 127, "a " * 128, "😀" * 4096, "😀" * 4097, " " * 100_000 + "a", "", "▁"]
    requests = [{"text": a, "target": b} for a, b in zip(texts[::2], texts[1::2], strict=True)]
    requests += [{"text": text, "target": "a"} for text in long]
    requests += [{"text": "a", "target": text} for text in long]
    assert_same_runs(opened(TOY), requests, only="weights")


@pytest.mark.parametrize("name", [*bundled_models(), TOY], ids=[*bundled_models(), "toy"])
def test_text_is_cleaned_and_cut_alike(name):
    translator = opened(name)
    texts = [*awkward(600), *held_out("en-de", 1), *held_out("ko-en", 1)]
    answers = in_node(translator, [call(kind, x) for x in texts for kind in ("clean", "read")])
    for text, cleaned, tokens in zip(texts, answers[::2], answers[1::2], strict=True):
        spelled = spelled_with(translator.target_tokenizer.vocabulary, clean_target(text))
        assert cleaned == [clean_text(text), clean_target(text), spelled], ascii(text)
        found, expected = tokens_of(tokens), refused_or(translator.read, text)
        if IS_OLD_SENTENCEPIECE:
            found, expected = Counter(found), Counter(expected)
        assert found == expected, ascii(text)


def with_design(**choices):
    """The toy's shape, with seeded weights that float16 cannot hold and no token ruled out."""
    toy = opened(TOY)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = Transformer(replace(toy.model.config, design=Design(**choices), max_positions=20))
    model.embedding.weight.data /= 4
    return replace(toy, model=model.eval().requires_grad_(False))


@pytest.mark.parametrize("activation", ["swish", "gelu_tanh"])
def test_other_activations_and_float32_weights(activation):
    assert_same_runs(with_design(activation=activation), [{"text": "a b c"}, {"text": "a " * 20}])


def test_a_whole_targets_log_probability_and_a_token_that_does_not_exist():
    toy, changes = opened(TOY), Interventions(no_encoder_positions=True)
    trace = toy.run("a b c", None, changes)
    ids = [[token.id for token in each] for each in (trace.source, trace.predicted_tokens)]
    log, bad = in_node(
        toy,
        [
            call("logProbability", *ids, {"no_encoder_positions": True}),
            call("run", {"text": "a", "forced": [116]}),
        ],
    )
    assert log == pytest.approx(trace.log_probability, abs=1e-3)
    assert "has no token 116" in bad["error"]


def test_labels_are_the_same():
    ko_en = opened("ko-en")
    texts = [each.glossed + stop for each in examples("en").values() for stop in ("", ".")]
    read = (refused_or(ko_en.read, text) for text in [*texts, *held_out("ko-en"), *awkward(300)])
    sentences = [tokens for tokens in read if isinstance(tokens, tuple)]
    sentences += [ko_en.written([ko_en.model.config.start_id]) + x[:-1] for x in sentences[::9]]
    unspaced = ["▁", "我", "今天", "Py", "thon", "𠮷", "ก", "\u0e34น", "。", "▁a", "."]
    draw = random.Random(0)
    sentences += [tuple(Token(2, x) for x in draw.choices(unspaced, k=6)) for _ in range(60)]
    answers = in_node(opened(TOY), [call("labels", tokens) for tokens in sentences])
    for tokens, answer in zip(sentences, answers, strict=True):
        ways = [(say, spans) for say in LANGUAGES for spans in (None, word_spans(tokens))]
        assert answer == [list(map(vars, labels(tokens, *way))) for way in ways]


def test_candidates_are_told_apart_alike():
    pieces = ["▁", "▁.", ".", "▁s", "s", "-s", "▁-s", "▁배", "배", "▁日", "日", "ก", "\u0e34"]
    rivals = [Token(number, piece) for number, piece in enumerate(pieces)]
    answers = in_node(opened(TOY), [call("rivals", [before], rivals) for before in rivals])
    for before, answer in zip(rivals, answers, strict=True):
        assert answer == list(map(vars, rival_labels((before,), rivals, LANGUAGES[0])))
        assert len({each["text"] for each in answer}) == len(rivals)


def test_every_final_consonant_meets_every_initial_alike():
    first = ord("가")
    following = [chr(first + 588 * initial + at) for initial in range(19) for at in (9, 560, 561)]
    text = "".join(chr(first + final) + each for final in range(28) for each in following)
    assert in_node(opened(TOY), [call("romanise", text)]) == [romanise(text)]


def test_notes_are_the_same():
    en_de, draw = opened("en-de"), random.Random(0)
    words = "THE DOOR ÄNASA open go. Why? Mr. J. 'So' é. 0 15 50 101 1,500 1.500 5만 50,000 ٥٠"
    words = [
        *words.split(),
        "5 Thousand",
        "2 Millionen",
        "2백만",
        "9" * 45,
        "9" * 44 + "8",
        "Hello there",
    ]
    run, calls, expected = en_de.run("Hi."), [], []
    for _ in range(600):
        source, output = (" ".join(draw.choices(words, k=draw.randint(1, 4))) for _ in range(2))
        tokens = [Token(2, f"▁{word}") for word in output.split()] + [run.source[-1]]
        one = replace(run.predictions[0], log_probability=-draw.random(), candidates=())
        predictions = [replace(one, token=token) for token in tokens[: draw.choice([1, 99, 99])]]
        read = (*(Token(2, f"▁{word}") for word in source.split()), run.source[-1])
        trace = replace(run, encoder=replace(run.encoder, tokens=read), predictions=predictions)
        changed = draw.random() < 0.1
        plain = {"model": run.model, "encoder": {"tokens": read}, "predictions": predictions}
        calls.append(call("notes", plain, changed))
        expected.append(notes_on(en_de, trace, LANGUAGES[0], changed).sentences)
    answers = in_node(en_de, calls)
    assert list(map(said, answers)) == expected
    keys = {note["key"] for notes in answers for note in notes}
    assert keys == {"expects_en", "capitals", "numbers", "sentences", "length_cap"}


def test_numbers_are_formatted_as_python_does():
    template = "{{{name}}} {n:,} {x:.2f} {x:,.1f} {x:,.0f} {x:.0%} {x:.3f}"
    numbers = [0.0, -0.0, -0.001, 0.125, 0.375, 0.5, 2.5, -3.5, 2.675, 0.995, 999.95, 1234567.25]
    values = [{"name": "$& {x}", "n": round(1000 * x), "x": x} for x in numbers]
    values += [values[0] | {"name": name} for name in ("שלום", "a مرحبا", "\u202ea", "𞤀")]
    answers = in_node(opened(TOY), [call("format", template, each) for each in values])
    say = Strings("en", {"only": {"line": template}})
    assert answers == [say("only.line", **each) for each in values]


def test_the_weights_take_two_bytes_each_and_only_writable_tokens_are_scored():
    ko_en = opened("ko-en")
    packed = export.packed_model(ko_en)
    document = json.loads(packed[4 : 4 + int.from_bytes(packed[:4], "little")])
    assert all(tensor["half"] for tensor in document["tensors"])
    assert document["writable"] == np.flatnonzero(ko_en.model.output_bias == 0).tolist()


@pytest.mark.parametrize("choice", [{"pre_norm": True}, {"activation": "gelu"}])
def test_another_design_cannot_be_carried(choice):
    assert export.why_not_live(with_design(**choice)) == "design"
    with pytest.raises(ValueError, match="design"):
        export.packed_model(with_design(**choice))


def test_a_large_model_cannot_be_carried(monkeypatch):
    monkeypatch.setattr(export, "MOST_PARAMETERS", 9000)
    assert export.why_not_live(opened(TOY)) == "size"


# Protobuf merges an appended field into what came before.
@pytest.mark.parametrize(
    "more",
    [b"\x12\x02\x18\x02", b"\x1a\x02\x18\x00", b"\x0a\x07\x0a\x03<x>\x18\x04"],
    ids=["byte-pair encoding", "no space at the start", "a user-defined piece"],
)
def test_another_tokenizer_cannot_be_carried(more):
    toy = opened(TOY)
    proto = toy.source_tokenizer.sentencepiece.serialized_model_proto() + more
    other = Tokenizer(SentencePieceProcessor(model_proto=proto), toy.source_tokenizer.vocabulary)
    changed = replace(toy, source_tokenizer=other, target_tokenizer=other)
    assert export.why_not_live(changed) == "tokenizer"
