"""A model may be named as tutorials and the hub's own pages name it."""

import shutil
from pathlib import Path

import pytest

import headscope
from headscope.model.names import full_name
from headscope.viz.view import View

GPT = "openai-community/gpt2"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("gpt2", GPT),
        ("distilgpt2", "distilbert/distilgpt2"),
        ("bert-base-uncased", "google-bert/bert-base-uncased"),
        ("xlm-roberta-base", "FacebookAI/xlm-roberta-base"),
        ("t5-small", "google-t5/t5-small"),
        ("https://huggingface.co/gpt2", GPT),
        ("https://huggingface.co/gpt2/tree/main", GPT),
        (f" https://huggingface.co/{GPT}/\n", GPT),
        (f"huggingface.co/{GPT}?text=Hello#training", GPT),
        (f"https://hf.co/{GPT}/blob/main/config.json", GPT),
        (f"https://huggingface.co/{GPT}/discussions/3", GPT),
    ],
)
def test_short_names_and_addresses_are_ids_in_links_and_lectures_too(typed, meant):
    view = View(model=typed, beside=typed)
    assert full_name(typed) == view.model == view.beside == meant


@pytest.mark.parametrize(
    "name",
    [
        *("", "auto", "ko-en", GPT, "my-gpt2", "bert-finetuned", "runs/gpt2"),
        f"https://huggingface.co/{GPT}/tree/another-branch",
        "https://huggingface.co/datasets/squad",
        f"https://huggingface.co.example/{GPT}",
    ],
)
def test_anything_else_stays_as_it_is(name):
    assert full_name(name) == name


def test_a_folder_wins_over_a_short_name(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gpt2").mkdir()
    assert (full_name("gpt2"), full_name("hf.co/gpt2")) == ("gpt2", GPT)


def test_a_path_is_always_a_folder(monkeypatch, tmp_path, tiny_gpt):
    shutil.copytree(tiny_gpt.name, tmp_path / "ko-en")
    monkeypatch.chdir(tmp_path)
    assert headscope.load(Path("./ko-en")).model.config == tiny_gpt.model.config
    with pytest.raises(headscope.InputError):
        headscope.load(Path("en-de"))
