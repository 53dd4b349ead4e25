"""The tour in a real JupyterLab, from its first run to a page of HTML."""

import json
import re
import secrets
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
QUIET = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--ServerApp.port_retries=0",
    "--ServerApp.terminals_enabled=False",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.expose_app_in_browser=True",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "extensionmanager-extension/plugin": {"enabled": False},
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that every cell is in the page
}
SESSION = "window.jupyterapp?.shell.currentWidget?.sessionContext"
FRAMES, PICTURES = ".headscope iframe", 6


@pytest.fixture
def lab(serving, published, tmp_path):
    """The address of a copy of the tour."""
    published("distilbert/distilgpt2")
    shutil.copy(ROOT / "examples/tour.ipynb", tmp_path)
    home, token = tmp_path / ".home", secrets.token_hex()
    for name, values in SETTINGS.items():
        file = home / f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    folders = ["IPYTHONDIR", *(f"JUPYTER_{x}_DIR" for x in ("CONFIG", "DATA", "RUNTIME"))]
    environment = dict.fromkeys(folders, str(home)) | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={tmp_path}", *QUIET]
    with serving(*command, "--port", JUPYTER_TOKEN=token, **environment) as address:
        yield f"{address}/lab/tree/tour.ipynb?token={token}"


def run(page, command, **arguments):
    page.evaluate(
        "async ([c, a]) => void await jupyterapp.commands.execute(c, a)", [command, arguments]
    )


def assert_drawn(page, count):
    expect(page.locator(FRAMES)).to_have_count(count, timeout=120_000)
    for frame in page.locator(FRAMES).all():
        frame.scroll_into_view_if_needed()
        expect(frame.content_frame.locator(".hm").first).to_be_visible()


@pytest.mark.skipif(
    version("plotly").startswith("6.0."), reason="it stores plotly.js and asks for MathJax"
)
def test_the_tour_runs_keeps_to_its_own_keys_and_outlives_its_kernel(lab, new_page, tmp_path):
    from nbconvert import HTMLExporter  # slow to import, and `make test` leaves this test out

    page = new_page(locale="en-US")
    page.set_default_timeout(120_000)
    page.goto(lab)
    page.wait_for_function(f"{SESSION}?.session?.kernel?.status === 'idle'", polling=200)
    cells = page.locator(".jp-Notebook .jp-Cell")
    count, active = cells.count(), page.locator(".jp-Cell.jp-mod-active")
    run(page, "notebook:run-all-cells")
    assert_drawn(page, PICTURES)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.error']")).to_have_count(0)
    assert page.evaluate("document.activeElement.tagName") != "IFRAME"

    # The arrows are the notebook's until the picture is clicked, and all other keys always.
    first = page.locator(FRAMES).first.content_frame
    title = first.locator(".hs-main h3")
    cells.nth(1).locator(".jp-InputPrompt").click()
    page.keyboard.press("ArrowDown")
    expect(active).to_contain_text("takes the parameters of a link")
    expect(title).to_contain_text("Layer 4, head 5")
    first.get_by_label("Layer 2, head 3", exact=True).click()
    page.keyboard.press("ArrowDown")
    expect(title).to_contain_text("Layer 3, head 3")
    page.keyboard.press("b")
    expect(cells).to_have_count(count + 1)
    expect(cells.nth(2)).to_have_class(re.compile("jp-CodeCell"))
    first.get_by_label("Layer 1, head 1", exact=True).click()
    page.keyboard.press("Shift+Enter")
    expect(title).to_contain_text("Layer 4, head 5", timeout=120_000)  # its cell ran again

    expect(first.locator(".hs-stage")).to_have_css("background-color", "rgb(255, 255, 255)")
    run(page, "apputils:change-theme", theme="JupyterLab Dark")
    expect(first.locator(".main-svg > rect").first).to_have_attribute("fill", "rgb(17, 17, 17)")

    cells.nth(1).locator(".jp-InputPrompt").click()
    run(page, "notebook:delete-cell")
    run(page, "docmanager:save")
    saved = tmp_path / "tour.ipynb"
    assert 400_000 < saved.stat().st_size < 2_000_000
    page.evaluate(f"{SESSION}.shutdown()")
    page.route("**/api/sessions*", lambda x: x.continue_() if x.request.method == "GET" else None)
    page.reload()
    assert_drawn(page, PICTURES - 1)
    assert page.evaluate("jupyterapp.serviceManager.kernels.runningCount") == 0
    page.unroute_all(behavior="ignoreErrors")
    page.close()

    from_a_cdn = [name for name in HTMLExporter.class_trait_names() if name.endswith("_url")]
    converted, _ = HTMLExporter(**dict.fromkeys(from_a_cdn, "data:,")).from_filename(str(saved))
    (tmp_path / "tour.html").write_text(converted, encoding="utf-8")
    offline = new_page(offline=True)
    offline.goto((tmp_path / "tour.html").as_uri())
    assert_drawn(offline, PICTURES - 1)
    offline.goto((tmp_path / "attention.html").as_uri())
    expect(offline.locator(".xtick")).to_have_text(["I", "like", "tea"])
