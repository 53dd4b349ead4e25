"""What importing does, and does not do. Each case has an interpreter of its own."""

import subprocess
import sys
from pathlib import Path

import headscope

HEAVY = "{'torch', 'streamlit', 'cachetools'}"
STATE = """
import logging, os, sys, warnings

def state():
    loggers = {"": logging.root, **logging.root.manager.loggerDict}.items()
    real = {name: each for name, each in loggers if isinstance(each, logging.Logger)}
    settings = {n: (e.level, *e.handlers) for n, e in real.items() if e.level or e.handlers}
    return [*sys.path], [*sys.meta_path], {**os.environ}, [*warnings.filters], settings
"""


def python(*arguments):
    root = Path(__file__).parents[1]
    return subprocess.check_output([sys.executable, *arguments], cwd=root, encoding="utf-8").strip()


def test_importing_loads_nothing_and_changes_nothing():
    script = f"""{STATE}
before = state()
import headscope
print(state() == before, {HEAVY} & sys.modules.keys())"""
    assert python("-c", script) == "True set()"


def test_importing_the_hub_module_changes_none_of_the_hubs_settings():
    script = f"""{STATE}
import headscope.model.loading
from huggingface_hub import constants, file_download, hf_hub_download
before = state(), {{**vars(constants)}}
import headscope.model.loading.hub
print((state(), vars(constants)) == before)"""
    assert python("-c", script) == "True"


def test_a_figure_needs_only_a_trace_made_by_hand():
    script = f"""
import sys
from headscope import Trace
from headscope.model.tokens.tokenizer import Token
from headscope.viz.figures.comparison import attention_figure
from headscope.viz.figures.place import Place
from headscope.viz.text import strings

tokens = (Token(1, "\\u2581a"), Token(2, "\\u2581b"))
trace = Trace.from_weights({{"decoder": [[[[1, 0], [0.25, 0.75]]]]}}, target=tokens)
figure = attention_figure(Place(trace, strings("en"), "decoder"))
print([each.z.tolist() for each in figure.data if each.name == "weights"])
print({HEAVY} & sys.modules.keys())"""
    assert python("-c", script).splitlines() == [
        "[[[1.0, nan], [0.25, 0.75]]]",
        "set()",
    ]


def test_a_notebook_shows_numpy_weights_without_torch():
    script = f"""
import sys, numpy, headscope
trace = headscope.from_attention(numpy.eye(2), ["a", "b"])
print(trace._repr_html_()[:4], headscope.figure(trace).data[0].type)
print({HEAVY} & sys.modules.keys())"""
    assert python("-c", script).split() == ["<div", "heatmap", "set()"]


def test_the_server_can_listen_before_torch_is_imported():
    script = "import sys, app, headscope.cli, headscope.viz.shell.launch"
    assert python("-c", f"{script}; print('torch' in sys.modules)") == "False"


def test_the_module_runs_as_the_command_and_knows_its_version():
    assert python("-m", "headscope", "--version") == f"headscope {headscope.__version__}"


def test_every_public_name_is_there_and_no_other():
    assert all(callable(getattr(headscope, name)) for name in headscope.__all__)
    assert not hasattr(headscope, "Translater")
