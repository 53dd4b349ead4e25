"""Which sentence pairs a run learns from, and how often."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from headscope.model.errors import InputError
from headscope.model.tokens.text import spelled_with
from headscope.model.training.augmentation import Augmenter, punctuate
from headscope.model.training.folders import Files, find_files, recipe_folders
from headscope.model.training.grammar import Grammar
from headscope.model.training.pairs import Pair, first_pair, pairs_of
from headscope.model.training.recipe import Recipe
from headscope.model.training.speech_level import in_wanted_level, to_wanted_level
from headscope.model.training.tables import read_table

MOST_REPEATS = 10_000_000  # rows that weights add to an epoch
_NOT_LETTERS = re.compile(r"[\W_]+")


class Corpus:
    """The data folder's training files, and the model-written ones beside the recipe."""

    def __init__(
        self, recipe: Recipe, recipe_folder: Path, data_folder: Path, into_korean: bool = False
    ) -> None:
        """With `into_korean`, the grammar and the renaming put their Korean in the target."""
        self.into_korean = into_korean
        self._settings = settings = recipe.data
        self._languages = recipe.source_language, recipe.target_language
        files = find_files(recipe, recipe_folder, data_folder)
        self.notes = files.notes  # on how each file was read
        self.left_out: Counter[str] = Counter()

        held_out = [(each[0].stem.lower(), self._read(each)) for each in files.held_out]
        self.dev = next((pairs for name, pairs in held_out if name == "dev"), [])
        held_pairs = [pair for _, pairs in held_out for pair in pairs]
        self._held_sources = {_letters(source) for source, _ in held_pairs}
        self._held_targets = {_letters(target) for _, target in held_pairs}

        self._sources: list[tuple[float, list[Pair]]] = []
        for each in files.training:
            if weight := settings.weights.get(each[0].stem, 1):
                judged = [(pair, self._objection(pair)) for pair in self._read(each)]
                self.left_out.update(objection for _, objection in judged if objection)
                pairs = [pair for pair, objection in judged if not objection]
                if each[0].stem in settings.unpunctuated:
                    pairs = list(map(punctuate, pairs))
                if settings.one_speech_level:
                    pairs = [(source, to_wanted_level(target)) for source, target in pairs]
                self._sources.append((weight, pairs))
        if sum(max(weight - 1, 0) * len(pairs) for weight, pairs in self._sources) > MOST_REPEATS:
            raise InputError(f"data.weights repeat more rows than the limit of {MOST_REPEATS:,}")

        grammars = [folder / "grammar.toml" for folder in recipe_folders(recipe, recipe_folder)]
        grammar_file = next(filter(Path.exists, grammars), grammars[0])
        self._grammar = Grammar.read(grammar_file) if settings.grammar_pairs else None
        self.pairs = [pair for _, pairs in self._sources for pair in pairs]
        if not self.pairs:
            raise InputError(f"every pair in {data_folder} is held out, withheld or weighted 0")
        self._augmenter = Augmenter(recipe.augmentation, self.pairs, into_korean)

    def epoch(self, rng: random.Random) -> list[Pair]:
        """One pass, freshly augmented. Checked again, since a new name can make a held-out row."""
        augmented = (self._augmenter.vary(pair, rng) for pair in self._draw(rng))
        return list(filter(self._allowed, augmented))

    def _draw(self, rng: random.Random) -> Iterator[Pair]:
        for weight, pairs in self._sources:
            yield from pairs * int(weight)
            yield from rng.sample(pairs, round(weight % 1 * len(pairs)))
        if self._grammar:
            yield from filter(self._allowed, self._generate(self._grammar, rng))

    def _generate(self, grammar: Grammar, rng: random.Random) -> Iterator[Pair]:
        for _ in range(self._settings.grammar_pairs):
            korean, english = grammar.sample(rng)
            if self._settings.one_speech_level:
                korean = to_wanted_level(korean)
                if not in_wanted_level(korean):
                    continue
            yield (english, korean) if self.into_korean else (korean, english)

    def _read(self, files: Files) -> list[Pair]:
        table, name = read_table(*files), files[0].stem
        option = f'"{name}" = "SOURCE,TARGET" under the recipe\'s [data.columns]'
        pairs = pairs_of(table, self._languages, self._settings.columns.get(name, ""), option)
        self.notes.append(first_pair(table, pairs))
        return pairs

    def _allowed(self, pair: Pair) -> bool:
        return not self._objection(pair)

    def _objection(self, pair: Pair) -> str:
        source, target = pair
        if _letters(source) in self._held_sources or _letters(target) in self._held_targets:
            return "with a held-out sentence"
        row = f"{source}\t{target}"
        is_withheld = any(pattern.search(row) for pattern in self._settings.withhold)
        return "matching data.withhold" if is_withheld else ""


def _letters(sentence: str) -> str:
    return _NOT_LETTERS.sub("", spelled_with((), sentence)).casefold()
