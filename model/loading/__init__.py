"""From a model's name, folder or hub id to a TextModel."""

from pathlib import Path
from weakref import WeakValueDictionary

from headscope.model.bundled import bundled_models, local_folder
from headscope.model.errors import InputError
from headscope.model.loading.families import read_checkpoint
from headscope.model.names import full_name
from headscope.model.text_model import TextModel

OPEN: WeakValueDictionary[str, TextModel] = WeakValueDictionary()  # since a Trace has only a name


def load(name: str | Path, download: bool = False) -> TextModel:
    """Open a bundled model, a folder or a hub model. Only `download` lets it use the network."""
    if isinstance(name, Path):  # always a folder, though Path("./ko-en") drops its "./"
        name = str(name.expanduser().absolute())
    name = full_name(name)
    if download:
        fetch(name)
    OPEN[name] = loaded = read_checkpoint(local_folder(name) or _from_the_hub(name), name)
    return loaded


def fetch(name: str, always_shown: bool = True) -> None:
    """Download a hub model that is not here yet, with a progress bar."""
    if local_folder(name):
        return
    from tqdm import tqdm

    from headscope.model.loading import hub

    if hub.is_id(name) and not hub.downloaded_folder(name):
        offer = hub.look_up(name)
        hidden = False if always_shown else None  # None: unless this is a terminal
        with tqdm(desc=name, total=offer.size, unit="B", unit_scale=True, disable=hidden) as bar:
            hub.download(offer, lambda share: bar.update(round(share * offer.size) - bar.n))


def _from_the_hub(name: str) -> Path:
    from headscope.model.loading import hub  # slow to import, and bundled models need none of it

    if not hub.is_id(name):
        raise InputError("no_model", name=name, bundled=", ".join(bundled_models()))
    if folder := hub.downloaded_folder(name):
        return folder
    error = InputError("not_downloaded", name=name)
    error.add_note(f"From Python, headscope.load({name!r}, download=True) downloads it.")
    raise error
