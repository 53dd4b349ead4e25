"""The model's worker, started as an exported page starts it: from disk, under its policy."""

import shutil
from pathlib import Path

from headscope.model.loading import load
from headscope.viz.export.model import packed_model
from headscope.viz.web import assets, bundle
from headscope.viz.web.document import self_contained

SCRIPT = """import { bytesOf, stored } from "#web/base/stored.js";
import { startModel } from "#web/model/client.js";

window.ask = async () => {
  const packed = [bytesOf("model"), new Uint8Array(3)];
  const [model, damaged] = packed.map((x) => startModel(stored("worker"), x));
  const [trace, refusal, about, ...failures] = await Promise.all([
    model.run({ text: "a b c" }),
    model.run({ text: "a ".repeat(300) }).catch(({ cause, details }) => [cause, details]),
    model.about,
    ...[damaged.about, damaged.read("a")].map((each) => each.catch((error) => error.name)),
  ]);
  return [trace.predictions.map((each) => each.token.id), refusal, about.longest_trained, failures];
};"""


def test_the_worker_answers_a_page_on_disk(page, tmp_path, monkeypatch):
    toy = load(str(Path(__file__).parents[1] / "released/toy/stopped"))
    monkeypatch.setattr(assets, "FOLDER", shutil.copytree(assets.FOLDER, tmp_path / "web"))
    (assets.FOLDER / "asking.js").write_text(SCRIPT)
    blocks = {"worker": bundle.script("model/worker.js").encode(), "model": packed_model(toy)}
    file = tmp_path / "page.html"
    file.write_text(self_contained("", "en", "asking.js", (), blocks))
    page.goto(file.as_uri())
    page.wait_for_function("() => window.ask")
    assert page.evaluate("ask()") == [
        [token.id for token in toy.translate("a b c")],
        ["too_long_source", {"limit": 256}],
        40,
        ["Error", "Error"],
    ]
