"""Which models a Runner may use, and loading them."""

from dataclasses import replace
from functools import cache

from headscope.model.ablation.untrained import untrained as with_random_weights
from headscope.model.bundled import AUTO, bundled_models, local_folder
from headscope.model.folder_names import folder_called, own_name
from headscope.model.loading import load
from headscope.model.text_model import TextModel


class ModelAccess:
    def __init__(self) -> None:
        self.offered, self._load = bundled_models(), cache(load)

    def offer(self, name: str) -> str:
        """Add a model to the menu, and return its name there."""
        if folder := folder_called(name, self.offered):
            name = f"./{name}" if local_folder(name) else folder
        self.loaded(name)
        if name not in self.offered:
            self.offered.append(name)
        return name

    def may_open(self, name: str) -> bool:
        """Whether a link or a lecture may name this model. Neither opens a folder or downloads."""
        if name == AUTO or name in self.offered or folder_called(name, self.offered):
            return True
        from headscope.model.loading import hub  # slow to import

        return hub.downloaded_folder(name) is not None and local_folder(name) is None

    def may_choose(self, name: str) -> bool:
        return False

    def loaded(self, name: str, untrained: int | None = None) -> TextModel:
        """A folder's model has the folder's own name, so no caption holds a path."""
        if folder := folder_called(name, self.offered):
            return replace(self._loaded(folder, untrained), name=name)
        return self._loaded(name, untrained)

    def _loaded(self, name: str, untrained: int | None) -> TextModel:
        if untrained is None:
            return replace(self._load(name), name=own_name(name))
        trained = self._loaded(name, None)
        return replace(trained, model=with_random_weights(trained.model, untrained))
