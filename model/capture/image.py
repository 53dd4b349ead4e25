"""Which part of a picture each token of a vision Transformer stands for."""

import math
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from headscope.model.capture.watcher import Stem, Watcher
from headscope.model.config import Kind
from headscope.model.errors import InputError, one_line
from headscope.model.from_attention.arrays import Batch, numbers
from headscope.model.notes import Note
from headscope.model.trace import Floats, Patches

_LONGEST_SIDE = 672  # pixels
_ALIKE_FROM = 0.98  # the correlation of two thumbnails of one picture
_WITHOUT = "leave image= out to see the weights as a heatmap"


def pixels_of(image: Any, item: int | None) -> Image.Image:
    """From a Pillow image, a file, or an array with its channels first or last."""
    if isinstance(image, str | PathLike):
        try:
            with Image.open(Path(image).expanduser()) as opened:
                return (ImageOps.exif_transpose(opened) or opened).convert("RGB")
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"image cannot be opened as a file: {one_line(error)}") from error
    if isinstance(image, Image.Image):
        return image.convert("RGB")
    array = np.asarray(numbers(image)) if hasattr(image, "shape") else np.empty(0)
    if array.ndim == 4:
        array = array[0] if len(array) == 1 else Batch(len(array), item).pick(array, "image")
    if array.ndim == 3 and array.shape[2] not in (1, 3, 4):
        array = array.transpose(1, 2, 0)
    array = np.atleast_3d(array)
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4) or not array.size:
        raise InputError("image must be one Pillow image, a file's path, or an array of pixels")
    if array.dtype != np.uint8:  # normalised in some way, so its range is stretched
        array = np.nan_to_num(array.astype(np.float32))
        array = np.rint(255 * (array - array.min()) / (np.ptp(array) or 1)).astype(np.uint8)
    return Image.fromarray(array[..., 0] if array.shape[2] == 1 else array).convert("RGB")


def patches_of(
    image: Image.Image, watcher: Watcher, weights: dict[Kind, Floats], item: int | None
) -> tuple[Patches, list[Note]]:
    if "encoder" not in weights:
        raise InputError(f"this model has no self-attention between patches; {_WITHOUT}")
    stem, notes = watcher.stem, []
    width, height = image.size
    if stem.image is not None:
        seen = pixels_of(stem.image, item)
        width, height = seen.size
        if not _are_alike(image, seen):  # preprocessing often crops
            image = seen
            notes.append(Note("model_input"))
    rows, columns, first = _layout(stem, weights["encoder"].shape[-1], height / width)
    scale = min(max(image.size), _LONGEST_SIDE) / max(width, height)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return Patches(np.asarray(image.resize(size)), rows, columns, first), notes


def patch_names(patches: Patches, length: int) -> list[str]:
    """A patch is named by its row and column, from 1."""
    names = [f"{row + 1},{column + 1}" for row, column in np.ndindex(patches.rows, patches.columns)]
    others = [f"extra{at + 1}" for at in range(length - len(names))]
    if len(others) == 1:
        others = ["[CLS]"]
    return [*others[: patches.first], *names, *others[patches.first :]]


def _layout(stem: Stem, length: int, height_to_width: float) -> tuple[int, int, int]:
    """The patches' rows and columns, and the first one's position."""
    parts = next((each for each in reversed(stem.joins) if sum(each) == length), [length])
    if stem.grid:
        rows, columns = stem.grid
    else:
        rows = max(round(math.sqrt(max(parts) * height_to_width)), 1)
        columns = round(rows / height_to_width)
    if rows * columns == length:
        parts = [length]
    if stem.is_shuffled or parts.count(rows * columns) != 1:
        raise InputError(
            f"the model's {length} positions are not a grid of the image's patches in order, as "
            f"when it drops or shuffles patches, or attends in windows; {_WITHOUT}"
        )
    return rows, columns, sum(parts[: parts.index(rows * columns)])


def _are_alike(one: Image.Image, other: Image.Image) -> bool:
    """In every colour, whatever each was multiplied by."""
    small = [np.asarray(x.resize((24, 24)), dtype=float).reshape(-1, 3) for x in (one, other)]
    a, b = (each - each.mean(0) for each in small)
    lengths = np.linalg.norm(a, axis=0) * np.linalg.norm(b, axis=0)
    return bool(((a * b).sum(0) >= _ALIKE_FROM * lengths).all())
