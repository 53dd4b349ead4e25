"""An export's two forms: one file that needs no network, or a folder for a static host."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from headscope.model.errors import InputError
from headscope.model.files import staged
from headscope.viz.web import bundle
from headscope.viz.web.document import GENERATOR, OWN_HOST, pieces, self_contained

INDEX = "index.html"
LARGEST_FILE = 8_000_000  # bytes. GitHub's upload takes 25 MiB
_DIGITS = 16  # of a file's hash, which is its name, so that no browser keeps an outdated one
_OUR_FILES = f"headscope-{'[0-9a-f]' * _DIGITS}.bin"


@dataclass(frozen=True)
class Handout:
    title: str
    language: str
    without_scripts: str
    blocks: Mapping[str, bytes]  # from `Site.blocks`
    models: Mapping[str, bytes]

    def as_file(self) -> bytes:
        return self._page({**self.blocks, **self._worker()}, self.models, has_files=False)

    def as_site(self) -> dict[str, bytes]:
        """By file name. The index holds what every step needs, and blocks.js fetches the rest."""
        files: dict[str, bytes] = {}
        listed: dict[str, list[dict[str, object]]] = {}
        apart = {**self.blocks, **self.models}
        within = {"site": apart.pop("site"), **self._worker()}
        for block, data in apart.items():
            for piece in pieces(data, LARGEST_FILE):
                name = f"headscope-{hashlib.sha256(piece).hexdigest()[:_DIGITS]}.bin"
                files[name] = piece
                listed.setdefault(block, []).append({"name": name, "size": len(piece)})
        within["files"] = json.dumps(listed).encode()
        return files | {INDEX: self._page(within, {}, has_files=True)}

    def _worker(self) -> dict[str, bytes]:
        return {"worker": bundle.script("model/worker.js").encode()} if self.models else {}

    def _page(
        self, blocks: Mapping[str, bytes], late: Mapping[str, bytes], has_files: bool
    ) -> bytes:
        page = self_contained(
            self.title,
            self.language,
            entry="hosts/export/main.js",
            styles=("hosts/export/page.css",),
            blocks=blocks,
            late_blocks=late,
            without_scripts=self.without_scripts,
            has_files=has_files,
        )
        return page.encode(errors="replace")


def check_site_folder(folder: Path) -> None:
    """Whoever names a folder has not asked for the loss of a page of their own."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"cannot write in {folder}, which is a file")
    if (index := folder / INDEX).exists() and not _head_has(index, GENERATOR):
        raise InputError(f"{index} is not Headscope's, so it is kept; name another folder")
    for page in folder.glob("*.htm*"):  # an earlier export's index, under another name
        if page.name != INDEX and _head_has(page, GENERATOR, OWN_HOST):
            raise InputError(f"{page} needs the files that would be deleted; name another folder")


def _head_has(page: Path, *marks: str) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as file:
        head = file.read(1000)
    return all(mark.encode() in head for mark in marks)


def write_site(folder: Path, files: Mapping[str, bytes]) -> None:
    """An earlier export's files are deleted, since they may hold answers that are now withheld."""
    check_site_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with staged(folder, last=INDEX) as staging:
        for name, data in files.items():
            (staging / name).write_bytes(data)
    for earlier in folder.glob(_OUR_FILES):
        if earlier.name not in files:
            earlier.unlink()
