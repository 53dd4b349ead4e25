"""The `headscope` command: its options, and how it reports a refusal."""

import argparse
import io
import os
import sys
from pathlib import Path

from headscope import __version__, commands
from headscope.model.errors import InputError
from headscope.model.names import full_name
from headscope.viz.text import strings

_MODEL_HELP = "auto (ko-en for text with Hangul, else en-de), a bundled name, a hub id or a folder"
_LECTURE_HELP = "a TOML file, or a built-in lesson: tour, attention, transformer or gpt"
_TASK_HELP = "for T5: de (the default), fr, ro or free; for a multilingual Marian model: its tag"


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe would not take Hangul
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        options.command(options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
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
    parser.add_argument("--version", action="version", version=f"headscope {__version__}")
    parser.add_argument("--port", type=_port, help="default: the first free one from 8501")
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    about = "where visitors reach it, behind a proxy; default: $HEADSCOPE_PUBLIC_URL"
    public_url = os.environ.get("HEADSCOPE_PUBLIC_URL", "")
    parser.add_argument("--public-url", default=public_url, help=about)
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    about = "offer this folder or hub id in the app too; may be repeated"
    parser.add_argument(
        "--model", type=full_name, dest="offered", action="append", metavar="MODEL", help=about
    )
    about = f"open the app at this lecture, which visitors cannot change: {_LECTURE_HELP}"
    parser.add_argument("--lecture", dest="served", metavar="FILE", help=about)
    about = "with --lecture: send the answers to the lecturer's own browser only"
    parser.add_argument("--no-answers", dest="withholds", action="store_true", help=about)
    parser.set_defaults(command=commands.serve)
    choices = parser.add_subparsers(title="commands", metavar="[COMMAND]")

    model, task = argparse.ArgumentParser(add_help=False), argparse.ArgumentParser(add_help=False)
    model.add_argument("--model", type=full_name, default="auto", help=_MODEL_HELP)
    task.add_argument("--task", default="", help=_TASK_HELP)

    def command(name: str, about: str, *shared: argparse.ArgumentParser) -> argparse.ArgumentParser:
        added = choices.add_parser(name, help=about, parents=shared)
        added.set_defaults(command=getattr(commands, name))
        return added

    translate = command("translate", "translate each line", model, task)
    translate.add_argument("text", nargs="?", help="default: standard input")
    about = "default: 1, which is greedy; the paper uses 4"
    translate.add_argument(
        "--beams", type=int, default=1, choices=range(1, 33), metavar="N", help=about
    )

    about = "continue a prompt, fill its blanks or translate it; greedy unless told how to sample"
    generate = command("generate", about, model, task)
    generate.add_argument("text")
    about = "ask a chat model: put the text in its chat template, and print the answer"
    generate.add_argument("--chat", action="store_true", help=about)
    for flag, letter, about in [
        ("tokens", "N", "write at most this many; default: 20 after a prompt, 64 in a chat"),
        ("temperature", "T", "below 1 sharpens the distribution, and 0 is greedy; default: 1"),
        ("top-k", "K", "draw among the K likeliest tokens; default: 0, which keeps all"),
        ("top-p", "P", "draw among the fewest tokens that hold this share; default: 1"),
        ("seed", "S", "the same seed gives the same text; default: 0"),
    ]:
        generate.add_argument(f"--{flag}", metavar=letter, help=about)

    trace = command("trace", "print the tokens and all attention as JSON", model, task)
    trace.add_argument("text")
    about = "read this translation or continuation instead of writing one; BERT's second sentence"
    trace.add_argument("--target", help=about)

    export = command("export", "write one HTML file that works with no server, or a site", task)
    about = f"{_MODEL_HELP}; with --live, each one that is named is carried"
    export.add_argument("--model", type=full_name, action="append", default=[], help=about)
    about = "put the model in the page, so that it translates new sentences"
    export.add_argument("--live", action="store_true", help=about)
    what = export.add_mutually_exclusive_group(required=True)
    what.add_argument("text", nargs="?")
    what.add_argument("--lecture", metavar="FILE", help=_LECTURE_HELP)
    about = "the student's copy of a lecture, which does not contain them"
    export.add_argument("--no-answers", action="store_true", help=about)
    export.add_argument("--language", choices=["en", "ko"], default="en", help="default: en")
    about = "a folder, named with / at its end, gets a static site that loads only what it needs"
    export.add_argument("-o", "--output", required=True, metavar="FILE.html", help=about)

    homework = command("homework", "write the homework's notebook, and a wheel that it installs")
    homework.add_argument("folder", type=Path)
    homework.add_argument("--language", choices=["en", "ko"], default="en", help="default: en")

    train = command("train", "train a checkpoint, or resume its training")
    train.add_argument("recipe", type=Path, help="a TOML file")
    train.add_argument("--data", type=Path, required=True, help="a folder of sentence pairs")
    train.add_argument("--out", type=Path, help="default: runs/SOURCE-TARGET, by language")

    evaluate = command("evaluate", "score a model with chrF and BLEU", model)
    evaluate.add_argument("file", type=Path, help="TSV, CSV, XLSX, JSON or JSON Lines")
    about = "a translation for each line of the first file, if that holds only sentences"
    evaluate.add_argument("references", type=Path, nargs="?", help=about)
    about = "by name, or by number from 1; default: found by header or script"
    evaluate.add_argument("--columns", default="", metavar="SOURCE,TARGET", help=about)
    return parser


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise argparse.ArgumentTypeError(f"{text} is not a number from 1 to 65535")
    return int(text)
