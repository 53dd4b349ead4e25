"""A lecture's words as ordinary HTML, for a preview that runs no scripts.

Such previews may ignore <noscript>, so this is content like any other, until the page removes it.
"""

from html import escape

from headscope.viz.lecture import Lecture
from headscope.viz.pages.presenting import words_of
from headscope.viz.panels import Formula, Group, Hidden, Option, Panel, Text, Words
from headscope.viz.text import Strings
from headscope.viz.text.formulas import math_tree

_SHOWN = ("note", "reading", "formula", "choices", "answer")  # a task needs its picture
# Where scripts do run, the words only appear if the picture is slow to come, or fails to.
_LOOK = """<style>
#without-scripts { max-width: 40em; margin: auto; padding: 1em; font: 17px/1.5 system-ui;
  overflow-wrap: anywhere; color: #222; background: #fff }
#without-scripts > aside { padding: 0.6em 1em; border-left: 4px solid #e0a400; background: #fcf3dc }
#without-scripts :is(details, summary) { margin-block: 0.5em }
#without-scripts summary :is(div, p) { display: inline }
#without-scripts .plain { white-space: pre-line }
[data-scripts] main:has(+ #without-scripts) { display: none }
[data-scripts] #without-scripts { animation: wait 2s }
@keyframes wait { from, to { visibility: hidden } }
</style><script>document.documentElement.dataset.scripts = ""</script>"""


def without_scripts(title: str, lecture: Lecture, say: Strings) -> str:
    parts = [f"<h1>{escape(title)}</h1>", f"<aside>{escape(say('export.no_scripts'))}</aside>"]
    for number, step in lecture.numbered():
        words = words_of(step, say)
        parts.append(f"<h2>{number}. {escape(step.title)}</h2>")
        parts += [_of_panel(panel) for name in _SHOWN for panel in words[name]]
    return f'<div id="without-scripts">{_LOOK}{"".join(parts)}</div>'


def _of_panel(panel: Panel) -> str:
    match panel:
        case Formula(latex):
            return f"<p>{_of_tree(math_tree(latex))}</p>"
        case Hidden(label, text):
            return f"<details><summary>{escape(label)}</summary>{_of_words(text)}</details>"
        case Option(text, verdict, why) if verdict:
            reason = f"<b>{escape(verdict)}</b>{_of_words(why)}"
            return f"<details><summary>{_of_words(text)}</summary>{reason}</details>"
        case Option(text) | Text(text=text):
            return _of_words(text)
    assert isinstance(panel, Group)
    return "".join(map(_of_panel, panel.children))


def _of_words(words: Words) -> str:
    return f'<p class="plain">{escape(words)}</p>' if isinstance(words, str) else _of_tree(words)


def _of_tree(tree: Words) -> str:
    """As `built` in web/panels/words.js, so whatever was typed stays text."""
    if isinstance(tree, str):
        return escape(tree)
    tag, attributes, *children = tree
    listed = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    if tag in ("br", "hr"):
        return f"<{tag}>"
    return f"<{tag}{listed}>{''.join(map(_of_tree, children))}</{tag}>"
