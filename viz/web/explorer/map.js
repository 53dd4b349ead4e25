/** Figure 1 of the paper in small, showing where the current picture sits. */

/** @import {Changes, Context, Part} from "#web/panels/renderer.js" */
/** @import {Selection} from "./data.js" */
import { fill, html, svg } from "#web/base/dom.js";

/**
 * @typedef {"encoder" | "decoder"} Side
 * @typedef {{text: Record<string, string>, layers: Record<string, number>, predicts: boolean, dimmed: string[]}} MapData
 *
 * @typedef {object} Tower One stack's place in the drawing.
 * @property {Side} side
 * @property {number} x @property {number} width Of its blocks.
 * @property {Record<string, number>} tops Of its blocks, from the input up.
 * @property {{x: number, y: number, width: number, height: number}} frame
 * @property {number[]} heading Where its first line is centred.
 */

const [HEIGHT, BOTH] = [24, "encoder decoder"];

/** @type {Record<string, (side: Side) => Changes>} */
const OPENS = {
  source: () => ({ page: "positions", side: "source" }),
  target: () => ({ page: "positions", side: "target" }),
  self_attention: (kind) => ({ kind }),
  masked_attention: (kind) => ({ kind }),
  cross_attention: () => ({ kind: "cross" }),
  feed_forward: (kind) => ({ page: "inside", part: "feed_forward", kind }),
  output: () => ({ page: "decoding", decoding: "steps" }),
};

/** @type {Tower[]} */
const TWO_TOWERS = [
  {
    side: "encoder",
    x: 8,
    width: 124,
    tops: { source: 186, self_attention: 144, feed_forward: 112 },
    frame: { x: 2, y: 72, width: 136, height: 103 },
    heading: [70, 85],
  },
  {
    side: "decoder",
    x: 168,
    width: 124,
    tops: { target: 186, masked_attention: 144, cross_attention: 112, feed_forward: 80, output: 2 },
    frame: { x: 162, y: 40, width: 136, height: 135 },
    heading: [230, 53],
  },
];

/** Low and wide, which leaves room for more layers beneath. @param {MapData} data @returns {Tower} */
function oneTower({ layers, predicts }) {
  const side = layers.encoder ? "encoder" : "decoder";
  const [input, attention] = layers.encoder
    ? ["source", "self_attention"]
    : ["target", "masked_attention"];
  const tops = {
    [input]: 116,
    [attention]: 76,
    feed_forward: 44,
    ...(predicts ? { output: 2 } : {}),
  };
  const frame = { x: 2, y: 38, width: 296, height: 68 };
  return { side, x: 122, width: 168, tops, frame, heading: [62, 64] };
}

/** @param {any} config @param {import("#web/base/text.js").Say} say @param {string[]} kinds @param {string[]} dimmed @returns {MapData} */
export function mapOf(config, say, kinds, dimmed = []) {
  const text = { ...say.table.map };
  if (["relative", "rotary"].includes(config.design.positions))
    Object.assign(text, { source: text.source_alone, target: text.target_alone });
  const layers = kinds.map((kind) => [kind, config[kind === "cross" ? "decoder" : kind].layers]);
  const predicts = config.design.output !== "none";
  return { text, layers: Object.fromEntries(layers), predicts, dimmed };
}

/** The map by itself, as a page's main picture.
 * @param {Context} context @returns {Part} */
export function createMap(context) {
  const map = createSmallMap(
    (changes) => context.onAsk({ page: "attention", ...changes }),
    (changes) => context.can?.({ page: "attention", ...changes }) ?? true,
  );
  return {
    element: map.element,
    draw: ({ config, kinds, dimmed }) => map.draw(mapOf(config, context.say, kinds, dimmed)),
  };
}

