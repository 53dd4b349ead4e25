"""The check of each exercise, which compares an answer with a real model's numbers.

A wrong answer is compared with what the usual mistakes give, so that the message can name one.
"""

from typing import Any

import numpy as np

from headscope.homework.answers import as_array, as_heads, called, fail, is_close, name_one, softmax
from headscope.homework.real import (
    GPT,
    PERIOD,
    PROMPT,
    REST,
    SENTENCE,
    START,
    TRANSLATOR,
    falls_by,
    looking_back,
    opened,
    repeated,
    translated,
)
from headscope.model.config import Kind
from headscope.model.interventions import heads_of
from headscope.model.trace import AttentionTrace, Trace

_DRAWN = 1, 2  # the layer and the head of exercise 4, from 0
_MOST_INDUCTIVE = 5


def _positional_encoding(function: Any) -> None:
    real = translated().position_table[:50]
    table = as_array(called(function, *real.shape), real.shape)
    sines, cosines = real[:, 0::2], real[:, 1::2]
    if not is_close(table, real):
        mistakes = {
            "halves": is_close(table, np.hstack([sines, cosines])),
            "swapped": is_close(table[:, 0::2], cosines),
            "from_one": is_close(table[:-1], real[1:]),
            "row_zero": not is_close(table[0], real[0]),
            "cosine_exponent": is_close(table[:, 0::2], sines),
            "exponent": is_close(table[:, :2], real[:, :2]),
        }
        name_one(mistakes, table, real)
    # At half the width, every second pair of columns remains.
    narrow = real[:7].reshape(7, -1, 4)[..., :2].reshape(7, -1)
    if not is_close(called(function, *narrow.shape), narrow):
        fail("other_sizes")


def _causal_mask(function: Any) -> None:
    real = translated().attention("decoder")[0].mask
    assert real is not None
    mask = as_array(given := called(function, len(real)), real.shape)
    if not np.isin(mask, (0, 1)).all() or "bool" not in str(getattr(given, "dtype", "bool")):
        fail("not_boolean")
    if not is_close(mask, real):
        mistakes = {"inverted": is_close(mask, ~real), "diagonal": is_close(mask, ~real.T)}
        name_one(mistakes | {"transposed": is_close(mask, real.T)}, mask, real)
    if not is_close(called(function, 3), real[:3, :3]):
        fail("other_sizes")


def _attention(function: Any) -> None:
    kinds: tuple[Kind, ...] = "encoder", "decoder", "cross"
    for kind in kinds:
        _one_head(function, translated().attention(kind)[_DRAWN[0]], _DRAWN[1])
    record = translated().attention("encoder")[0]
    large = called(function, record.queries[0] * 1e4, record.keys[0], record.values[0], None)
    if not np.isfinite(as_array(large[1])).all():
        fail("overflow")


def _one_head(function: Any, record: AttentionTrace, head: int) -> None:
    real, scores, mask = record.weights[head], record.scores[head], record.mask
    both = called(function, record.queries[head], record.keys[head], record.values[head], mask)
    if not isinstance(both, tuple | list) or len(both) != 2:
        fail("pair")
    if as_array(both[0]).shape == real.shape:
        fail("pair")
    weights, output = (
        as_array(both[1], real.shape),
        as_array(both[0], record.head_outputs[head].shape),
    )
    if not is_close(weights, real):
        root = np.sqrt(record.keys.shape[-1])
        mistakes = {
            "no_softmax": is_close(weights, scores),
            "unscaled": is_close(weights, softmax(scores * root)),
            "divisor": any(
                is_close(weights, softmax(scores * root / other))
                for other in (root**2, np.sqrt(len(real)), np.sqrt(record.key_input.shape[-1]))
            ),
            "axis": is_close(weights, softmax(scores.T).T),
            "keys_first": is_close(weights, softmax(scores.T)),
        }
        if mask is not None:
            mistakes = {
                "unmasked": is_close(weights, softmax(scores)),
                "masked_late": is_close(weights, softmax(scores) * ~mask),
                "masked_with_zero": is_close(weights, softmax(scores * ~mask)),
                "mask_inverted": is_close(weights[:-1] * ~mask[:-1], 0 * real[:-1]),
                "zero_times_infinity": bool(np.isnan(weights).all()),
            }
        mistakes["row_sums"] = not is_close(weights.sum(-1), real.sum(-1))
        name_one(mistakes, weights, real)
    if not is_close(output, record.head_outputs[head]):
        fail("output")


