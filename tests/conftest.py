import os
import secrets
from functools import cache, partial

import pytest
import torch

from headscope.model.errors import InputError
from headscope.model.loading import hub, load
from headscope.viz.pages import local_runner
from tests.shown import Shown
from tests.tiny import (
    TEXT,
    write_bert,
    write_chat,
    write_gpt,
    write_llama,
    write_marian,
    write_qwen3,
    write_t5,
)

# Small matrices gain nothing from threads, and lose much when the cores are shared.
torch.set_num_threads(1)
# Servers inherit this, so none reads or writes the key in the user's configuration folder.
os.environ["HEADSCOPE_PRESENTER_KEY"] = secrets.token_urlsafe(16)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "open_from_hub" in item.fixturenames:
            item.add_marker("download")
        if "published" in item.fixturenames:
            item.add_marker("slow")


# Logic is tested on tiny models, each named by its folder. All have 2 + 3 layers of 4 heads.


@pytest.fixture(scope="session", autouse=True)
def few_unit_sentences_for_tiny_models():
    """They read letter by letter, so all of the sentences would take each of them seconds."""
    whole = local_runner.batches_of_sentences

    def fewer(loaded, texts, task):
        return whole(loaded, texts[:6] if loaded.model.config.d_model <= 32 else texts, task)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(local_runner, "batches_of_sentences", fewer)
        yield


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return load(write_marian(tmp_path_factory.mktemp("marian")))


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    return load(write_t5(tmp_path_factory.mktemp("t5"), gated=False))


@pytest.fixture(scope="session")
def tiny_gated(tmp_path_factory):
    return load(write_t5(tmp_path_factory.mktemp("gated"), gated=True))


# These have one stack of 3 layers of 4 heads.


@pytest.fixture(scope="session")
def tiny_gpt(tmp_path_factory):
    return load(write_gpt(tmp_path_factory.mktemp("gpt")))


@pytest.fixture(scope="session")
def tiny_llama(tmp_path_factory):
    return load(write_llama(tmp_path_factory.mktemp("llama")))


@pytest.fixture(scope="session")
def tiny_qwen3(tmp_path_factory):
    return load(write_qwen3(tmp_path_factory.mktemp("qwen3")))


@pytest.fixture(scope="session")
def tiny_chat(tmp_path_factory):
    return load(write_chat(tmp_path_factory.mktemp("chat")))


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return load(write_bert(tmp_path_factory.mktemp("bert")))


@pytest.fixture(scope="session")
def tiny_headless(tmp_path_factory):
    return load(write_bert(tmp_path_factory.mktemp("headless"), head="ForTokenClassification"))


@pytest.fixture(params=["tiny_gpt", "tiny_llama", "tiny_bert"])
def each_one_stack(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["tiny", "tiny_t5", "tiny_gated"])
def each_design(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def trace(tiny):
    trace = tiny.run(TEXT)
    assert len({*trace.predicted_tokens}) > 3, "tests need a varied translation"
    assert trace.predicted_tokens[-1].role == "end"
    return trace


@pytest.fixture
def show_tiny(tiny):
    return partial(Shown, model=tiny.name, text=TEXT)


# What real weights do is claimed in weights/.


@pytest.fixture(scope="session")
def ko_en():
    return load("ko-en")


@pytest.fixture(scope="session")
def en_de():
    return load("en-de")


@pytest.fixture(scope="session")
def en_ko():
    return load("en-ko")


@pytest.fixture(scope="session")
def open_from_hub():
    """Opens a hub model, downloading it if need be."""

    @cache
    def fetch(name):
        try:
            if not hub.downloaded_folder(name):
                hub.download(hub.look_up(name), lambda _: None)
        except InputError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
        return load(name)

    return fetch


@pytest.fixture(scope="session")
def published(open_from_hub):
    """The same. A test that asks for this is marked `slow`."""
    return open_from_hub


@pytest.fixture(scope="session")
def t5(open_from_hub):
    """The one model that `make test` downloads."""
    return open_from_hub("google-t5/t5-small")


@pytest.fixture(scope="session")
def opening(ko_en):
    return ko_en.run("철수는 오늘 피자를 먹었다")


@pytest.fixture
def show():
    return Shown
