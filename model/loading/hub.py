"""Models on the Hugging Face hub. Only `look_up` and `download` use the network."""

import errno
import io
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

import huggingface_hub as hf
from huggingface_hub import constants, errors
from huggingface_hub.file_download import repo_folder_name
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]
from tqdm import tqdm

from headscope.model.config import Config
from headscope.model.errors import InputError, one_line
from headscope.model.loading.families import describe, faults_reported, missing_file
from headscope.model.loading.files import GENERATION
from headscope.model.loading.limits import check_config_file
from headscope.model.loading.weights import INDEX, WEIGHT_FILES, shards
from headscope.model.names import with_publisher

_PATIENCE = 6  # seconds; left to itself, the library retries for much longer
_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


@dataclass(frozen=True)
class Offer:
    """What a download would fetch."""

    name: str
    config: Config
    files: dict[str, int]  # the bytes of each, with the weights last

    @property
    def size(self) -> int:
        return sum(self.files.values())


def is_id(name: str) -> bool:
    try:
        validate_repo_id(name)
    except errors.HFValidationError:
        return False
    return "/" in name


def downloaded_folder(name: str) -> Path | None:
    if not is_id(name):
        return None
    folders, short_name = _snapshots(name), name.partition("/")[2]
    if with_publisher(short_name) == name:  # transformers caches it under the name it was given
        folders += _snapshots(short_name)
    for folder in folders:
        with suppress(ValueError, OSError):
            if not missing_file(folder, describe(folder, name)):
                return folder
    return None


def look_up(name: str) -> Offer:
    """Fetches only config.json and any list of shards, so that a refusal comes early."""
    with _asking_the_hub(name, "offline"):
        if (size := _size(name, "config.json")) is None:
            raise InputError("incomplete", name=name, file="config.json")
        check_config_file(size, name)
        description = describe(_fetch(name, "config.json", lambda _: None).parent, name)
        family = description.family
        size_of = cache(partial(_size, name))

        def has(file: str) -> bool:
            return size_of(file) is not None

        optional = [*filter(has, [GENERATION, *family.optional_files])]
        needed = [*family.needed(has), weights := next(filter(has, WEIGHT_FILES), WEIGHT_FILES[0])]
        if weights.endswith(INDEX):
            check_config_file(size_of(weights) or 0, name, weights)
            index = _fetch(name, weights, lambda _: None)
            with faults_reported(name):
                needed += shards(index)
        if absent := next((file for file in needed if not has(file)), None):
            raise InputError("incomplete", name=name, file=absent)
        files = {file: size_of(file) or 0 for file in optional + needed}
    return Offer(name, description.config, files)


def download(offer: Offer, progress: Callable[[float], object]) -> None:
    """Tells `progress` the share that has arrived."""
    arrived = 0

    def count(more: int) -> None:
        nonlocal arrived
        arrived += more
        progress(min(max(arrived / max(offer.size, 1), 0), 1))

    with _asking_the_hub(offer.name, "interrupted"):
        for file in offer.files:
            _fetch(offer.name, file, count)
    progress(1)


def _snapshots(name: str) -> list[Path]:
    """The cached versions of the main branch: the current one, then the rest from the newest.

    Any program that fetches one file of an updated model makes that lone file the current one.
    """
    cached = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=name, repo_type="model"))
    with suppress(OSError, ValueError):
        refs = [ref for ref in cached.glob("refs/**/*") if ref.is_file()]
        main = {ref.read_text().strip() for ref in refs if ref == cached / "refs" / "main"}
        other_branches = {ref.read_text().strip() for ref in refs} - main
        found = [each for each in cached.glob("snapshots/*") if each.name not in other_branches]
        return sorted(found, key=lambda each: (each.name not in main, -each.stat().st_mtime))
    return []


def _size(name: str, file: str) -> int | None:
    """None if the model has no such file."""
    try:
        url = hf.hf_hub_url(name, file)
        return hf.get_hf_file_metadata(url, timeout=_PATIENCE).size or 0
    except errors.HfHubHTTPError as error:
        # A mirror may not say what was not found. If it is the model, config.json is asked first.
        is_absent = error.response.status_code == HTTPStatus.NOT_FOUND and file != "config.json"
        if is_absent or isinstance(error, errors.RemoteEntryNotFoundError):
            return None
        raise


def _fetch(name: str, file: str, count: Callable[[int], None]) -> Path:
    class Counter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            count(int(n or 0))

    return Path(hf.hf_hub_download(name, file, tqdm_class=Counter))


@contextmanager
def _asking_the_hub(name: str, otherwise: str) -> Iterator[None]:
    """Turns any failure into one line."""
    constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.HF_HUB_DISABLE_XET = True  # it reports progress from threads that cannot draw
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the hub's HTTP client has errors of its own
        raise _refusal(error, name, otherwise) from error


def _refusal(error: Exception, name: str, otherwise: str) -> InputError:
    is_wrapped = isinstance(error, errors.LocalEntryNotFoundError)
    match error.__cause__ if is_wrapped else error:
        case errors.OfflineModeIsEnabled():
            return InputError("offline_mode", name=name)
        case UnicodeEncodeError(object=header) if header.startswith("Bearer"):
            return InputError("token_rejected", name=name)
        case errors.HfHubHTTPError(response=response) as answer:
            status = response.status_code
            # Without a token, 401 is also the answer for a model that is gated or does not exist.
            if status == 401 and "authorization" in response.request.headers:
                return InputError("token_rejected", name=name)
            if isinstance(answer, errors.GatedRepoError):
                return InputError("gated", name=name)
            absent = status == 404 or isinstance(answer, errors.RepositoryNotFoundError)
            return InputError("missing" if absent else "refused", name=name, status=status)
        case OSError() as fault if fault.filename or fault.errno in _NO_ROOM:
            folder = constants.HF_HUB_CACHE
            return InputError("cache", name=name, folder=folder, detail=one_line(fault))
    return InputError(otherwise, name=name, detail=one_line(error))
