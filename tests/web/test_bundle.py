"""A joined script does what node does with the modules themselves."""

import shutil
import subprocess

import pytest

from headscope.viz.web import assets, bundle

MODULES = {
    "first.js": """/** Not code:
export const hidden = 1; */
console.log("first");
const own = "first's";
export const one = 1;
/** @type {number} */ export const two = await Promise.resolve(2);
export async function later() {
  return own;
}
export function* counted() {
  yield one;
}
export class Box {}
export const [left, right] = [1, 2];
export { own as renamed };
""",
    "second.js": """export { one, two as zwei } from "#web/first.js";
export * as all from "#web/first.js";

console.log("second");
const one = "not the one that is exported";
export const own = () => one;
""",
    "third.js": 'console.log("third");\nexport const $3 = 3;\n',
    "main.js": """import { $3 } from "#web/third.js";
import * as second from "#web/second.js";
import {
  Box,
  counted, // a comment, with a comma
  later as own,
  renamed,
} from "#web/first.js";

const names = (module) => Object.keys(module).sort().join();
console.log(names(second), names(second.all), second.one, second.zwei, second.own());
console.log($3, new Box(), [...counted()], await own(), renamed, second.all.Box === Box);
""",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copy(assets.FOLDER / "package.json", tmp_path)
    monkeypatch.setattr(assets, "FOLDER", tmp_path)
    monkeypatch.setattr(bundle, "_translated", bundle._translated.__wrapped__)
    return tmp_path


def printed(file):
    return subprocess.run(["node", file], capture_output=True, text=True, check=True).stdout


def test_a_joined_script_prints_what_its_modules_print(folder):
    for name, source in MODULES.items():
        (folder / name).write_text(source)
    (folder / "joined.js").write_text(bundle.script("main.js"))
    assert printed(folder / "joined.js") == printed(folder / "main.js")
    assert printed(folder / "main.js").startswith("third\nfirst\nsecond\n")


@pytest.mark.parametrize(
    "source",
    [
        "export let changing = 1;",
        "export default 1;",
        "export const { a: b } = { a: 1 };",
        'export * from "#web/b.js";',
        'import { a } from "./b.js";',
        'import { a } from "#web/a.js";',
    ],
)
def test_what_cannot_be_joined_is_refused(folder, source):
    (folder / "a.js").write_text(source)
    with pytest.raises(ValueError, match=r"a\.js"):
        bundle.script("a.js")


def test_every_module_can_be_joined():
    for name in assets.scripts():
        assert bundle.modules(name)[-1] == name


def test_a_style_sheet_takes_its_imports_under_their_conditions(folder):
    (folder / "host").mkdir()
    imports = '@import url("../a.css");@import url("../b.css") (max-width: 7px);'
    (folder / "host/host.css").write_text(f"/* why */{imports}h{{}}")
    (folder / "a.css").write_text('a{src:url("f.woff2")}')
    (folder / "b.css").write_text("b{}")
    (folder / "f.woff2").write_bytes(b"abc")
    assert bundle.style_sheet("host/host.css") == (
        'a{src:url("data:font/woff2;base64,YWJj")}@media (max-width: 7px) {b{}}h{}'
    )
