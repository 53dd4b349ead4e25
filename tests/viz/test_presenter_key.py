"""Where the presenter's key comes from, and who could receive it."""

import socket
import stat
import sys

import pytest

from headscope.model.errors import InputError
from headscope.viz.shell import launch, presenter_key


@pytest.fixture
def file(monkeypatch, tmp_path):
    monkeypatch.delenv(presenter_key.KEY_VARIABLE)
    folder = tmp_path / "config" / "headscope"
    monkeypatch.setattr(presenter_key, "user_config_path", lambda *_, **__: folder)
    yield folder / "presenter-key"
    presenter_key._stored_key.cache_clear()


def restarted():
    presenter_key._stored_key.cache_clear()
    return presenter_key.presenter_key()


def test_the_key_survives_a_restart_until_its_file_is_deleted(file):
    key = restarted()
    assert restarted() == key == file.read_text().strip()
    file.unlink()
    assert restarted() != key
    assert not presenter_key.is_key(key)


@pytest.mark.skipif(sys.platform == "win32", reason="there, the folder's access list protects it")
def test_only_its_user_can_read_it(file):
    key = restarted()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (file, file.parent)] == [0o600, 0o700]
    file.chmod(0o644)
    assert (restarted(), stat.S_IMODE(file.stat().st_mode)) == (key, 0o600)


@pytest.mark.parametrize("content", [b"", b"\n", b"abc", b"\xff" * 30])
def test_a_damaged_file_is_replaced(file, content):
    file.parent.mkdir(parents=True)
    file.write_bytes(content)
    assert len(restarted()) == 22
    assert restarted() == file.read_text().strip()
    assert not presenter_key.is_key(content.decode(errors="replace"))


def test_the_variable_wins_and_is_not_stored(file, monkeypatch):
    monkeypatch.setenv(presenter_key.KEY_VARIABLE, "ours")
    assert restarted() == "ours"
    assert not file.parent.exists()


def test_where_nothing_can_be_written_it_lasts_one_run(file):
    file.parents[1].touch()  # a file where the folder should be
    key = restarted()
    assert presenter_key.is_key(key)
    assert restarted() != key


def test_a_port_is_taken_if_another_program_would_receive_the_link(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        # As on Windows, where binding every interface succeeds all the same.
        monkeypatch.setattr(socket, "create_server", lambda *_, **__: socket.socket())
        with pytest.raises(InputError, match="another program"):
            launch._free_port("0.0.0.0", range(port, port + 1))
    assert launch._free_port("0.0.0.0", range(port, port + 1)) == port
