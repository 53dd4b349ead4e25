"""The toy's training, with every frame at once: `Training` in web/pictures/learning.js."""

from typing import TYPE_CHECKING, Any

import numpy as np

from headscope.model.toy.language import (
    AND,
    ENGLISH,
    LENGTHS,
    LONG,
    OBJECT,
    SHORT,
    SUBJECT,
    Pair,
    unseen,
)
from headscope.model.trace import Floats
from headscope.viz.pages.scene import BareScene
from headscope.viz.text import Strings
from headscope.viz.view import View

if TYPE_CHECKING:
    from headscope.model.toy.runs import ToyTraining

# For each picture, the runs that it shows.
_RUNS = {
    "bands": ["plain"],
    "alone": ["plain"],
    "chain": ["plain", "recurrent"],
    "recurrent": ["plain", "recurrent"],
    "mask": ["plain", "mask"],
    "positions": ["plain", "positions"],
    "residual": ["plain", "residual"],
    "padding": [],
}
PICTURES = (*_RUNS,)
NUMBERS = {"bands": "alone", "chain": "recurrent"}
_GLOSSES = ENGLISH | {SUBJECT: "(subject)", OBJECT: "(object)", AND: "and"}


def toy(scene: BareScene) -> dict[str, object]:
    return {"toy": _padding() if scene.view.learning == "padding" else _training(scene)}


def runs_shown(view: View) -> list[str]:
    return _RUNS[view.learning] if view.page == "learning" else []


def _training(scene: BareScene) -> dict[str, object]:
    say, name = scene.say, scene.view.learning
    runs = scene.runner.trained(runs_shown(scene.view), scene.progress)
    pair = LONG if name == "recurrent" else SHORT
    return {
        "sentence": " ".join(pair.source).replace(" -", ""),
        "source": [*(_label(word, say) for word in pair.source), {"text": say("token.end")}],
        "target": pair.target,
        "aligned": [[*map(ENGLISH.get, pair.source)].index(word) for word in pair.target],
        "unseen": len(unseen()),
        "lengths": LENGTHS,
        "vector": _short(runs[1].memory(pair)) if name == "chain" else None,
        "runs": [_run(run, pair, "decoder" if name == "mask" else "cross") for run in runs],
    }


def _padding() -> dict[str, object]:
    from headscope.model.toy.runs import padding  # it needs torch

    return {"padding": vars(padding())}


def _run(run: "ToyTraining", pair: Pair, kind: str) -> dict[str, object]:
    frames = [
        {
            "step": frame.step,
            "written": frame.written[pair],
            "right": frame.share_right(),
            "by_length": [frame.share_right([length]) for length in LENGTHS],
            "weights": _short(frame.attention[kind]) if pair == SHORT and frame.attention else None,
        }
        for frame in run.frames
    ]
    return {"parameters": run.parameters, "losses": _short(run.losses), "frames": frames}


def _label(word: str, say: Strings) -> dict[str, str]:
    return {"text": word, "note": _GLOSSES.get(word, "") if say.language == "en" else ""}


def _short(numbers: Floats | list[float]) -> Any:
    """With no more digits than are worth sending."""
    return np.array(numbers, dtype=float).round(4)
