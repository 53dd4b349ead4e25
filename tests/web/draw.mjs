// For shown.py: for each line, a packed Drawn panel in base64, prints the panels that it stands for.
import { createInterface } from "node:readline";
import { sayer } from "../../viz/web/base/text.js";
import { unpack } from "../../viz/web/packing.js";
import { laidOut, PICTURES } from "../../viz/web/pictures/pictures.js";

function plain(key, value) {
  if (key === "z") {
    const cells = Float32Array.from(value.flatMap((row) => Array.from(row)));
    return { rows: value.length, base64: Buffer.from(cells.buffer).toString("base64") };
  }
  if (typeof value === "number" && !Number.isFinite(value)) throw Error(`${key} is ${value}`);
  if (typeof value === "string" && /\b(undefined|NaN)\b/.test(value)) throw Error(value);
  return ArrayBuffer.isView(value) ? Array.from(value) : value;
}

for await (const line of createInterface(process.stdin)) {
  try {
    const { panel, language } = unpack(Buffer.from(line, "base64"));
    const input = { ...panel, say: sayer(language, panel.text), can: () => true };
    console.log(JSON.stringify({ panels: laidOut(PICTURES[panel.name](input), panel) }, plain));
  } catch (error) {
    console.log(JSON.stringify({ error: error.stack }));
  }
}
