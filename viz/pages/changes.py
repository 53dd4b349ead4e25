"""What a model has changed since 2017, read from its config."""

from headscope.model.config import Config, Design, StackConfig
from headscope.viz.panels import Changes, Panel, Table, Text
from headscope.viz.text import Strings

_BASE = StackConfig(layers=6, heads=8, d_k=64, d_ff=2048)  # table 3
_PAPER = Config(37_000, 512, _BASE, _BASE, end_id=0, start_id=0)
_OPENS: dict[str, Changes] = {
    "stacks": {"page": "attention"},
    "size": {"page": "heads"},
    "positions": {"page": "positions", "picture": "table"},
    "segments": {"page": "positions", "picture": "sum"},
    "norm": {"page": "inside", "part": "rest"},
    "feed_forward": {"page": "inside", "part": "feed_forward"},
    "head_norm": {"page": "inside", "part": "projections"},
    "head_width": {"page": "inside", "part": "heads"},
    "keys": {"page": "inside", "part": "projections"},
    "scores": {"page": "inside", "part": "cell"},
    "embeddings": {"overview": "tokens"},
    "output": {"page": "decoding"},
}


def since_the_paper(config: Config, say: Strings) -> list[Panel]:
    """Nothing, for a model of the paper's own design."""
    if config.purpose == "translate" and config.design == Design():
        return []
    then, now = _described(_PAPER, say), _described(config, say)
    changed = [name for name in _OPENS if then[name] != now[name]]
    rows = [
        [(text, -at) for text in (say(f"since.{name}"), then[name], now[name])]
        for at, name in enumerate(changed)
    ]
    columns = [(say(f"since.{name}"), "") for name in ("part", "paper", "now")]
    table = Table(columns, rows, [_OPENS[name] for name in changed], 0, of_words=True)
    return [Text("heading", say("since.title")), table]


def _described(config: Config, say: Strings) -> dict[str, str]:
    design, stack = config.design, next(iter(config.stacks.values()))
    norm = "LayerNorm" if design.norm == "layer" else "RMSNorm"
    activation = say(f"activation.{design.activation}")
    output = "own_matrix" if design.output == "linear" and not design.tied_output else design.output
    return {
        "stacks": say(f"since.{config.purpose}"),
        "size": say.shape(config),
        "positions": say(f"since.{design.positions}"),
        "segments": say("since.two_segments" if design.segments > 1 else "since.no_segments"),
        "norm": say("since.norm_before" if design.pre_norm else "since.norm_after", norm=norm),
        "feed_forward": say("since.gated", activation=activation) if design.gated else activation,
        "head_norm": say("since.normalised" if design.query_key_norm else "since.unnormalised"),
        "head_width": _head_width(stack, config.d_model, say),
        "keys": say("since.shared" if stack.group > 1 else "since.own", count=stack.group),
        "scores": say("experiments.divided" if design.scale_scores else "experiments.undivided"),
        "embeddings": say("since.scaled" if design.scale_embeddings else "since.unscaled"),
        "output": say(f"since.{output}"),
    }


def _head_width(stack: StackConfig, d_model: int, say: Strings) -> str:
    if stack.heads * stack.d_k == d_model:
        return say("since.even_share")
    return say("since.own_width", d_k=stack.d_k, together=stack.heads * stack.d_k)
