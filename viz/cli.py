"""The `headscope` command. Each part imports what it needs, so that --help answers at once."""

import argparse
import io
import json
import os
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from model.errors import InputError
from model.text import clean_text, decode_lines

if TYPE_CHECKING:
    from model.tokenizer import Tokens
    from model.translator import Translator

_MODEL_HELP = "auto (ko-en for text with Hangul, else en-de), a bundled name, a hub id or a folder"
_TASK_HELP = "for T5: de (the default), fr, ro or free; for a multilingual Marian model: its tag"


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a Windows pipe would not take Hangul
    try:
        options.command(options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        from viz.text import strings

        cause = str(error)
        if isinstance(error, InputError) and cause in strings("en").table["lecture_error"]:
            cause = strings("en").refusal(error)
        if isinstance(error, OSError) and error.filename:
            cause = f"{error.filename}: {error.strerror}"
        print(f"headscope: {cause}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="headscope",
        description="Look inside the 2017 Transformer. With no command, serves the app.",
    )
    parser.add_argument("--port", type=_port, help="default: the first free one from 8501")
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--public-url", default="", help="where visitors reach it, behind a proxy")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument(
        "--model",
        dest="offered",
        action="append",
        default=[],
        metavar="MODEL",
        help="offer this folder or hub id in the app too; may be repeated",
    )
    parser.set_defaults(command=_serve)
    commands = parser.add_subparsers(title="commands", metavar="[COMMAND]")

    translate = commands.add_parser("translate", help="translate each line")
    translate.add_argument("text", nargs="?", help="default: standard input")
    translate.add_argument("--model", default="auto", help=_MODEL_HELP)
    translate.add_argument("--task", default="", help=_TASK_HELP)
    translate.add_argument(
        "--beams",
        type=int,
        default=1,
        choices=range(1, 33),
        metavar="N",
        help="default: 1, which is greedy; the paper uses 4",
    )
    translate.set_defaults(command=_translate)

    trace = commands.add_parser("trace", help="print the tokens and all attention as JSON")
    trace.add_argument("text")
    trace.add_argument("--model", default="auto", help=_MODEL_HELP)
    trace.add_argument("--target", help="read this translation instead of writing one")
    trace.add_argument("--task", default="", help=_TASK_HELP)
    trace.set_defaults(command=_trace)

    export = commands.add_parser("export", help="write one HTML file that works with no server")
    what = export.add_mutually_exclusive_group(required=True)
    what.add_argument("text", nargs="?")
    what.add_argument(
        "--lecture", metavar="FILE", help="a TOML file, or `lesson` for the built-in one"
    )
    export.add_argument("--model", default="auto", help=_MODEL_HELP)
    export.add_argument("--task", default="", help=_TASK_HELP)
    export.add_argument("--language", choices=["en", "ko"], default="en", help="default: en")
    export.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.html")
    export.set_defaults(command=_export)

    train = commands.add_parser("train", help="train a checkpoint, or resume its training")
    train.add_argument("recipe", type=Path, help="a TOML file")
    train.add_argument("--data", type=Path, required=True, help="a folder of TSV files")
    train.add_argument("--out", type=Path, help="default: runs/SOURCE-TARGET, by language")
    train.set_defaults(command=_train)

    evaluate = commands.add_parser("evaluate", help="score a model with chrF and BLEU")
    evaluate.add_argument("file", type=Path, help="rows of source<TAB>reference")
    evaluate.add_argument("--model", default="auto", help=_MODEL_HELP)
    evaluate.set_defaults(command=_evaluate)
    return parser


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise argparse.ArgumentTypeError(f"{text} is not a number from 1 to 65535")
    return int(text)


def _serve(options: argparse.Namespace) -> None:
    from viz.serve import serve

    offered = [name for name in options.offered if name != "auto"]
    for name in offered:
        _fetch(name)
    serve(options.host, options.port, options.public_url, not options.no_browser, offered)


