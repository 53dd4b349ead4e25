import json
import re
import resource
from pathlib import Path

import pytest
from huggingface_hub import constants, hf_hub_download, hf_hub_url

from headscope import commands
from headscope.cli import main
from headscope.model.errors import InputError
from headscope.model.loading import hub, load
from headscope.viz.shell.messages import Message
from headscope.viz.shell.screen import reply_to
from tests.mock_hub import REJECTED_TOKEN, mock_hub
from tests.oracle import reference_model
from tests.tiny import TEXT, edit, write_gpt


@pytest.fixture
def server(monkeypatch, tmp_path):
    with mock_hub() as server:
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        assert hf_hub_url("a/b", "c").startswith(server.url)  # so that no request goes elsewhere
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.delenv("HF_TOKEN", raising=False)
        # Another test may have left the real model of the same name in its cache.
        monkeypatch.setattr(commands, "_load", commands._load.__wrapped__)
        yield server


def fetch(name):
    hub.download(hub.look_up(name), lambda _: None)
    return load(name)


def test_it_asks_first_then_reports_progress_then_needs_no_network(server, en_de, tmp_path):
    with pytest.raises(InputError, match="not on this computer"):
        load("tests/whole")
    assert server.requests == []

    offer = hub.look_up("tests/whole")
    assert offer.config == en_de.model.config
    assert [each.split("/")[-1] for each in server.requests if "GET" in each] == ["config.json"]
    assert hub.downloaded_folder("tests/whole") is None

    shares = []
    hub.download(offer, shares.append)
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-2] <= shares[-1] == 1
    folder = hub.downloaded_folder("tests/whole")
    assert offer.size == sum((folder / file).stat().st_size for file in offer.files)

    server.requests.clear()
    assert load("tests/whole").translate("I am tired.") == en_de.translate("I am tired.")
    assert server.requests == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("refused", "refused to send .*403"),
        ("gated", "is gated"),
        ("missing", "no public model"),
        ("weightless", "has no model.safetensors"),
        ("bart", "model_type is bart"),
        ("interrupted", "stopped"),
        ("endless", "config.json is over the limit of 1 MB"),
        ("deeper", "cannot be opened .* check its files"),
    ],
)
def test_each_failure_has_its_own_line(server, name, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        fetch(f"tests/{name}")
    assert "\n" not in str(refusal.value)


def test_a_hub_that_is_down_means_offline(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match="cannot be reached"):
        hub.look_up("tests/whole")


def test_offline_mode_is_named_and_leaves_downloads_usable(server, monkeypatch):
    fetch("tests/whole")
    offer = hub.look_up("tests/another")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    server.requests.clear()
    with pytest.raises(InputError, match="HF_HUB_OFFLINE"):
        hub.look_up("tests/another")
    with pytest.raises(InputError, match="HF_HUB_OFFLINE"):
        hub.download(offer, lambda _: None)
    assert load("tests/whole").name == "tests/whole"
    assert server.requests == []


@pytest.mark.parametrize(
    ("token", "name", "cause"),
    [
        (REJECTED_TOKEN, "whole", "token is not valid"),
        (REJECTED_TOKEN, "missing", "token is not valid"),
        ("“hf_pasted”", "whole", "token is not valid"),
        ("hf_valid", "missing", "no public model"),
        ("hf_valid", "refused", "refused to send"),
    ],
)
def test_a_token_is_blamed_only_when_it_is_at_fault(server, monkeypatch, token, name, cause):
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(InputError, match=cause) as refusal:
        fetch(f"tests/{name}")
    assert token not in str(refusal.value)


@pytest.mark.parametrize("blocked", ["", ".locks", "models--tests--whole"])
def test_an_unwritable_cache_is_named(server, monkeypatch, tmp_path, blocked):
    """Permissions do not stop root, but a file in a folder's place does."""
    cache = tmp_path / "cache"
    (cache / blocked).parent.mkdir(exist_ok=True)
    (cache / blocked).touch()
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
    assert hub.downloaded_folder("tests/whole") is None
    with pytest.raises(InputError, match=f"cannot be saved in {re.escape(str(cache))}"):
        fetch("tests/whole")


def test_a_cache_that_runs_out_of_room_is_named(server):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8_000_000, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot be saved"):
            fetch("tests/whole")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert hub.downloaded_folder("tests/whole") is None


def test_a_download_outlives_another_programs_look_at_a_newer_version(server, en_de):
    fetch("tests/whole")
    server.commit = "b" * 40
    assert Path(hf_hub_download("tests/whole", "config.json")).parent.name == server.commit
    server.requests.clear()
    assert load("tests/whole").translate("I am tired.") == en_de.translate("I am tired.")
    assert server.requests == []

    fetch("tests/whole")
    assert hub.downloaded_folder("tests/whole").name == server.commit


def test_another_branch_does_not_pass_for_the_model(server):
    for file in ["config.json", *hub.look_up("tests/whole").files]:
        hf_hub_download("tests/another", file, revision="refs/pr/1")
    assert hub.downloaded_folder("tests/another") is None


def test_the_advice_on_a_damaged_download_mends_it(server):
    fetch("tests/whole")
    folder = hub.downloaded_folder("tests/whole")
    for file in ("model.safetensors", "vocab.json", "source.spm", "config.json"):
        whole = (folder / file).read_bytes()
        (folder / file).write_bytes(b"cut")
        with pytest.raises(InputError, match="delete the file") as refusal:
            fetch("tests/whole")
        with pytest.raises(InputError, match="check its files"):  # as a folder of one's own
            load(str(folder))
        refusal.value.details["file"].unlink()
        assert hub.downloaded_folder("tests/whole") is None
        fetch("tests/whole")
        assert (folder / file).read_bytes() == whole


@pytest.fixture
def sharded(server, tmp_path_factory):
    folder = server.folders["sharded"] = Path(write_gpt(tmp_path_factory.mktemp("sharded")))
    reference_model(folder).save_pretrained(folder, max_shard_size="100KB")
    (folder / "model.safetensors").unlink(missing_ok=True)
    return folder


def test_every_shard_is_offered_and_needed(sharded, tiny_gpt):
    offer = hub.look_up("tests/sharded")
    sizes = {file.name: file.stat().st_size for file in sharded.iterdir()}
    assert offer.files == {file: size for file, size in sizes.items() if file != "config.json"}
    assert hub.downloaded_folder("tests/sharded") is None
    assert fetch("tests/sharded").run(TEXT).predictions == tiny_gpt.run(TEXT).predictions
    (hub.downloaded_folder("tests/sharded") / [*offer.files][-2]).unlink()
    assert hub.downloaded_folder("tests/sharded") is None


@pytest.mark.parametrize(
    ("shard", "cause"), [("../other.safetensors", "own folder"), ("gone.bin", "has no gone.bin")]
)
def test_a_bad_list_of_shards_is_refused_before_any_is_fetched(server, sharded, shard, cause):
    index = sharded / "model.safetensors.index.json"
    edit(index, weight_map=json.loads(index.read_text())["weight_map"] | {"more": shard})
    with pytest.raises(InputError, match=cause):
        hub.look_up("tests/sharded")
    assert not [each for each in server.requests if "other" in each or re.match("GET.*-of-", each)]


def test_only_one_form_of_the_vocabulary_is_fetched(sharded):
    for file in ("vocab.json", "merges.txt"):
        (sharded / file).write_text("")
    assert "merges.txt" not in hub.look_up("tests/sharded").files
    (sharded / "tokenizer.json").unlink()
    assert {"vocab.json", "merges.txt"} < hub.look_up("tests/sharded").files.keys()


def test_load_downloads_only_when_asked_and_shows_its_progress(server, en_de, capsys):
    with pytest.raises(InputError, match="download=True"):
        load("tests/whole")
    assert load("tests/whole", download=True).model.config == en_de.model.config
    assert "100%" in capsys.readouterr().err


def test_a_mirrors_plain_404_is_an_absent_file_unless_the_model_is_absent(sharded, server):
    explained = hub.look_up("tests/sharded")
    server.explains = False
    assert hub.look_up("tests/sharded") == explained
    with pytest.raises(InputError, match=r"has no model\.safetensors"):
        hub.look_up("tests/weightless")
    with pytest.raises(InputError, match="no public model"):
        hub.look_up("tests/missing")


def test_a_lesson_says_what_it_must_download_and_fetches_nothing_until_asked(
    server, tiny_gpt, tiny_bert
):
    server.folders |= {"gpt2": Path(tiny_gpt.name), "bert-base-uncased": Path(tiny_bert.name)}
    server.folders["SmolLM2-135M-Instruct"] = Path(tiny_gpt.name)

    def screen(*asks):
        message = Message(asks=[*enumerate(asks)], tables=["en"])  # so that no template is sent
        return reply_to(message, "en", lambda *_: None).decode(errors="ignore")

    listed = {"page": "lecture", "lecture": "gpt"}
    for ask in (listed, {"command": "visit", "address": "lecture=gpt&step=3"}):
        shown = screen(ask)
        assert "gpt2 (about 550 MB), HuggingFaceTB/SmolLM2-135M-Instruct (about 270 MB)" in shown
        assert "google-bert/bert-base-uncased (about 440 MB)" in shown
        assert "Cheolsu" not in shown  # no other model stands in
    assert server.requests == []
    assert "must first download" not in screen(listed, {"command": "fetch"})
    assert hub.downloaded_folder("openai-community/gpt2")


@pytest.mark.parametrize("typed", ["gpt2", "https://huggingface.co/openai-community/gpt2"])
def test_a_short_name_or_an_address_names_a_model_everywhere(server, tiny_gpt, capsys, typed):
    server.folders["gpt2"] = Path(tiny_gpt.name)
    picked = Message(asks=[(1, {"command": "pick", "name": typed})], stale=False)
    assert b"Download openai-community/gpt2 from" in reply_to(picked, "en", print)
    assert load(typed, download=True).name == "openai-community/gpt2"
    assert all("/openai-community/gpt2/" in request for request in server.requests)
    assert main(["generate", "--model", typed, TEXT]) == 0
    assert capsys.readouterr().out == f"{tiny_gpt.generate(TEXT)}\n"


def test_a_download_made_under_a_short_name_is_used(server, tmp_path):
    fetch("google-t5/t5-small")
    (tmp_path / "models--google-t5--t5-small").rename(tmp_path / "models--t5-small")
    assert hub.downloaded_folder("google-t5/t5-small").is_relative_to(tmp_path / "models--t5-small")
    assert hub.downloaded_folder("another/t5-small") is None
