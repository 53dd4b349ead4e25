"""Renders a chat template, as a program of its own: JSON in, JSON out.

A template is a stranger's code. Jinja's sandbox keeps it from Python and from files, but not from
running for ever or filling the memory. So chat_template.py starts this program, and can end it.
"""

import json
import sys
from datetime import datetime
from typing import Any, NoReturn

from jinja2 import TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment


class GenerationTag(Extension):
    """Some templates put this tag around an answer, which matters only in training."""

    tags = {"generation"}  # noqa: RUF012 - as Jinja declares it

    def parse(self, parser: Parser) -> nodes.Node:
        next(parser.stream)
        return nodes.Scope(parser.parse_statements(("name:endgeneration",), drop_needle=True))


def raise_exception(message: str) -> NoReturn:
    raise TemplateError(message)


def tojson(value: object, ensure_ascii: bool = False, **options: Any) -> str:
    """Jinja's own escapes HTML."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


def render(source: str, variables: dict[str, str], questions: list[str], most: int) -> list[str]:
    """With the settings and the names that transformers gives a template."""
    jinja = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[GenerationTag, loopcontrols]
    )
    jinja.filters["tojson"] = tojson
    jinja.globals.update(raise_exception=raise_exception, strftime_now=datetime.now().strftime)
    template = jinja.from_string(source)
    given = variables | {"add_generation_prompt": True, "tools": None, "documents": None}
    texts = [template.render(given, messages=[{"role": "user", "content": x}]) for x in questions]
    if max(map(len, texts)) > most:
        raise TemplateError(f"it writes more than {most:,} characters")
    return texts


if __name__ == "__main__":
    try:
        print(json.dumps({"texts": render(**json.load(sys.stdin))}))
    except Exception as error:  # a template can raise any
        print(json.dumps({"fault": " ".join(str(error)[:160].split()) or type(error).__name__}))
