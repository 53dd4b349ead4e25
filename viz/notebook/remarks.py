"""What an output says about weights that came from another program."""

from dataclasses import dataclass

from headscope.model.notes import NOTES
from headscope.model.trace import Trace
from headscope.viz.text import Strings, read_table

_WHOLE_ROW = 0.98  # half precision loses some
_ALWAYS_THERE = ("read", "found")


@dataclass(frozen=True)
class Remarks:
    notes: list[str]  # above the picture
    hint: str  # in small type, beneath it


def remarks_on(trace: Trace, say: Strings) -> Remarks:
    if trace.call:
        return Remarks([], "")
    table = NOTES if say.language == "en" else read_table(f"notes.{say.language}.toml")
    worded = [(note.name, table[note.name].format(**note.facts)) for note in trace.notes]
    notes = [text for name, text in worded if name not in _ALWAYS_THERE]
    least = min(x.weights.sum(-1).min() for kind in trace.kinds for x in trace.attention(kind))
    if least < _WHOLE_ROW:
        notes.append(say("notebook.short_rows", least=least))
    return Remarks(notes, " ".join(text for name, text in worded if name in _ALWAYS_THERE))
