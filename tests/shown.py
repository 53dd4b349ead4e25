import atexit
import base64
import json
import re
import subprocess
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from plotly.graph_objects import Figure

from headscope.viz import panels as kinds
from headscope.viz.pages.content import content_of, scene_for
from headscope.viz.panels import Chart, Formula, Group, Table, Text
from headscope.viz.shell.messages import RUNNER
from headscope.viz.text import strings
from headscope.viz.view import View
from headscope.viz.web.packing import pack, setting
from tests.plot_attributes import KNOWN, attributes_of

# The panels that only the browser makes.
_BROWSERS = "Explorer Chip Slider Numbers Play Tabs Presenter Illustration".split()
_KINDS = vars(kinds) | {name: type(name, (SimpleNamespace,), {}) for name in _BROWSERS}
Explorer, Chip, Slider, Numbers, Play, Tabs, Presenter, Illustration = map(_KINDS.get, _BROWSERS)


@cache
def _node():
    script = Path(__file__).parent / "web/draw.mjs"
    node = subprocess.Popen(["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(node.communicate)
    return node


def _spelled(tree):
    """Typeset mathematics as its characters, and `\\sqrt` for a root."""
    if isinstance(tree, str):
        return tree
    within = "".join(map(_spelled, tree[2:]))
    return rf"\sqrt{within}" if tree[0] == "msqrt" else within


def _revived(value):
    match value:
        case {"base64": cells, "rows": rows}:
            return np.frombuffer(base64.b64decode(cells), np.float32).reshape(rows, -1)
        case {"type": "Chart", "figure": dict(figure), "source": source}:
            return Chart(Figure(figure, _validate=False), source)
        case {"type": "Chart", "figure": figure, "source": source}:
            return Chart(figure, source)
        case {"type": "Group", "style": style, "children": children, "share": _}:
            return Group(style, children)
        case {"type": "Formula", "tree": tree}:
            return Formula(_spelled(tree))
        case {"type": "Text", "style": "translation", "text": list(tree)}:
            return kinds.Text("translation", _spelled(tree))
        case {"type": str(name), **fields} if name in _KINDS:
            return _KINDS[name](**fields)
    return value


def _holding_back(value, held):
    """What the composer only passes on stays here, so that tests get the very objects back."""
    match value:
        case Figure() | Formula() | Table():
            held.append(value)
            return {"held": len(held) - 1}
        case Chart() | Group():
            return replace(value, **_holding_back(vars(value), held))
        case dict():
            return {name: _holding_back(each, held) for name, each in value.items()}
        case list() | tuple():
            return [_holding_back(each, held) for each in value]
    return value


def in_node(language, **request):
    """What the page composer makes of a `body`, of a whole `screen`, or of `clicks` on a `view`."""
    node, held = _node(), []
    sent = _holding_back(request, held) | {"setting": setting(language)}
    node.stdin.write(base64.b64encode(pack(sent)) + b"\n")
    node.stdin.flush()

    def revived(value):
        return held[value["held"]] if "held" in value else _revived(value)

    reply = json.loads(node.stdout.readline(), object_hook=revived)
    assert "error" not in reply, reply["error"]
    return reply["answer"]


class _Mark(SimpleNamespace):
    @property
    def points(self):
        """A dot's centre, a text's place, or a path's points. An arrow's tip is its first."""
        own = self.attributes
        if self.tag == "circle":
            return np.array([[own["cx"], own["cy"]]])
        written = own["d"] if self.tag == "path" else own["transform"].split("rotate")[0]
        return np.array(re.findall(r"-?[\d.]+", written), float).reshape(-1, 2)


class Shown:
    """What a View puts on screen."""

    def __init__(self, language="en", runner=RUNNER, **fields):
        self.scene = scene_for(View(**fields), runner, strings(language))
        assert self.scene.dropped == ()
        self.trace = getattr(self.scene, "trace", None)
        self.sent = {"reworded": self.scene.say.reworded, "content": content_of(self.scene)}

    @cached_property
    def panels(self):
        try:
            return in_node(self.scene.say.language, body=self.sent)
        except AssertionError as error:
            error.add_note(f"at {self.scene.view.to_query()}")
            raise

    def grid(self, kind, words=False):
        """The explorer's. Its weights are by layer and head, with the mean last."""
        selection = {"kind": kind, "words": words}
        return in_node(self.scene.say.language, body=self.sent, selection=selection)

    def find(self, kind, panels=None):
        for panel in self.panels if panels is None else panels:
            if isinstance(panel, Group):
                yield from self.find(kind, panel.children)
            elif isinstance(panel, kind):
                yield panel

    def traces(self, name=None):
        figures = [chart.figure for chart in self.find(Chart)]
        return [each for figure in figures for each in figure.data if name in (None, each.name)]

    def marks(self, name="", room=None):
        """Those whose key is that name, or begins with it and a space. `room`: (width, height)."""
        language = self.scene.say.language
        panels = in_node(language, body=self.sent, room=room) if room else self.panels
        every = (mark for each in self.find(Illustration, panels) for mark in each.marks)
        return [_Mark(**x) for x in every if not name or f"{x['key']} ".startswith(f"{name} ")]

    def cells(self, name):
        [trace] = self.traces(name)
        return trace.z.astype(float)

    def texts(self, style):
        return [text.text for text in self.find(Text) if text.style == style]

    def probabilities(self):
        """Of the original translation, before and after an experiment's change."""
        pair = re.search(r"from (\S+) to (\S+)\.( |$)", self.texts("caption")[0]).group(1, 2)
        return [0 if "×" in text else float(text) for text in pair]

    def assert_drawable(self, least_bytes=500):
        assert len(pack(self.sent)) > least_bytes  # which refuses NaN and infinity
        for chart in self.find(Chart):
            sent = chart.figure.to_dict()
            unknown = attributes_of(sent) - KNOWN
            assert not unknown, f"web/plot would ignore {unknown}"
            checked = Figure(sent).to_dict()  # which refuses or rewrites what plotly.js cannot read
            ours, theirs = (json.dumps(each["data"], sort_keys=True) for each in (sent, checked))
            assert ours == theirs