/** @param {(changes: Changes) => void} onPick @param {(changes: Changes) => boolean} can */
export function createSmallMap(onPick, can) {
  const drawing = svg("svg", { role: "group" });
  const element = html("div", { class: "hs-map" }, drawing);
  /** @type {ReturnType<typeof drawTower>[]} */ let towers = [];
  let builtFor = "";

  /** @param {MapData} data */
  function build(data) {
    const hasBoth = Boolean(data.layers.cross);
    towers = (hasBoth ? TWO_TOWERS : [oneTower(data)]).map((tower) => drawTower(tower, onPick));
    drawing.replaceChildren(
      ...towers.flatMap((tower) => tower.parts),
      ...(hasBoth ? bridge() : []),
    );
    drawing.setAttribute("viewBox", `0 0 300 ${hasBoth ? 212 : 142}`);
    element.style.setProperty("--shape", `300 / ${hasBoth ? 212 : 142}`);
  }

  return {
    element,
    /** @param {MapData} data @param {Selection} [selection] */
    draw(data, selection) {
      const { text, layers, dimmed } = data;
      const shape = `${Object.keys(layers)} ${data.predicts}`;
      if (shape !== builtFor) build(data);
      builtFor = shape;
      for (const each of drawing.querySelectorAll("[data-part]")) {
        const parts = each.getAttribute("data-part")?.split(" ") ?? [];
        each.classList.toggle(
          "hs-dimmed",
          parts.some((part) => dimmed.includes(part)),
        );
      }
      drawing.setAttribute("aria-label", text.title);
      for (const { side, blocks, lines } of towers) {
        for (const { name, opens, group, label } of blocks) {
          label.textContent = text[name];
          const opensHere = can(opens);
          group.classList.toggle("hs-inert", !opensHere);
          group.role = opensHere ? "button" : null;
          group.setAttribute("tabindex", opensHere ? "0" : "-1");
          if (selection && !opens.page) group.ariaPressed = `${opens.kind === selection.kind}`;
        }
        const isShown = selection && (selection.kind === "encoder") === (side === "encoder");
        const counts = { layer: selection?.layer ?? 0, count: layers[side] };
        lines[0].textContent = text[side];
        lines[1].replaceChildren(...fill(text[isShown ? "layer" : "layers"], counts));
      }
    },
  };
}

/** @param {Tower} tower @param {(changes: Changes) => void} onPick */
function drawTower({ side, x, width, tops, frame, heading }, onPick) {
  const blocks = Object.entries(tops).map(([name, y]) => {
    const [opens, label] = [
      OPENS[name](side),
      svg("text", { x: x + width / 2, y: y + HEIGHT / 2 }),
    ];
    const box = svg("rect", { x, y, width, height: HEIGHT, rx: 5 });
    const behaviour = { "data-part": `${side} ${name}` };
    const group = svg("g", { class: `hs-block hs-${side}`, ...behaviour }, box, label);
    group.addEventListener("click", () => onPick(opens));
    group.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === " ") onPick(opens);
    });
    return { name, opens, group, label };
  });
  const lines = [700, 400].map((weight, line) =>
    svg("tspan", { x: heading[0], y: heading[1] + 16 * line, "font-weight": weight }),
  );
  const names = Object.keys(tops);
  const arrows = names.slice(1).map((name, below) => {
    const from = name === "output" ? frame.y : tops[names[below]];
    return `M${x + width / 2} ${from}V${tops[name] + HEIGHT + 1}m-3 4l3 -4l3 4`;
  });
  const around = [svg("rect", { ...frame, rx: 8 }), svg("text", {}, ...lines)];
  const parts = [
    svg("g", { class: `hs-stack hs-${side}`, "data-part": side }, ...around),
    svg("path", { class: "hs-wire", d: arrows.join(""), "data-part": side }),
    ...blocks.map((block) => block.group),
  ];
  return { side, blocks, lines, parts };
}

/** The encoder's keys and values, on their way to the decoder. */
function bridge() {
  const passed = (/** @type {string} */ role, /** @type {number} */ x) =>
    svg("text", { x, y: 48, class: `hs-${role}`, "data-part": BOTH }, role[0].toUpperCase());
  const d = "M70 72V58H150V124H167m-4 -3l4 3l-4 3";
  return [
    svg("path", { class: "hs-wire", d, "data-part": BOTH }),
    passed("key", 102),
    passed("value", 117),
  ];
}
