"""Reading users' files as text, and writing files whole or not at all."""

import codecs
import os
import re
import secrets
import shutil
import socket
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import psutil

from headscope.model.errors import InputError
from headscope.model.tokens.text import MOST_CHARACTERS

PARTIAL = ".partial-"  # begins the name of a folder of files that are being written
_PARTIAL_NAME = re.compile(r"\.partial-(?P<computer>[0-9a-f]{8})-(?P<process>\d{1,9})-[0-9a-f]{8}")
_DAY = 24 * 3600
_CHUNK = 5 * MOST_CHARACTERS  # bytes; no character takes more than 4
# Western Windows text can pass for CP949 too, but only for its rare syllables.
_COMMON_IN_CP949 = re.compile(rb"[\xa1-\xc8][\xa1-\xfe]")


def decode_lines(data: bytes, name: str) -> list[str]:
    """The lines of a file that an editor or a spreadsheet saved; `name` is for the message."""
    try:
        text = data.decode(_encoding_of(data))
    except UnicodeDecodeError as error:
        raise InputError("encoding", name=name) from error
    if "\0" in text:
        raise InputError("encoding", name=name)
    return re.split(r"\r\n|\r|\n", text.removesuffix("\n").removesuffix("\r"))


def _encoding_of(data: bytes) -> str:
    """By rule, because a statistical guess takes short UTF-8, such as "3×4", for CP949."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    is_utf8 = data.decode(errors="ignore").encode() == data
    return "cp949" if not is_utf8 and _COMMON_IN_CP949.search(data) else "utf-8-sig"


def read_lines(stream: BinaryIO, name: str) -> list[str]:
    """Stops reading at a line that is too long."""
    data = bytearray()
    while chunk := stream.read(_CHUNK):
        data += chunk
        if len(chunk) == _CHUNK and b"\n" not in chunk and b"\r" not in chunk:
            raise _too_long(f"{name}, line {len(data.splitlines())}")
    lines = decode_lines(bytes(data), name)
    check_lengths(enumerate(lines, start=1), name)
    return lines


def check_lengths(lines: Iterable[tuple[int, str]], name: str, row_name: str = "line") -> None:
    for number, line in lines:
        if len(line) > MOST_CHARACTERS:
            raise _too_long(f"{name}, {row_name} {number}")


def _too_long(where: str) -> InputError:
    return InputError(f"{where}: over the limit of {MOST_CHARACTERS:,} characters")


@contextmanager
def staged(folder: Path, last: str = "") -> Iterator[Path]:
    """A folder to write into. Once all its files are whole, they replace those in `folder`."""
    try:
        with _staging_in(folder) as staging:
            yield staging
            files = sorted(staging.iterdir(), key=lambda file: file.name == last)
            for file in files:
                with file.open("ab") as opened:
                    os.fsync(opened.fileno())  # a full disk may not show until now
                if (folder / file.name).exists():
                    shutil.copymode(folder / file.name, file)
            for file in files:
                file.replace(folder / file.name)
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from error


@contextmanager
def _staging_in(folder: Path) -> Iterator[Path]:
    """Not a TemporaryDirectory: on Windows its files stay private after they are moved out."""
    computer = f"{zlib.crc32(os.fsencode(socket.gethostname())):08x}"
    _clear_abandoned(folder, computer)
    staging = folder / f"{PARTIAL}{computer}-{os.getpid()}-{secrets.token_hex(4)}"
    staging.mkdir()
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _clear_abandoned(folder: Path, computer: str) -> None:
    """What killed processes left. On a shared drive, only its age shows that of another's."""
    for left in folder.glob(f"{PARTIAL}*"):
        if not (maker := _PARTIAL_NAME.fullmatch(left.name)):
            continue
        has_ended = maker["computer"] == computer and not psutil.pid_exists(int(maker["process"]))
        with suppress(OSError):
            if has_ended or time.time() - left.stat().st_mtime > _DAY:
                shutil.rmtree(left)


def check_not_an_input(output: Path, inputs: Iterable[Path]) -> None:
    """Under any name or link."""
    for file in inputs if output.is_file() else ():
        if file.is_file() and output.samefile(file):
            raise InputError(f"cannot write {output}, since {file} is an input; name another file")


def write_whole(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
        path.write_bytes(data)
        return
    path = path.resolve()
    with staged(path.parent) as staging:
        (staging / path.name).write_bytes(data)