def _own_matrix(mine: Any) -> None:
    if not isinstance(mine, Trace) or mine.has_vectors:
        fail("not_a_trace")
    real, record = translated().weights("decoder"), mine.attention(mine.kinds[0])[0]
    layer, head = _DRAWN
    weights = as_array(mine.weights(mine.kinds[0]).squeeze(), real.shape[2:])
    if not is_close(weights, real[layer, head]):
        for at in np.ndindex(real.shape[:2]):
            if is_close(weights, real[at]):
                fail("other_head", layer=at[0] + 1, head=at[1] + 1)
        name_one({"no_mask_given": record.mask is None}, weights, real[layer, head])
    read = translated().stack("decoder").tokens
    if [token.text for token in record.key_tokens[1:]] != [token.text for token in read[1:]]:
        fail("labels")


def _fall(function: Any) -> None:
    # Not the model's own translation, so that a run which leaves out the target is found out.
    case = TRANSLATOR, SENTENCE, "Today Cheolsu had a pizza."
    for heads in ([(1, 2)], [(2, 1), (3, 5)]):
        fall = as_array(called(function, opened(TRANSLATOR), *case[1:], "cross", heads), ())
        off = [("cross", layer - 1, head - 1) for layer, head in heads]
        if not is_close(fall, real := falls_by(*case, *off)):
            mistakes = {
                "sign": is_close(fall, -real),
                "from_zero": is_close(fall, falls_by(*case, *(("cross", *x) for x in heads))),
                "no_target": is_close(fall, falls_by(TRANSLATOR, SENTENCE, None, *off)),
                "one_head_only": any(is_close(fall, falls_by(*case, each)) for each in off),
                "nothing_off": not fall,
            }
            name_one(mistakes, fall, np.array(real))
    # Exercise 8 needs it for another kind of attention, another model and another text.
    fall = called(function, opened(TRANSLATOR), *case[1:], "encoder", [(1, 2)])
    if not is_close(fall, falls_by(*case, ("encoder", 0, 1))):
        fail("kind_ignored")
    other = "en-de", "The dog sleeps.", "Der Hund schläft."
    fall = called(function, opened(other[0]), *other[1:], "decoder", [(1, 2)])
    if not is_close(fall, falls_by(*other, ("decoder", 0, 1))):
        fail("other_model")


def _key_head(answer: Any) -> None:
    trace = translated()
    case, heads = (TRANSLATOR, SENTENCE, trace.translation), heads_of(trace.config, "cross")
    falls = {(head[1] + 1, head[2] + 1): falls_by(*case, head) for head in heads}
    named, best = tuple(as_heads(answer, (2,))), max(falls, key=falls.__getitem__)
    if named not in falls or named == (best[0] - 1, best[1] - 1):
        fail("count_from_one")
    if named != best:
        fail("not_the_most", fall=falls[named], more=sum(x > falls[named] for x in falls.values()))


def _induction_scores(function: Any) -> None:
    weights, real = repeated(), looking_back(PERIOD - 1)
    scores = as_array(called(function, weights, START, PERIOD), real.shape)
    if not is_close(scores, real):
        mistakes = {
            "same_token": is_close(scores, looking_back(PERIOD)),
            "summed": is_close(scores / (weights.shape[-1] - START), real),
            "all_rows": is_close(scores, looking_back(PERIOD - 1, PERIOD - 1)),
            "future": not scores.any(),
        }
        name_one(mistakes, scores, real)


def _induction_heads(heads: Any, fall: Any) -> None:
    scores, named = looking_back(PERIOD - 1), {*map(tuple, as_heads(heads, (_MOST_INDUCTIVE, 2)))}
    ranked = sorted(np.ndindex(scores.shape), key=lambda at: -scores[at])[:_MOST_INDUCTIVE]
    if named == {*ranked}:
        fail("count_from_one")
    if missing := {(layer + 1, head + 1) for layer, head in ranked} - named:
        fail("not_the_highest", count=len(missing))
    real = falls_by(GPT, PROMPT, REST, *(("decoder", *at) for at in ranked))
    if not is_close(as_array(fall, ()), real, 0.01):
        fail("other_fall")


# Each one's check, and the names that it reads.
EXERCISES: dict[int, tuple[Any, ...]] = {
    1: (_positional_encoding, "positional_encoding"),
    2: (_causal_mask, "causal_mask"),
    3: (_attention, "attention"),
    4: (_own_matrix, "my_trace"),
    5: (_fall, "fall"),
    6: (_key_head, "key_head"),
    7: (_induction_scores, "induction_scores"),
    8: (_induction_heads, "induction_heads", "induction_fall"),
}
