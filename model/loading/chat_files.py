"""Finding a model's chat template, in each place where transformers keeps one."""

from collections.abc import Mapping
from pathlib import Path

from headscope.model.loading.files import Settings
from headscope.model.tokens.chat_template import ChatTemplate
from headscope.model.tokens.text import MOST_CHARACTERS

TEMPLATE_FILE = "chat_template.jinja"


def read_chat_template(
    folder: Path, about: Settings, special: Mapping[str, str]
) -> ChatTemplate | None:
    """`about` is tokenizer_config.json. A fault is kept for later, since only a chat meets it."""
    try:
        source = _source(folder, about)
    except (OSError, ValueError, KeyError, TypeError):
        return ChatTemplate("", fault="it cannot be read")
    if not source:
        return None
    if not isinstance(source, str):
        return ChatTemplate("", fault="it is not text")
    if len(source) > MOST_CHARACTERS:
        return ChatTemplate("", fault=f"it is longer than {MOST_CHARACTERS:,} characters")
    return ChatTemplate(source, tuple((f"{name}_token", text) for name, text in special.items()))


def _source(folder: Path, about: Settings) -> object:
    if (folder / TEMPLATE_FILE).is_file():
        with (folder / TEMPLATE_FILE).open(encoding="utf-8") as file:
            return file.read(MOST_CHARACTERS + 1)
    stored = about.get("chat_template")
    if isinstance(stored, list):  # others are for tools or documents
        stored = {each["name"]: each["template"] for each in stored}
    return stored.get("default") if isinstance(stored, dict) else stored
