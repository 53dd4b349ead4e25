"""The formulas of the model in use, in LaTeX. They follow its design, not always the paper's."""

import re
from functools import cache
from itertools import product
from typing import Any

from headscope.model.config import BASE, Config, Design
from headscope.model.interventions import UNCHANGED, Interventions
from headscope.model.trace import AttentionTrace
from headscope.viz.figures import palette
from headscope.viz.text.formulas import math_tree

_FUNCTIONS = {"swish": "swish", "gelu": "GELU", "gelu_tanh": "GELU", "relu": "ReLU"}


def tinted(symbol: str, role: str) -> str:
    return rf"{{\color{{{palette.ROLES[role]}}}{{{symbol}}}}}"


Q, K, V = tinted("Q", "query"), tinted("K", "key"), tinted("V", "value")
DRIFT = r"\cos(x^{(0)}, x^{(\ell)}) = x^{(0)} \cdot x^{(\ell)} / (\|x^{(0)}\| \, \|x^{(\ell)}\|)"


def attention(scaled: bool = True, biased: bool = False, masked: bool = False) -> str:
    scores = rf"{Q}{K}^T"
    if scaled:
        scores += r" / \sqrt{d_k}"
    if biased:
        scores += " + B"
    if masked:
        scores += " + M"
    return rf"\mathrm{{softmax}}({scores})\,{V}"


def attention_of(record: AttentionTrace) -> str:
    return attention(record.scaled, record.bias is not None, record.mask is not None)


def projections(design: Design, is_cross: bool, turned: bool = False) -> list[str]:
    asking, answering = (r"X_{\mathrm{dec}}", r"X_{\mathrm{enc}}") if is_cross else ("X", "X")
    made = ((Q, asking, "Q"), (K, answering, "K"), (V, answering, "V"))
    products = {n: _linear(x, n, design.has_bias(n)) for _, x, n in made}
    if design.query_key_norm:
        products |= {n: rf"\mathrm{{RMSNorm}}({products[n]})" for n in "QK"}
    products |= {n: f"R_{{pos}}({products[n]})" for n in "QK" if turned}
    return [f"{name} = {products[n]}" for name, _, n in made]


def multi_head(design: Design) -> str:
    heads = r"\mathrm{Concat}(\mathrm{head}_1, \dots, \mathrm{head}_h)"
    return r"\mathrm{MultiHead} = " + _linear(rf"{heads}\,", "O", design.has_bias("O"))


def residual(design: Design, changes: Interventions = UNCHANGED) -> str:
    norm = r"\mathrm{LayerNorm}" if design.norm == "layer" else r"\mathrm{RMSNorm}"
    plus = "" if changes.no_residual else "x + "
    if changes.no_norm:
        return rf"{plus}\mathrm{{Sublayer}}(x)"
    if design.pre_norm:
        return rf"{plus}\mathrm{{Sublayer}}({norm}(x))"
    return rf"{norm}({plus}\mathrm{{Sublayer}}(x))"


def feed_forward(design: Design, changes: Interventions = UNCHANGED) -> str:
    if changes.no_feed_forward:
        return r"\mathrm{FFN}(x) = 0"
    first = _linear("x", "1", design.biases)
    if design.activation == "relu":
        hidden = rf"\max(0, {first})"
    else:
        hidden = rf"\mathrm{{{_FUNCTIONS[design.activation]}}}({first})"
    if design.gated:
        gate = "(x W_{gate} + b_{gate})" if design.biases else "x W_{gate}"
        hidden = rf"({hidden} \odot {gate})"
    return r"\mathrm{FFN}(x) = " + _linear(rf"{hidden}\,", "2", design.biases)


def _linear(x: str, name: str, has_bias: bool) -> str:
    return f"{x} W_{name} + b_{name}" if has_bias else f"{x} W_{name}"


@cache
def for_the_browser(config: Config) -> dict[str, list[Any]]:
    """Typeset for web/pictures, which puts a number in place of each @name.

    The digits in a key say, in turn, whether scores are scaled, biased and masked.
    """
    design, angle = config.design, "(pos / @base^{2i/@width})"
    q, k = tinted("q", "query"), tinted("k", "key")
    terms = "E_{token}"
    if design.scale_embeddings:
        terms = rf"\sqrt{{{config.d_model}}} \cdot {terms}"
    if design.segments:
        terms += " + S_{segment}"
    latex = {
        "product": rf"{q} \cdot {k} = (@q)(@k) + \dots = @product",
        "weight": r"e^{@exponent} / \sum_j e^{s_j} = @weight",
        "sine": rf"\mathrm{{PE}}_{{(pos,\,2i)}} = \sin{angle}",
        "cosine": rf"\mathrm{{PE}}_{{(pos,\,2i+1)}} = \cos{angle}",
        "similarity": r"\cos(\mathrm{PE}_p, \mathrm{PE}_q) = (2/@width) \sum_i "
        rf"\cos((p - q) / {BASE:.0f}^{{2i/@width}})",
    }
    for is_on in (False, True):
        added = terms + r" + \mathrm{PE}_{pos}" if is_on else terms
        normalised = rf"\mathrm{{LayerNorm}}({added})" if design.input_norm else added
        latex[f"sum{is_on:d}"] = f"x_{{pos}} = {normalised}"
    for scaled, biased, masked in product((False, True), repeat=3):
        if not biased or design.positions == "relative":
            latex[f"attention{scaled:d}{biased:d}{masked:d}"] = attention(scaled, biased, masked)
            worked = r" / \sqrt{@d_k}" if scaled else ""
            if biased:
                worked += r" \; @bias"
            latex[f"score{scaled:d}{biased:d}"] = f"@product{worked} = @score"
    return {name: math_tree(re.sub(r"@\w+", r"{\\text{\g<0>}}", x)) for name, x in latex.items()}
