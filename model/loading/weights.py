"""From the tensors that a file holds, under its own names, to a Transformer."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from headscope.model.config import Config, Side
from headscope.model.errors import InputError
from headscope.model.loading.files import DamagedFileError, read_json
from headscope.model.loading.limits import memory_needed
from headscope.model.loading.old_pickles import read_old_pickle
from headscope.model.transformer import Transformer

INDEX = ".index.json"  # ends the name of a file that lists shards
WEIGHT_FILES = tuple(  # by preference
    file + ending for file in ("model.safetensors", "pytorch_model.bin") for ending in ("", INDEX)
)
_SHARD = re.compile(r"\w[\w.+-]{0,200}\.(safetensors|bin)", re.ASCII)  # so never in another folder
_MOST_SHARDS = 2_000
_GAP = 16  # numbers between two columns of a matrix: one line of the processor's cache
_NUMBERS = torch.float32, torch.float16, torch.bfloat16, torch.float64


def weight_files(folder: Path) -> list[str]:
    """Those that hold the tensors, or should."""
    first = next((file for file in WEIGHT_FILES if (folder / file).is_file()), WEIGHT_FILES[0])
    return shards(folder / first) if first.endswith(INDEX) else [first]


def shards(index: Path) -> list[str]:
    listed = read_json(index).get("weight_map")
    files = sorted({*map(str, listed.values())}) if isinstance(listed, dict) else []
    if not 0 < len(files) <= _MOST_SHARDS or not all(map(_SHARD.fullmatch, files)):
        raise ValueError(f"{index.name} does not list shards in its own folder")
    return files


def read_tensors(folder: Path) -> dict[str, Tensor]:
    stored: dict[str, Tensor] = {}
    for path in map(folder.joinpath, weight_files(folder)):
        stored |= _read_safe(path) if path.suffix == ".safetensors" else _read_pickled(path)
    return stored


def _read_safe(safe: Path) -> dict[str, Tensor]:
    try:
        return load_file(safe)
    except SafetensorError as error:
        raise DamagedFileError(safe) from error


def _read_pickled(pickled: Path) -> dict[str, Tensor]:
    is_new = is_zipfile(pickled)
    if is_new and torch.__version__ < "2.10":  # weights_only can be got round: CVE-2026-24747
        raise InputError("old_torch", file=pickled.name, version=torch.__version__)
    with pickled.open("rb") as file:
        try:
            if not is_new:
                return read_old_pickle(file)
            # weights_only refuses to run the code that a pickle can hold.
            return dict(torch.load(file, map_location="cpu", weights_only=True))
        except Exception as error:  # a broken pickle can raise anything
            raise DamagedFileError(pickled, "is damaged, or holds more than weights") from error


def first_of(stored: Mapping[str, Tensor], *modules: str) -> Tensor:
    """Which of a tied matrix's names a file keeps depends on what saved it."""
    names = [f"{module}.weight" for module in modules]
    return stored[next((name for name in names if name in stored), names[0])]


def embeddings(
    config: Config, stored: Mapping[str, Tensor], reading: str, writing: str
) -> dict[str, Tensor]:
    """Of a model with one stack, by our names."""
    if config.design.tied_output:  # either name may hold the one matrix
        table, output = first_of(stored, reading, writing), first_of(stored, writing, reading)
    else:
        table, output = first_of(stored, reading), first_of(stored, writing)
    return {"embedding.weight": table, "output_embedding.weight": output}


def assembled(
    config: Config,
    stored: Mapping[str, Tensor],
    names: Mapping[str, str],
    tables: Mapping[str, Tensor],
) -> Transformer:
    """`names` says what the file calls our modules, and `tables` holds tensors found otherwise."""
    source, output = tables["embedding.weight"], tables["output_embedding.weight"]
    config = tied_as_stored(config, source, tables.get("target_embedding.weight", source), output)
    model = blank_model(config, {**stored, **tables})
    own = {"output_bias": model.output_bias, **tables}
    return fill(model, lambda ours: own[ours] if ours in own else stored[stored_name(ours, names)])


def tied_as_stored(config: Config, source: Tensor, target: Tensor, output: Tensor) -> Config:
    """Embeddings that differ are not one matrix, whatever config.json says."""
    own_size = None if _same(source, target) else config.vocabulary_size
    tied = config.design.tied_output and _same(target, output)
    return replace(
        config,
        target_vocabulary_size=config.target_vocabulary_size or own_size,
        design=replace(config.design, tied_output=tied),
    )


def _same(one: Tensor, other: Tensor) -> bool:
    return one is other or torch.equal(one, other)


class _Undrawn(TorchFunctionMode):
    """In this thread, new modules skip their random weights, which take longer than the file."""

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if func in (nn.init.normal_, nn.init.uniform_, nn.init.kaiming_uniform_):
            return None
        return func(*args, **kwargs or {})


def blank_model(config: Config, stored: Mapping[str, Tensor]) -> Transformer:
    """A small file must not make us build a large model, only to find that it does not fit."""
    if memory_needed(replace(config, max_positions=0)) > 4 * sum(map(torch.numel, stored.values())):
        raise ValueError("config.json describes a larger model than the weights hold")
    with _Undrawn():
        return Transformer(config)


def in_layers(config: Config, side: Side, stored: str, parts: Mapping[str, str]) -> dict[str, str]:
    """A table of names within a layer, for every layer of a stack that a file calls `stored`."""
    return {
        f"{side}.layers.{layer}.{ours}": f"{stored}.{layer}.{theirs}"
        for layer in range(config.stacks[side].layers)
        for ours, theirs in parts.items()
    }


def stored_name(name: str, modules: Mapping[str, str]) -> str:
    """What a file calls our tensor. `modules` leaves out the closing .weight or .bias."""
    module, _, ending = name.rpartition(".")
    return f"{modules[module]}.{ending}" if module else modules[name]


def tensors_of(model: Transformer) -> dict[str, Tensor]:
    """Each once, though a tied matrix has several names."""
    return {**dict(model.named_parameters()), "output_bias": model.output_bias}


def _empty_matrix(rows: int, columns: int) -> Tensor:
    """Stored along its longer side, a matrix multiplies one token's vector up to twice as fast."""
    if rows < columns:
        return torch.empty(rows, columns)
    # Columns that start a multiple of 4 kB apart would evict each other from the processor's cache.
    return torch.empty(columns, rows + _GAP)[:, :rows].T


def fill(model: Transformer, stored_as: Callable[[str], Tensor]) -> Transformer:
    model.eval().requires_grad_(False)
    for name, tensor in tensors_of(model).items():
        stored = stored_as(name)
        if stored.shape != tensor.shape:
            raise ValueError(f"the weights of {name} do not have the shape in config.json")
        if stored.dtype not in _NUMBERS:
            raise ValueError(f"the weights of {name} are quantised, as {stored.dtype}")
        if tensor.dim() == 2:
            tensor.data = _empty_matrix(*tensor.shape)
        extremes = torch.stack(tensor.copy_(stored).t().aminmax())
        if not extremes.isfinite().all():
            raise ValueError(f"the weights of {name} are not all numbers")
        # A copy that broke off leaves zeros. So does pruning, but not where all input must pass.
        is_a_vocabulary = "embedding" in name and "segment" not in name
        is_on_the_stream = name.endswith("norm.weight") and not model.config.design.pre_norm
        if (is_a_vocabulary or is_on_the_stream) and not extremes.any():
            raise ValueError(f"the weights of {name} are all zero")
    return model
