"""The presenter's key. It is kept between runs, so that an open tab survives a restart."""

import os
import re
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from platformdirs import user_config_path

KEY_VARIABLE = "HEADSCOPE_PRESENTER_KEY"
_WHOLE_KEY = re.compile(rb"[A-Za-z0-9_-]{16,}")


def presenter_key() -> str:
    return os.environ.get(KEY_VARIABLE) or _stored_key()


def is_key(given: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), presenter_key().encode())


def presenter_link(address: str) -> str:
    return f"{address.rstrip('/')}/presenter/{quote(presenter_key(), safe='')}"


@cache
def _stored_key() -> str:
    """Where nothing can be written, a new one that lasts for this run."""
    new = secrets.token_urlsafe(16)
    with suppress(OSError, RuntimeError):  # the second: a user with no home folder
        file = user_config_path("headscope", appauthor=False) / "presenter-key"
        return _read(file) or _store(file, new)
    return new


def _read(file: Path) -> str:
    """Empty if it is missing or damaged."""
    with suppress(OSError):
        file.chmod(0o600)  # a copy from a backup may have lost this
    with suppress(FileNotFoundError):
        if _WHOLE_KEY.fullmatch(key := file.read_bytes().strip()):
            return key.decode()
    return ""


def _store(file: Path, key: str) -> str:
    """Of servers that start together, all take the first one's key."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock"), timeout=5):
        if earlier := _read(file):
            return earlier
        file.touch(mode=0o600)
        file.write_text(f"{key}\n", encoding="ascii")
    return key
