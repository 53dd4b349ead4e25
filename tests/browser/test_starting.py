"""The other ways to start the app."""

import subprocess
import sys
import zipfile
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]


def expect_working_app(page, url, opening):
    page.goto(url)
    expect(page.locator(".hs-translation")).to_have_text(opening.translation)
    expect(page.locator(".hs-plot")).to_contain_text("피자")
    expect(page.get_by_text("Deploy")).to_have_count(0)  # so our settings were found


def test_streamlit_run(page, serving, opening):
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py"]
    with serving(*command, "--server.address", "127.0.0.1", "--server.port") as url:
        expect_working_app(page, url, opening)


def test_the_wheel_is_whole_and_offers_a_named_folder(page, serving, opening, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["headscope"]

    # The checkout is taken off the path, so that nothing missing from the wheel is found there.
    launch = f"import sys; sys.path.remove({str(ROOT)!r}); import headscope; headscope.main()"
    folder = str(site / "headscope" / "checkpoints" / "en-de")
    command = [sys.executable, "-c", launch, "--model", folder, "--no-browser", "--port"]
    with serving(*command, PYTHONPATH=str(site)) as url:
        expect_working_app(page, url, opening)
        page.get_by_role("button", name="Model: auto").click()
        page.locator("[class*=st-key-model-row]", has_text=folder).get_by_role("button").click()
        expect(page.locator(".hs-about")).to_contain_text(folder)
