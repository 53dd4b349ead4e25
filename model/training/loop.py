"""A whole training run. Killed and started again, it reaches the same weights."""

import hashlib
import io
import pickle
import random
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from headscope.model.config import Config, StackConfig
from headscope.model.errors import InputError
from headscope.model.files import staged
from headscope.model.inference import Translator
from headscope.model.loading import load, marian
from headscope.model.tokens.text import spelled_with
from headscope.model.tokens.tokenizer import END, START, Tokenizer
from headscope.model.training.batches import Batch, counted, make_batches, unusable
from headscope.model.training.corpus import Corpus
from headscope.model.training.evaluation import check_sources, evaluate
from headscope.model.training.hardware import keep_memory_and_kernels
from headscope.model.training.learner import Learner
from headscope.model.training.output import STATE_FILE, claimed
from headscope.model.training.pairs import Pair
from headscope.model.training.recipe import Recipe, read_recipe
from headscope.model.training.vocabulary import learn_pieces, tokenizer_for


@dataclass
class _Progress:
    step: int = 0
    epoch: int = 0
    batch: int = 0  # within the epoch
    pairs_seen: int = 0


def train(recipe_file: Path, data_folder: Path, out_folder: Path | None = None) -> Path:
    """Returns a Marian folder, which can be opened from the first save on."""
    recipe = read_recipe(recipe_file)
    folder = out_folder or Path("runs", f"{recipe.source_language}-{recipe.target_language}")
    with claimed(folder):
        keep_memory_and_kernels()
        saved = _read_state(folder)
        into_korean = saved["into_korean"] if saved else recipe.target_language == "ko"
        corpus = Corpus(recipe, recipe_file.parent, data_folder, into_korean)
        run = _Training(recipe, corpus, folder, saved)
        if run.progress.step < recipe.training.steps:
            _finish(run)
        else:
            print(f"{folder} has finished this run already; nothing was changed.", file=sys.stderr)
    return folder


def _finish(run: "_Training") -> None:
    schedule, progress = run.recipe.training, run.progress
    with tqdm(total=schedule.steps, initial=progress.step, unit="step", mininterval=2) as bar:
        while progress.step < schedule.steps:
            for batch in run.batches()[progress.batch :][: schedule.steps - progress.step]:
                loss = run.learner.learn(batch, progress.step)
                progress.step += 1
                progress.batch += 1
                progress.pairs_seen += len(batch.source)
                bar.set_postfix(loss=f"{loss:.2f}", epoch=progress.epoch + 1, refresh=False)
                bar.update()

                due = progress.step % schedule.evaluate_every == 0 or progress.step == bar.total
                if due or progress.step % schedule.save_every == 0:
                    run.save()
                if due:
                    bar.write(run.report())
            progress.epoch += 1
            progress.batch = 0


