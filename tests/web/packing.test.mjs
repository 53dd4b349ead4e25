import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { unpack } from "../../viz/web/packing.js";

// tests/viz/test_packing.py holds packing.py to the same bytes.
const packed = Buffer.from(readFileSync(new URL("packed.hex", import.meta.url), "utf8"), "hex");

for (const padding of [0, 3]) {
  test(`what Python packed is read from byte ${padding} of a buffer`, () => {
    const bytes = Uint8Array.of(...Array(padding).fill(9), ...packed).subarray(padding);
    const { inner, ...rest } = unpack(bytes);
    assert.deepEqual(rest, {
      글: [null, 0.5],
      first: Uint8Array.of(0, 255),
      none: Uint8Array.of(),
    });
    assert.deepEqual(unpack(inner), [Uint8Array.of(7)]);
  });
}

test("16-bit shares may start at an odd byte", () => {
  const json = new TextEncoder().encode('{"shape": [2], "$shares": {"$bytes": [0, 4]}} ');
  const bytes = Uint8Array.of(0, json.length, 0, 0, 0, ...json, 1, 0, 255, 255).subarray(1);
  assert.equal((bytes.byteOffset + 4 + json.length) % 2, 1);
  assert.deepEqual([...unpack(bytes).data], [1, 65535]);
});
