"""What each command does. Each imports what it needs, so that --help answers at once."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from headscope.model.bundled import bundled_models, choose_model, local_folder
from headscope.model.errors import InputError
from headscope.model.files import check_lengths, check_not_an_input, read_lines, write_whole
from headscope.model.folder_names import folder_called
from headscope.model.tokens.text import clean_text
from headscope.viz.text import strings

if TYPE_CHECKING:
    from headscope.model.inference import Translator
    from headscope.model.text_model import TextModel
    from headscope.model.trace import Trace
    from headscope.viz.lecture import Lecture

_Number = TypeVar("_Number", int, float)


def serve(options: argparse.Namespace) -> None:
    offered = [name for name in options.offered or () if name != "auto"]
    if options.served is not None:
        offered += _serve_lecture(options.served, options.withholds, offered)
    elif options.withholds:
        raise InputError("--no-answers needs --lecture")
    for name in offered:
        _fetch(name)
    from headscope.viz.shell import launch

    launch.serve(options.host, options.port, options.public_url, not options.no_browser, offered)


def translate(options: argparse.Namespace) -> None:
    if options.text is None:
        lines = read_lines(sys.stdin.buffer, "standard input")
    else:
        lines = options.text.splitlines()
        check_lengths(enumerate(lines, start=1), "the text")
    if not any(map(clean_text, lines)):
        raise InputError("empty")
    for number, line in enumerate(map(clean_text, lines), start=1):
        if not line:
            print()
            continue
        where = f"line {number}: " if len(lines) > 1 else ""
        translator = _translator(choose_model(options.model, line))
        try:
            found = (
                translator.translate(line, options.beams, options.task) if options.beams > 1 else ()
            )
            trace = translator.run(line, task=options.task, forced=[token.id for token in found])
        except InputError as error:
            raise InputError(f"{where}{error}") from error
        print(trace.translation)
        _warn(translator, trace, where)


def generate(options: argparse.Namespace) -> None:
    from headscope.model.one_stack import Continuer
    from headscope.model.sampling import sampling_of
    from headscope.model.tokens.tokenizer import detokenize

    tokens, top_k, seed = (_number(options, flag, int) for flag in ("tokens", "top-k", "seed"))
    temperature, top_p = (_number(options, flag, float) for flag in ("temperature", "top-p"))
    sampling = sampling_of(temperature, top_k, top_p, seed)
    if tokens is not None and tokens < 1:
        raise InputError(f"the number of tokens must be 1 or more, not {tokens}")
    loaded = _load(choose_model(options.model, options.text))
    if not (options.chat and isinstance(loaded, Continuer)):
        print(loaded.generate(options.text, tokens, sampling, options.task, chat=options.chat))
        return
    answer = loaded.answer(options.text, tokens, sampling, options.task)
    print(detokenize(answer))
    if answer[-1].role != "end":
        note = strings("en")("note.answer_cut", count=len(answer))
        print(f"note: {note} --tokens sets the limit.", file=sys.stderr)


def trace(options: argparse.Namespace) -> None:
    loaded = _load(choose_model(options.model, options.text))
    trace = loaded.run(options.text, options.target, task=options.task)
    stacks = {"source": trace.encoder, "decoder_input": trace.decoder}
    read = {name: stack.tokens for name, stack in stacks.items() if stack}
    document = {
        "model": trace.model,
        "translation": trace.translation,
        **{f"{name}_tokens": [token.piece for token in tokens] for name, tokens in read.items()},
        "predicted_tokens": [token.piece for token in trace.predicted_tokens],
        **{f"{name}_ids": [token.id for token in tokens] for name, tokens in read.items()},
        "attention": {
            kind: trace.weights(kind).astype(float).round(8).tolist() for kind in trace.kinds
        },
    }
    print(json.dumps(document, ensure_ascii=False))
    _warn(loaded, trace)


def export(options: argparse.Namespace) -> None:
    # A wrong file is refused without waiting for a model.
    lecture, inputs = None, list[Path]()
    if options.lecture is not None:
        lecture, inputs = _lecture(options.lecture, options.language)
    output = Path(options.output)
    is_site = options.output.endswith(("/", os.sep)) or output.is_dir()
    check_not_an_input(output, inputs)
    if lecture and (options.no_answers or options.withholds):  # the second: before `export`
        lecture = lecture.without_answers()

    from headscope.viz.export.handout import check_site_folder, write_site

    if is_site:
        check_site_folder(output)

    from headscope.viz.export.model import why_not_live
    from headscope.viz.export.page import live_page, sentence_lecture, standalone_page
    from headscope.viz.export.site import refusal
    from headscope.viz.pages.scene import scene_of
    from headscope.viz.server.runner import SharedRunner  # steps share most of their runs
    from headscope.viz.view import View

    say, runner = strings(options.language), SharedRunner()
    named = []
    for name in options.model:
        if name != "auto":
            _fetch(name)
            named.append(runner.offer(name))
    in_steps = lecture.models if lecture else []
    check_not_an_input(output, _model_files([*runner.offered, *in_steps]))
    shown: Lecture | View | None = lecture
    if shown is None:
        may_pick = len(named) > 1 and choose_model("auto", options.text) in named
        model = "auto" if not named or (options.live and may_pick) else named[-1]
        loaded = runner.loaded(choose_model(model, options.text))
        loaded.read(options.text, options.task)  # which refuses a task that it lacks
        shown = View(text=loaded.clean(options.text, "")[0], model=model, task=options.task)
    causes = {name: why_not_live(runner.loaded(name)) for name in named} if options.live else {}
    left_out = [refusal(name, cause) for name, cause in causes.items() if cause]
    if left_out and isinstance(shown, View):
        raise left_out[0]
    if options.live:
        page = live_page(shown, runner, say, named)
    else:
        lecture = (
            sentence_lecture(scene_of(shown, runner, say)) if isinstance(shown, View) else shown
        )
        page = standalone_page(lecture, runner, say)
    if is_site:
        write_site(output, page.as_site())
    else:
        write_whole(output, page.as_file())
    for error in left_out:
        print(f"note: {strings('en').refusal(error)} Its steps stay recordings.", file=sys.stderr)


def homework(options: argparse.Namespace) -> None:
    from headscope.assignment import write_assignment

    for file in write_assignment(options.folder, options.language):
        print(file)


def train(options: argparse.Namespace) -> None:
    from headscope.model.training.recipe import read_recipe

    read_recipe(options.recipe)  # refused without waiting for torch to load
    from headscope.model.training import loop

    folder = loop.train(options.recipe, options.data, options.out)
    print(f"Trained. Open it with: headscope --model {folder}")


def evaluate(options: argparse.Namespace) -> None:
    from headscope.model.training.pairs import bundled_model_for, first_pair, pairs_of
    from headscope.model.training.tables import read_table

    table = read_table(options.file, options.references)
    is_auto = options.model == "auto"
    name = bundled_model_for(table, options.columns) if is_auto else options.model
    translator = _translator(name)
    languages = translator.source_language, translator.target_language
    pairs = pairs_of(table, languages, options.columns)
    print(first_pair(table, pairs), file=sys.stderr)
    from headscope.model.training import evaluation

    print(evaluation.evaluate(translator, pairs))


def _serve_lecture(name: str, withholds: bool, offered: list[str]) -> list[str]:
    """Returns the downloaded models that its steps add to `offered`. A file opens no folder."""
    from headscope.viz.lessons import NAMES
    from headscope.viz.shell.served import SERVED

    lecture, _ = _lecture(name, "en")
    if not lecture.steps:
        raise InputError("no_steps")
    SERVED.source, SERVED.withholds = name if name in NAMES else lecture, withholds
    menu = [*bundled_models(), *offered]
    others = [x for x in lecture.models if x not in menu and not folder_called(x, menu)]
    if not others:
        return []
    from headscope.model.loading import hub

    ready = [each for each in others if not local_folder(each) and hub.downloaded_folder(each)]
    for model in (each for each in others if each not in ready):
        print(f"note: some steps need a model that is not open: --model {model}", file=sys.stderr)
    return ready


def _lecture(name: str, language: str) -> tuple["Lecture", list[Path]]:
    """The lecture, and the files that it was read from.

    Naming a built-in lesson is asking for the download of its models. A file never downloads.
    """
    from headscope.viz import images, lessons
    from headscope.viz.lecture import MOST_BYTES, read_lecture

    if name not in lessons.NAMES:
        read = [Path(name)]
        with Path(name).open("rb") as file:
            find_image = images.beside(Path(name), on_read=read.append)
            return read_lecture(file.read(MOST_BYTES + 1), name, find_image), read
    from headscope.viz.pages.downloads import missing_models, size_note

    lecture = lessons.lesson(language, name)
    if missing := missing_models(lecture.views):
        print(size_note(missing, strings("en")), file=sys.stderr)
    for model in missing:
        _fetch(model)
    return lecture, []


def _model_files(names: list[str]) -> Iterator[Path]:
    """All that their folders hold, but for earlier exports."""
    from headscope.model.loading import hub

    for name in names:
        if folder := local_folder(name) or hub.downloaded_folder(name):
            yield from (file for file in folder.iterdir() if file.suffix not in (".html", ".htm"))


def _number(options: argparse.Namespace, flag: str, kind: type[_Number]) -> _Number | None:
    """Read here, since argparse would refuse it in several lines."""
    typed = getattr(options, flag.replace("-", "_"))
    try:
        return None if typed is None else kind(typed)
    except ValueError:
        wanted = "a whole number" if kind is int else "a number"
        raise InputError(f"--{flag} must be {wanted}, not {typed!r}") from None


def _translator(name: str) -> "Translator":
    from headscope.model.inference import Translator

    if not isinstance(loaded := _load(name), Translator):
        raise InputError("no_translator", name=name)
    return loaded


@cache
def _load(name: str) -> "TextModel":
    from headscope.model.loading import load

    _fetch(name)
    return load(name)


def _fetch(name: str) -> None:
    """Naming a hub model on the command line is asking for its download."""
    if local_folder(name):
        return
    from headscope.model.loading import fetch  # it needs torch

    fetch(name, always_shown=False)


def _warn(translator: "TextModel", trace: "Trace", where: str = "") -> None:
    from headscope.viz.text.notes import notes_on, with_unsure_words

    say = strings("en")
    notes, stronger = with_unsure_words(notes_on(translator, trace, say), trace, say)
    if stronger:
        notes.append(say("note.larger", model=stronger))
    for note in notes:
        print(f"note: {where}{note}", file=sys.stderr)