def _translate(options: argparse.Namespace) -> None:
    from model.tokenizer import detokenize

    if options.text is None:
        lines = decode_lines(sys.stdin.buffer.read(), "standard input")
    else:
        lines = options.text.splitlines()
    if not any(map(clean_text, lines)):
        raise InputError("empty")
    for number, line in enumerate(map(clean_text, lines), start=1):
        if not line:
            print()
            continue
        where = f"line {number}: " if len(lines) > 1 else ""
        translator = _translator(options.model, line)
        try:
            output = translator.translate(line, options.beams, options.task)
        except InputError as error:
            raise InputError(f"{where}{error}") from error
        print(detokenize(output))
        _warn(translator, translator.read(line, options.task), output, where)


def _trace(options: argparse.Namespace) -> None:
    from model.switches import KINDS

    translator = _translator(options.model, options.text)
    trace = translator.run(options.text, options.target, task=options.task)
    document = {
        "model": trace.model,
        "translation": trace.translation,
        "source_tokens": [token.piece for token in trace.encoder.tokens],
        "decoder_input_tokens": [token.piece for token in trace.decoder.tokens],
        "predicted_tokens": [token.piece for token in trace.predicted_tokens],
        "source_ids": [token.id for token in trace.encoder.tokens],
        "decoder_input_ids": [token.id for token in trace.decoder.tokens],
        "attention": {kind: trace.weights(kind).astype(float).round(8).tolist() for kind in KINDS},
    }
    print(json.dumps(document, ensure_ascii=False))
    _warn(translator, trace.encoder.tokens, trace.predicted_tokens)


def _export(options: argparse.Namespace) -> None:
    from viz import models
    from viz.export.page import sentence_lecture, standalone_page
    from viz.lecture import lesson, read_lecture
    from viz.text import strings
    from viz.view import View

    say = strings(options.language)
    if options.model != "auto":
        _fetch(options.model)
        models.offer(options.model)
    if options.lecture is None:
        _translator(options.model, options.text).read(options.text, options.task)
        view = View(text=clean_text(options.text), model=options.model, task=options.task)
        lecture = sentence_lecture(view, say)
    elif options.lecture == "lesson":
        lecture = lesson(options.language)
    else:
        lecture = read_lecture(Path(options.lecture).read_bytes(), options.lecture)
    options.output.write_bytes(standalone_page(lecture, say))


def _train(options: argparse.Namespace) -> None:
    from model.training.loop import train

    folder = train(options.recipe, options.data, options.out)
    print(f"Trained. Open it with: headscope --model {folder}")


def _evaluate(options: argparse.Namespace) -> None:
    from model.training.evaluation import evaluate
    from model.training.pairs import read_pairs

    pairs = read_pairs(options.file)
    print(evaluate(_translator(options.model, pairs[0][0]), pairs))


def _translator(name: str, text: str) -> "Translator":
    from model.loading import choose_model

    return _load(choose_model(name, text))


@cache
def _load(name: str) -> "Translator":
    from model.loading import load

    _fetch(name)
    return load(name)


def _fetch(name: str) -> None:
    """Naming a hub model on the command line is asking for its download."""
    from model.loading import local_folder

    if local_folder(name):
        return
    from tqdm import tqdm

    from model.loading import hub

    if hub.is_id(name) and not hub.downloaded_folder(name):
        offer = hub.look_up(name)
        with tqdm(desc=name, total=offer.size, unit="B", unit_scale=True, disable=None) as bar:
            hub.download(offer, lambda share: bar.update(round(share * offer.size) - bar.n))


def _warn(translator: "Translator", source: "Tokens", output: "Tokens", where: str = "") -> None:
    from viz.notes import notes_on_text
    from viz.text import strings

    for note in notes_on_text(translator, source, output, strings("en")):
        print(f"note: {where}{note}", file=sys.stderr)