class _Training:
    def __init__(
        self, recipe: Recipe, corpus: Corpus, folder: Path, saved: dict[str, Any] | None
    ) -> None:
        self.recipe, self._corpus, self.folder = recipe, corpus, folder
        print(*corpus.notes, sep="\n", file=sys.stderr)
        sample = corpus.epoch(random.Random(recipe.seed))
        self._fingerprint = _fingerprint(recipe, sample)
        if saved and saved["fingerprint"] != self._fingerprint:
            raise InputError(
                f"{folder} holds a run of another recipe or other data; choose a new --out"
            )

        earlier = _earlier_model(recipe.start_from) if recipe.start_from else None
        if saved:
            self._pieces = bytes(saved["pieces"])
        elif earlier:
            self._pieces = marian.shared_pieces(earlier)
        else:
            self._pieces = learn_pieces(recipe, sample)
        self._tokenizer = tokenizer_for(self._pieces)
        print(self._count_rows(), file=sys.stderr)
        torch.manual_seed(recipe.seed)
        config = earlier.model.config if earlier else _config(recipe, self._tokenizer)
        self.learner = Learner(config, recipe.training, _writable_ids(self._tokenizer, sample))
        if earlier:
            self.learner.model.load_state_dict(dict(earlier.model.named_parameters()), strict=False)
        self.progress = _Progress(**saved["progress"]) if saved else _Progress()
        if saved:
            self.learner.restore(saved["learner"])
        check_sources(self._translator(), corpus.dev)

    def batches(self) -> list[Batch]:
        """The current epoch's, which depend on nothing but the seed and its number."""
        rng = random.Random(f"{self.recipe.seed}/{self.progress.epoch}")
        return make_batches(self._corpus.epoch(rng), self._tokenizer, self.recipe, rng)

    def save(self) -> None:
        state = {
            "fingerprint": self._fingerprint,
            "into_korean": self._corpus.into_korean,
            "pieces": list(self._pieces),  # old torches do not load bytes with weights_only
            "progress": asdict(self.progress),
            "learner": self.learner.state(),
        }
        packed = io.BytesIO()  # writing to a file, torch would not name a full disk
        torch.save(state, packed)
        # The state goes last, so that it is never ahead of the weights.
        with staged(self.folder, last=STATE_FILE) as staging:
            marian.write(self._translator(), staging)
            (staging / STATE_FILE).write_bytes(packed.getbuffer())

    def report(self) -> str:
        line = f"step {self.progress.step}: {self.progress.pairs_seen:,} pairs seen"
        if not self._corpus.dev:
            return line
        with torch.random.fork_rng():  # opening a model may draw random numbers
            saved = _earlier_model(str(self.folder.resolve()))
        return f"{line}; dev {evaluate(saved, self._corpus.dev)}"

    def _translator(self) -> Translator:
        recipe, tokenizer = self.recipe, self._tokenizer
        about = recipe.source_language, recipe.target_language, recipe.data.max_tokens
        return Translator("", self.learner.model, tokenizer, tokenizer, *about)

    def _count_rows(self) -> str:
        corpus = self._corpus
        left_out = corpus.left_out + unusable(
            corpus.pairs, self._tokenizer, self.recipe.data.max_tokens
        )
        rows = len(corpus.pairs) + corpus.left_out.total()
        kept = f"Kept {rows - left_out.total():,} of {rows:,} training rows."
        return f"{kept} Left out: {counted(left_out)}." if left_out else kept


def _read_state(folder: Path) -> dict[str, Any] | None:
    file = folder / STATE_FILE
    if not file.exists():
        return None
    try:
        state: dict[str, Any] = torch.load(file, map_location="cpu", weights_only=True)
    except (RuntimeError, EOFError, pickle.UnpicklingError) as error:
        raise InputError(f"{file} is damaged; choose a new --out") from error
    # Releases up to 0.2 took the source for the Korean side, and a run goes on as it began.
    return {"into_korean": False} | state


def _fingerprint(recipe: Recipe, epoch: list[Pair]) -> str:
    """Tells one run from another. Stored runs resume only while theirs comes out the same."""
    # With plain marks, as in the fingerprints that release 0.1 stored.
    plain = [(source, spelled_with((), target)) for source, target in epoch]
    described = f"{recipe.model_dump_json()}{plain}"
    if recipe.data.one_speech_level:  # it changes the batches even where it changes no pair
        described += "one_speech_level"
    return hashlib.sha256(described.encode()).hexdigest()


def _earlier_model(name: str) -> Translator:
    earlier = load(name)
    if not isinstance(earlier, Translator) or earlier.longest_trained is None:
        raise InputError(f"start_from needs a model that Headscope trained, and {name} is not one")
    return earlier


def _config(recipe: Recipe, tokenizer: Tokenizer) -> Config:
    shape = recipe.model
    sizes = shape.heads, shape.d_model // shape.heads, shape.d_ff
    return Config(
        vocabulary_size=len(tokenizer.vocabulary),
        d_model=shape.d_model,
        encoder=StackConfig(shape.encoder_layers, *sizes),
        decoder=StackConfig(shape.decoder_layers, *sizes),
        end_id=tokenizer.vocabulary[END],
        start_id=tokenizer.vocabulary[START],
    )


def _writable_ids(tokenizer: Tokenizer, pairs: list[Pair]) -> torch.Tensor:
    """The pieces that an epoch's targets hold. Scoring only these saves much of a step's work."""
    targets = {spelled_with(tokenizer.vocabulary, target) for _, target in pairs}
    tokens = {token for target in targets for token in tokenizer.encode(target)}
    return torch.tensor(sorted(token.id for token in tokens if token.role != "unknown"))
