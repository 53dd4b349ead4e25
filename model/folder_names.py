"""A model's folder is shown and exported by its own name, since its path may name its user.

That name is `final` for /home/kim/final. It is `.../ko-en` where `ko-en` would mean another model,
and `.../a/final` where it has to be told from b/final.
"""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from headscope.model.bundled import AUTO, bundled_models, local_folder
from headscope.model.names import with_publisher

_ELIDED = ".../"
# No hub id looks like this. A lecture may come from another computer, so the folder need not exist.
_PATH = re.compile(r"[/~]|\.\.?(/|$)|.*\\|[A-Za-z]:/|[^:/]+/.*/")


def own_name(name: str) -> str:
    """Any name but a folder's stays as it is."""
    return own_names([name]).get(name, name)


def own_names(names: Iterable[str]) -> dict[str, str]:
    """For each of them that is a folder, a name that tells it from the others."""
    folders = {name: _parts(name) for name in names if _is_folder(name)}
    return {name: _shortest(parts, {*folders.values()}) for name, parts in folders.items()}


def folder_called(name: str, offered: Sequence[str]) -> str | None:
    """The one offered folder that has this own name."""
    if name in offered or not (name.startswith(_ELIDED) or _is_free(name)):
        return None
    ending = tuple(name.removeprefix(_ELIDED).split("/"))
    folders = {_parts(each): each for each in offered if _is_folder(each)}
    found = [each for parts, each in folders.items() if parts[-len(ending) :] == ending]
    return found[0] if len(found) == 1 else None


def _shortest(parts: tuple[str, ...], all_folders: set[tuple[str, ...]]) -> str:
    count, others = 1, all_folders - {parts}
    while any(other[-count:] == parts[-count:] for other in others):
        count += 1
    ending = "/".join(parts[-count:])
    return ending if _is_free(ending) else _ELIDED + ending


def _is_free(name: str) -> bool:
    """Whether it can mean no other model."""
    if "/" in name or _PATH.match(name) or with_publisher(name) != name:
        return False
    return name not in ("", AUTO, *bundled_models())


def _is_folder(name: str) -> bool:
    if name.startswith(_ELIDED) or name in (AUTO, *bundled_models()):
        return False
    return bool(_PATH.match(name) or local_folder(name))


def _parts(name: str) -> tuple[str, ...]:
    """With ~ for the home folder. A link keeps the name that the user gave it."""
    if folder := local_folder(name):
        path, home = Path(os.path.abspath(folder)), os.path.expanduser("~")  # noqa: PTH100, PTH111
        if path.is_relative_to(home):
            return "~", *path.relative_to(home).parts
        name = str(path)
    return tuple(re.split(r"[/\\]+", name.rstrip("/\\")))
