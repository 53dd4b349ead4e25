"""What visitors share is bounded."""

from types import SimpleNamespace

import pytest

from headscope.model.errors import InputError
from headscope.viz.server import memory, runner
from headscope.viz.server.queueing import Caller, on_behalf_of
from headscope.viz.shell.messages import RUNNER, Message
from headscope.viz.shell.screen import reply_to


@pytest.mark.parametrize(
    ("group", "files", "expected"),
    [
        (None, {}, 9000),
        ("0::/", {"memory.max": "max\n"}, 9000),
        ("0::/", {"memory.max": "2000\n"}, 2000),
        ("0::/a/b", {"a/memory.max": "3000", "a/b/memory.max": "4000"}, 3000),
        ("4:memory:/docker/unseen\n0::/", {"memory/memory.limit_in_bytes": "1000"}, 1000),
        ("4:memory:/", {"memory/memory.limit_in_bytes": "9223372036854771712"}, 9000),
    ],
)
def test_memory_is_the_machines_or_the_containers(monkeypatch, tmp_path, group, files, expected):
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: SimpleNamespace(total=9000))
    written = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (written | ({"proc/self/cgroup": group} if group else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory.total(tmp_path) == expected


def test_a_model_too_large_for_this_machine_is_refused_before_it_is_read(monkeypatch):
    monkeypatch.setattr(runner, "_MODEL_BYTES", 1000)
    monkeypatch.setattr(runner, "load", None)
    with pytest.raises(InputError, match="GB of memory"):
        RUNNER.loaded("checkpoints/../checkpoints/en-de")


def test_endless_seeds_keep_few_models_in_memory(monkeypatch, tiny):
    monkeypatch.setattr(runner, "_UNTRAINED_BYTES", 2 * runner.memory_needed(tiny.model.config))
    trained = RUNNER.loaded(tiny.name)
    for seed in range(100, 106):
        RUNNER.loaded(tiny.name, seed)
    assert sum(seed is not None for _, seed in runner._models) == 3
    assert RUNNER.loaded(tiny.name) is trained


def test_only_the_owners_link_may_name_a_downloaded_model(t5):
    assert RUNNER.may_open(t5.name)
    assert not any(map(RUNNER.may_open, ["not/downloaded", ".", "checkpoints/ko-en", "\0"]))
    with on_behalf_of(Caller("visitor")):
        assert not RUNNER.may_open(t5.name)
        assert RUNNER.may_open("ko-en")


@pytest.mark.parametrize(
    ("role", "allowed"),
    [
        ("owner", ["ko-en", "openai-community/gpt2", "google-t5/t5-small", "any/other", "."]),
        ("local", ["ko-en", "openai-community/gpt2"]),
        ("presenter", ["ko-en"]),
        ("visitor", ["ko-en"]),
    ],
)
def test_folders_and_ids_outside_the_menu_need_the_key(monkeypatch, tmp_path, role, allowed):
    monkeypatch.setattr(RUNNER, "offered", ["ko-en"])
    monkeypatch.chdir(tmp_path)
    (tmp_path / "google-t5" / "t5-small").mkdir(parents=True)  # a folder with a menu's name
    names = ["ko-en", "openai-community/gpt2", "google-t5/t5-small", "any/other", "."]
    with on_behalf_of(Caller(role)):
        assert [*filter(RUNNER.may_choose, names)] == allowed


def test_nothing_in_a_message_makes_a_visitor_the_owner(monkeypatch, tiny):
    monkeypatch.setattr(RUNNER, "offered", RUNNER.offered.copy())
    claims = {"role": "owner", "goes_first": True}
    ask = {"command": "pick", "name": tiny.name, "agreed": True, **claims}
    message = Message(asks=[(1, ask)], stale=False, **claims)
    assert b"Whoever runs this server" in reply_to(message, "en", print, Caller("visitor"))
    assert tiny.name not in RUNNER.offered
    reply_to(message, "en", print, Caller())
    assert tiny.name in RUNNER.offered


def test_a_page_that_was_drawn_for_the_owner_is_not_a_visitors():
    message = Message(asks=[(1, {"text": "The ticket costs 34700 euros."})])
    offer = b'"stronger": "google-t5/t5-small"'
    assert offer in reply_to(message, "en", print, Caller())
    assert offer not in reply_to(message, "en", print, Caller("visitor"))
