import assert from "node:assert/strict";
import { test } from "node:test";
import { escapeMarkup, fill, shorten } from "../../viz/web/base/dom.js";

test("placeholders take text, numbers, nodes and lists, in the template's order", () => {
  const node = {};
  const parts = fill("{b}: {a} {list}, {a}", { a: 0, b: node, list: ["x", node] });
  assert.deepEqual(parts, ["", node, ": ", "0", " ", "x", node, ", ", "0", ""]);
  assert.equal(parts[1], node);
});

test("a typed placeholder stays as typed", () => {
  assert.equal(fill("{a} {b}", { a: "{b} $&", b: "x" }).join(""), "{b} $& x");
});

test("markup is escaped once, entities too", () => {
  assert.equal(escapeMarkup("<b>&lt;&</b>"), "&lt;b&gt;&amp;lt;&amp;&lt;/b&gt;");
});

test("shortening counts characters, and cuts none in half", () => {
  assert.equal(shorten("😀가😀", 3), "😀가😀");
  assert.equal(shorten("😀😀😀😀", 3), "😀😀…");
});
