"""The tables from which a live page makes its labels and notes, so that none is written twice."""

from headscope.model.analysis.unsure import UNSURE_BELOW
from headscope.model.tokens import hangul
from headscope.viz.text import notes
from headscope.viz.text.examples import examples


def label_tables() -> dict[str, object]:
    """`Tables` in labels.js."""
    glossed = (example for example in examples("en").values() if example.glosses)
    return {
        "glosses": [(each.glossed.rstrip("."), each.glosses) for each in glossed],
        "particles": hangul.particles_pattern(),
        "initials": hangul.INITIALS,
        "vowels": hangul.VOWELS,
        "finals": hangul.FINALS,
        "meetings": [_meetings(final) if final else {} for final in range(len(hangul.FINALS))],
    }


def note_tables() -> dict[str, object]:
    """`Tables` in notes.js."""
    return {
        "unsure_below": UNSURE_BELOW,
        "most_listed": notes.MOST_LISTED,
        "spelled_out_up_to": notes.SPELLED_OUT_UP_TO,
        "units": notes.UNITS,
    }


def _meetings(final: int) -> dict[str, tuple[str, str]]:
    """By the next initial's number; and by the whole syllable, where the vowel i changes it."""
    meetings = {}
    for initial in range(len(hangul.INITIALS)):
        syllables = [chr(ord("가") + initial * 21 * 28 + at) for at in range(21 * 28)]
        usual = meetings[str(initial)] = hangul.meet(final, syllables[0])
        with_i = {syllable: hangul.meet(final, syllable) for syllable in syllables[-28:]}
        meetings |= {syllable: said for syllable, said in with_i.items() if said != usual}
    return meetings
