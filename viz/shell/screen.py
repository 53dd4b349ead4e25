"""One whole screen, from the top down."""

from pathlib import Path

import streamlit as st

from model.errors import EmptyTextError, InputError, TooLongError
from model.loading import AUTO, choose_model
from model.trace import Trace
from viz import runs
from viz.explorer.packing import out_of_range
from viz.notes import notes_on_confidence, notes_on_text
from viz.pages import attention, positions, state
from viz.pages.drawing import draw, plain_text
from viz.pages.header import header
from viz.text import Strings, strings
from viz.view import View

_STYLE = Path(__file__).with_name("style.css")
_PANELS = {"attention": attention.panels, "positions": positions.panels}


def screen() -> None:
    state.read_address()
    visitor = state.visitor()
    if visitor.view.model not in (AUTO, *runs.offered_models()):
        state.drop(["model"])
    say = strings(visitor.view.language)
    st.set_page_config(page_title=say("app.name"), page_icon="🔭", layout="wide")
    st.html(_STYLE)
    header(say)

    view = visitor.view
    try:
        run = runs.run(choose_model(view.model, view.text), view.text, view.target)
    except InputError as error:
        state.write_address()
        st.html(plain_text(refusal=_refusal(error, say)))
        return
    state.drop(out_of_range(run, view))
    state.write_address()

    view = visitor.handed_over
    notes = _notes(run.trace, visitor.dropped, say)
    result = plain_text(translation=run.trace.translation, about=_about(view, run.trace, say))
    warning = plain_text(note=" ".join(notes)) if notes else ""
    st.html(f'<div class="result">{result}</div>{warning}')
    if view.page == "positions":
        positions.controls(view, run, say)
    for panel in _PANELS[view.page](view, run, say):
        draw(panel)


def apologise(_: Exception) -> bool:
    """Stands in for a traceback, which Streamlit has already written to the log."""
    st.html(plain_text(refusal=strings(state.visitor().view.language)("app.failed")))
    return True


def _refusal(error: InputError, say: Strings) -> str:
    if isinstance(error, EmptyTextError):
        return say("note.empty")
    if isinstance(error, TooLongError):
        return say(f"note.too_long_{error.side}", limit=error.limit)
    return say("note.model_failed", reason=error)


def _about(view: View, trace: Trace, say: Strings) -> str:
    about = say.table["model"].get(trace.model, "")
    return say("app.picked", model=trace.model, about=about) if view.model == AUTO else about


def _notes(trace: Trace, dropped: list[str], say: Strings) -> list[str]:
    translator = runs.translator(trace.model)
    notes = notes_on_text(translator, trace.encoder.tokens, trace.predicted_tokens, say)
    if trace.target_given or not notes:  # any other note already explains an unsure model
        notes += notes_on_confidence(trace, say)
    if dropped:
        notes.append(say("note.dropped", names=", ".join(dropped)[:200]))
    return notes
