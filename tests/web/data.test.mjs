import assert from "node:assert/strict";
import { test } from "node:test";
import { largestAt } from "../../viz/web/base/packed.js";
import * as explorer from "../../viz/web/explorer/data.js";

const labels = (count) => Array.from({ length: count }, (_, at) => ({ text: `${at}` }));
const [LAYERS, HEADS, QUERIES, KEYS] = [2, 3, 4, 6];

/** Each weight's digits spell its place. */
function spelled(layer) {
  const numbers = [];
  for (let head = 1; head <= HEADS; head++)
    for (let query = 0; query < QUERIES; query++)
      for (let key = 0; key < KEYS; key++) numbers.push(Number(`${layer}${head}${query}${key}`));
  return Uint16Array.from(numbers);
}
const grid = {
  layers: LAYERS,
  heads: HEADS,
  queries: labels(QUERIES),
  keys: labels(KEYS),
  visibleKeys: [KEYS, KEYS, KEYS, KEYS],
  queryStarts: [0, 1, 4, 5],
  measure: "weights",
  sharesOf: spelled,
};
const header = {
  gridOf: ({ kind }) => (kind === "encoder" ? { ...grid, heads: 1, measure: "rollout" } : grid),
  best: { encoder: { layer: 1, heads: [2, 2] }, cross: { layer: 2, heads: [3, 1], score: 0.6 } },
};

const digits = (row) => [...row].map((each) => (each < 0 ? each : Math.round(each * 65535)));

test("a row is that of its layer, head and query", () => {
  assert.deepEqual(digits(explorer.rowOf(grid, 2, 3, 1)), [2310, 2311, 2312, 2313, 2314, 2315]);
  const column = explorer.matrixOf(grid, 1, 1).map((row) => row[5]);
  assert.deepEqual(digits(column), [1105, 1115, 1125, 1135]);
});

test("the mean is over the layer's heads", () => {
  assert.deepEqual(
    digits(explorer.rowOf(grid, 2, "mean", 3)),
    [2230, 2231, 2232, 2233, 2234, 2235],
  );
});

const pixels = (...given) => explorer.pooled(...given).flatMap(digits);

test("a pixel holds the largest weight that it covers and the mask leaves", () => {
  assert.deepEqual(pixels(grid, 1, 2, 2), [1210, 1215, 1230, 1235]);
  assert.deepEqual(pixels({ ...grid, visibleKeys: [1, 1, 3, 4] }, 1, 2, 2), [1210, -1, 1230, 1233]);
});

test("thumbnails that the server has shrunk need no layer, and are masked here", () => {
  const thumbnails = [1, 2].map((layer) => ({ data: spelled(layer) }));
  const small = { rows: [0, 2, 4, 6], columns: [0, 1, 3, 4, 6, 7], thumbnails };
  const large = { ...grid, large: small, sharesOf: null, isMasked: true };
  const rows = explorer.pooled(large, 2, 3, 32).map(digits);
  assert.deepEqual(rows[1], [2310, 2311, 2312, -1, -1, -1]);
  assert.deepEqual(rows[3], [2330, 2331, 2332, 2333, 2334, 2335]);
});

test("without the first key, the colours end at the largest other weight", () => {
  const matrix = [Float64Array.of(1, 0), Float64Array.of(0.75, 0.25)];
  assert.deepEqual([explorer.topOf(matrix, false), explorer.topOf(matrix, true)], [1, 0.25]);
  assert.ok(explorer.topOf([Float64Array.of(1)], true) > 0);
});

for (const [name, chosen, expected] of [
  ["nothing chosen is the best head", {}, [2, 1]],
  ["a layer alone is its best head", { layer: 1 }, [1, 3]],
  ["a chosen head stays", { layer: 1, head: 2 }, [1, 2]],
  ["too high a layer is the last, too high a head the mean", { layer: 9, head: 9 }, [2, "mean"]],
  ["rollout has only the mean", { kind: "encoder" }, [1, "mean"]],
  ["an unranked kind needs the server", { kind: "decoder", layer: 1 }, null],
  ["unless its head is chosen", { kind: "decoder", layer: 1, head: 2 }, [1, 2]],
  ["merged words need no server", { words: true }, [2, 1]],
]) {
  test(name, () => {
    const found = explorer.selectionOf(header, {
      kind: "cross",
      layer: null,
      head: "best",
      ...chosen,
    });
    assert.deepEqual(found && [found.layer, found.head], expected);
  });
}

test("only the best aligning head has a star", () => {
  const places = [1, 2].flatMap((layer) => explorer.headsOf(grid).map((head) => [layer, head]));
  const starred = (from, kind) => places.filter((at) => explorer.isStarred(from, kind, ...at));
  assert.deepEqual(starred(header, "cross"), [[2, 1]]);
  assert.deepEqual([...starred(header, "encoder"), ...starred({ best: {} }, "cross")], []);
  const unscored = { cross: { ...header.best.cross, score: null } };
  assert.deepEqual(starred({ best: unscored }, "cross"), []);
});

test("a token belongs to the word that began at or before it", () => {
  const rows = [0, 1, 2, 3, 4, 5].map((position) => explorer.rowAt(grid, position));
  assert.deepEqual(rows, [0, 1, 1, 1, 2, 3]);
});

test("of equal weights the first is the largest, as in numpy", () => {
  assert.equal(largestAt([0.1, 0.4, 0.1, 0.4]), 1);
});
