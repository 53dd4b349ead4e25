/** Figure 1 as boxes and arrows. It is 100 wide, and a box with its arrow is about 1 high. */

/** @import {Block} from "./blocks.js" */
/** @import {Input} from "#web/base/packed.js" */
import { nameIn } from "#web/pictures/blocks.js";
import { BARE, Board } from "#web/pictures/board.js";

/** @typedef {{x0: number, x1: number, y0: number, y1: number}} Box */

const [HALF, TALL, ARROW] = [18, 0.66, 0.34];
const BESIDE = ["sinusoidal", "learned"];

/** @param {Input} input @param {Block[]} blocks @param {number} chosen */
export function diagram({ trace, say, palette }, blocks, chosen) {
  const board = new Board(palette, { margin: { l: 2, r: 2, t: 2, b: 2 }, dragmode: false });
  const hasBoth = trace.config.encoder && trace.config.decoder;
  const towers = Object.keys(trace.flow).map((side, at) =>
    tower(
      blocks.filter((block) => block.side === side),
      hasBoth ? [26, 74][at] : 50,
      at ? 1 : -1,
    ),
  );
  const boxes = towers.flatMap((each) => each.boxes);
  const top = Math.max(...boxes.map(({ y1 }) => y1));
  const frame = { ...BARE, showgrid: false, fixedrange: true };
  const plot = board
    .block()
    .axes({ ...frame, range: [0, 100] }, { ...frame, range: [0, top + 0.1] });

  /** @param {number[][][]} wires Each from its start to its arrowhead. @param {string} color */
  function draw(wires, color) {
    const points = wires.flatMap((wire) => [...wire, [null, null]]);
    const size = wires.flatMap((wire) => [
      ...wire.map((_, at) => (at === wire.length - 1 ? 9 : 0)),
      0,
    ]);
    const [x, y] = [0, 1].map((axis) => points.map((point) => point[axis]));
    const marker = {
      symbol: "arrow",
      angleref: "previous",
      size,
      color,
      opacity: 1,
      line: { width: 0 },
    };
    plot.add("scatter", {
      x,
      y,
      mode: "lines+markers",
      line: { color, width: 2 },
      marker,
      hoverinfo: "skip",
    });
  }
  draw(
    towers.flatMap((each) => each.wires),
    palette.faint,
  );
  draw(
    towers.flatMap((each) => each.residuals),
    palette.mark,
  );

  /** @type {{x: number, y: number, text: string, textposition?: string}[]} */ const words = [];
  if (hasBoth) {
    const from = towers[0].boxes[towers[0].boxes.length - 1];
    const to = boxes[blocks.findIndex(({ name }) => name === "cross_attention")];
    const [over, level] = [from.y1 + 0.5, (to.y0 + to.y1) / 2];
    draw(
      [
        [
          [26, from.y1],
          [26, over],
          [50, over],
          [50, level],
          [to.x0, level],
        ],
      ],
      palette.faint,
    );
    words.push({
      x: 38,
      y: over + 0.4,
      text: `${board.coloured("K", "key")}, ${board.coloured("V", "value")}`,
    });
  }
  for (const [at, { name, side }] of blocks.entries()) {
    const [box, colour, isFrame] = [boxes[at], palette.roles[side], name === "stack"];
    const line =
      at === chosen ? { color: palette.roles.query, width: 4 } : { color: colour, width: 1.5 };
    const fillcolor = tinted(
      at === chosen ? palette.roles.query : colour,
      isFrame ? 0.07 : at <= chosen ? 0.3 : 0,
    );
    board.layout.shapes[isFrame ? "unshift" : "push"]({
      type: "rect",
      layer: "below",
      ...box,
      line,
      fillcolor,
    });
    const middle = { x: (box.x0 + box.x1) / 2, y: (box.y0 + box.y1) / 2 };
    const corner = { x: box.x0 + 0.7, y: box.y1 - 0.36, textposition: "middle right" };
    const count = `${say(`map.${side}`)} × ${trace.config[side].layers}`;
    words.push(
      isFrame
        ? { ...corner, text: board.coloured(count, side) }
        : { ...middle, text: nameIn(blocks[at], say) },
    );
  }
  const each = (/** @type {"x" | "y" | "text"} */ part) => words.map((word) => word[part]);
  const textposition = words.map((word) => word.textposition ?? "middle center");
  // A frame comes after its blocks, so that they take a click first.
  const meta = { boxes: blocks.map(({ opens }, at) => ({ ...boxes[at], opens })) };
  plot.add("scatter", {
    name: "blocks",
    mode: "text",
    x: each("x"),
    y: each("y"),
    text: each("text"),
    textposition,
    meta,
    hoverinfo: "skip",
  });
  return board;
}

/** One stack, from the bottom up. @param {Block[]} blocks @param {number} x Its middle.
 * @param {number} outwards The side of its positions and its residual paths. */
function tower(blocks, x, outwards) {
  /** @type {Box[]} */ const boxes = [];
  /** @type {number[][][]} */ const wires = [];
  /** @type {number[][][]} */ const residuals = [];
  let [top, floor, branch] = [0, 0, 0];
  const out = (/** @type {number} */ by) => x + outwards * by;
  /** @param {number} from @param {number} to @param {number} y0 */
  const add = (from, to, y0, y1 = y0 + TALL) =>
    boxes.push({ x0: Math.min(from, to), x1: Math.max(from, to), y0, y1 });

  for (const { name, branches, out: switches = [] } of blocks) {
    if (BESIDE.includes(name)) {
      add(out(6.5), out(HALF + 7), top + ARROW);
      const level = top + ARROW + TALL / 2;
      wires.push([
        [out(6.5), level],
        [out(2.5), level],
      ]);
      continue;
    }
    if (name === "stack") {
      add(out(-HALF - 2), out(HALF + 6), floor, top + 0.75);
      wires.push([
        [x, top],
        [x, top + 0.75],
      ]);
      top += 0.75;
      continue;
    }
    const isFirstInLayer = branches && !floor;
    floor ||= branches ? top + 0.2 : 0;
    const start = top ? top + ARROW + (branches ? 0.2 : 0) + (isFirstInLayer ? 0.2 : 0) : 0.05;
    if (top)
      wires.push([
        [x, top],
        [x, start],
      ]);
    if (branches) branch = start - ARROW;
    const half = name.startsWith("sum") ? 2.5 : HALF;
    add(x - half, x + half, start);
    const level = start + TALL / 2;
    if (name.startsWith("add") && !switches.includes("no_residual"))
      residuals.push([
        [x, branch],
        [out(HALF + 4), branch],
        [out(HALF + 4), level],
        [out(HALF), level],
      ]);
    top = start + TALL;
  }
  return { boxes, wires, residuals };
}

/** @param {string} colour As #rrggbb. @param {number} alpha */
function tinted(colour, alpha) {
  return `rgba(${[1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16))},${alpha})`;
}
