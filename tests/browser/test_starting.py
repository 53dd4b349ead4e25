"""The other ways to start the app."""

import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from headscope.viz.shell.presenter_key import presenter_key
from tests.browser.conftest import free_port

ROOT = Path(__file__).resolve().parents[2]


def expect_working_app(page, url, opening):
    page.goto(url)
    expect(page.locator(".hs-translation")).to_have_text(opening.translation)
    expect(page.locator(".hs-plot")).to_contain_text("피자")
    expect(page.get_by_text("Deploy")).to_have_count(0)  # so our settings were found


@pytest.mark.slow
def test_the_wheel_is_whole_and_offers_a_named_folder_beside_a_damaged_one(
    page, serving, ko_en, opening, tmp_path
):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["headscope"]

    assert (site / "headscope" / "py.typed").is_file()
    weights = site.glob("headscope/checkpoints/*/model.safetensors")
    assert sorted(path.parent.name for path in weights) == ["en-de", "en-ko", "ko-en"]
    (own := tmp_path / "own").mkdir()
    for name in ("model", "viz", "app"):
        (own / f"{name}.py").write_text(f"raise SystemExit('{name}.py was imported')")

    # The checkout is taken off the path, so that nothing missing from the wheel is found there.
    start = f"""import os, sys
os.chdir({str(own)!r})
sys.path = [each for each in sys.path if not os.path.exists(f"{{each}}/headscope/cli.py")]
sys.path.append({str(site)!r})
import headscope
"""
    notebook = """trace = headscope.load("ko-en").run("비가 온다")
assert type(trace) is headscope.Trace and not {"model", "viz", "app"} & sys.modules.keys()
print(headscope.__file__, trace.translation)"""
    printed = subprocess.check_output([sys.executable, "-c", start + notebook], text=True)
    assert printed == f"{site / 'headscope/__init__.py'} {ko_en.run('비가 온다').translation}\n"

    launch = f"{start}headscope.main()"
    folder = str(site / "headscope" / "checkpoints" / "en-de")
    command = [sys.executable, "-c", launch, "--model", folder, "--no-browser", "--port"]
    (damaged := site / "headscope" / "checkpoints" / "damaged").mkdir()
    (damaged / "model.safetensors").touch()
    with serving(*command) as url:
        expect_working_app(page, url, opening)
        page.get_by_role("button", name="Model: auto").click()
        expect(page.get_by_role("dialog")).to_contain_text("damaged has no config.json")
        page.locator(".hs-model", has_text=folder).get_by_role("button").click()
        expect(page.locator(".hs-about")).to_contain_text(".../en-de")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
def test_ctrl_c_while_it_warms_up_stops_it_quietly():
    command = [Path(sys.executable).with_name("headscope"), "--no-browser", "--port"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, str(free_port())], **streams) as server:
        try:
            assert f"/presenter/{presenter_key()} (Ctrl+C stops it)" in server.stdout.readline()
            server.send_signal(signal.SIGINT)
            _, errors = server.communicate(timeout=60)
        finally:
            server.kill()
    assert (server.returncode, errors) == (130, "")
