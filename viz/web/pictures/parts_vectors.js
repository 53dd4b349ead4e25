/** What becomes of the tokens' vectors, layer by layer: how alike they are, and how long. */

/** @import {Say} from "#web/base/text.js" */
/** @import {Box} from "#web/drawing/marks.js" */
/** @import {Effect, Half, Run} from "./parts.js" */
import { shorten } from "#web/base/dom.js";
import { format, number } from "#web/base/text.js";
import { arrow, dot, label, line, paragraph, path, written } from "#web/drawing/marks.js";

const [ONE_VECTOR, MUCH_ALIKE] = [0.99, 0.85]; // mean cosines
const MOST_LINES = 12;
const LINEAR_UP_TO = 60; // times the shortest length; beyond, the shorter arrows would vanish

/** Tokens as lines, as far apart as their vectors' directions are on average.
 * @param {Run[]} runs @param {Say} say @returns {Effect} */
export function likeness(runs, say) {
  const [before, after] = runs.map((run) => run.by_layer.likeness.at(-1));
  if (before === undefined || after === undefined) {
    const caption = say("parts.one_token");
    return { caption, about: caption, finding: () => "", marks: () => [] };
  }
  // The distance between two directions grows with this.
  const spreadOf = (/** @type {number} */ cosine) => Math.sqrt(Math.max(1 - cosine, 0));
  const widest = Math.max(...runs.flatMap((run) => run.by_layer.likeness.map(spreadOf)), 0.1);

  /** @param {Half} half @param {Box} place */
  function marks(half, place) {
    const { key, run, colour, room } = half;
    const cosines = run.by_layer.likeness;
    const height = place.height - room.font * 3.6;
    const names = someTokens(runs[0], Math.floor(height / (room.smallest * 1.3)) + 1, say);
    const size = Math.max(Math.min(room.font, height / names.length / 1.2), room.smallest);
    const heading = { text: say("parts.likeness"), size: smallSize(half) };
    const widths = [heading, ...names].map(({ text }) => room.widthOf(text, size));
    const left = place.x + Math.max(...widths) + room.font * 0.3;
    const values = cosines.map((cosine) => number(cosine));
    const axis = columns(
      half,
      { ...place, x: left, width: place.x + place.width - left },
      values,
      say,
    );
    const [middle, floor] = [place.y + room.font * 0.3 + height / 2, place.y + place.height];

    const lines = names.flatMap(({ text, token }, at) => {
      const lane = (at / (names.length - 1) - 0.5) * height;
      const points = cosines.map((cosine, layer) => [
        axis.xs[layer],
        middle + (lane * spreadOf(cosine)) / widest,
      ]);
      const own = room.series[at % room.series.length];
      const radius = Math.min(room.font * 0.3, axis.step / 5);
      return [
        label(`${key} token ${token}`, [left - room.font * 0.3, middle + lane], text, {
          size,
          anchor: "end",
        }),
        path(`${key} line ${token}`, smooth([[left, middle + lane], ...points]), {
          colour: own,
          width: 3,
        }),
        ...points.map((point, layer) =>
          dot(`${key} dot ${token} ${layer}`, point, radius, { colour: own }),
        ),
      ];
    });
    const named = {
      size: heading.size,
      anchor: /** @type {const} */ ("end"),
      colour: room.colours.faint,
    };
    const all = [
      ...lines,
      ...axis.marks,
      ...axis.shown.map((at) => {
        const isLast = at === values.length - 1;
        const look = { size: heading.size, isBold: isLast, colour: isLast ? colour : undefined };
        return label(
          `${key} value ${at}`,
          [axis.xs[at], floor - room.font * 1.9],
          values[at],
          look,
        );
      }),
      label(
        `${key} likeness`,
        [left - room.font * 0.3, floor - room.font * 1.9],
        heading.text,
        named,
      ),
    ];
    if (cosines[cosines.length - 1] >= ONE_VECTOR)
      all.push(
        dot(`${key} one`, [axis.xs[cosines.length - 1], middle], room.font * 0.55, { colour }),
      );
    return all;
  }

  /** @param {Run} run */
  function finding({ by_layer: { likeness: cosines } }) {
    const last = cosines[cosines.length - 1];
    if (last >= ONE_VECTOR) return say("parts.one_vector");
    return say(last >= MUCH_ALIKE ? "parts.much_alike" : "parts.apart");
  }
  const caption = say("parts.caption_likeness", { before: number(before), after: number(after) });
  return { caption, about: inStack(runs[0], say("parts.about_likeness"), say), finding, marks };
}

/** An arrow for each layer, as long as a token's vector is on average.
 * @param {Run[]} runs @param {Say} say @returns {Effect} */
export function lengths(runs, say) {
  const every = runs.flatMap((run) => run.by_layer.lengths).filter((length) => length > 0);
  const [shortest, longest] = [Math.min(...every), Math.max(...every)];
  const isLinear = longest <= LINEAR_UP_TO * shortest;
  const lowest = shortest / 10;
  /** Of the room's height. @param {number} length */
  const shareOf = (length) =>
    isLinear
      ? length / longest
      : Math.max(Math.log(length / lowest), 0) / Math.log(longest / lowest);
  const { overflows } = runs[1].by_layer;
  // So that both halves have the same columns.
  const widestValues = runs[0].by_layer.lengths.map((length, at) =>
    lengthText(Math.max(length, runs[1].by_layer.lengths[at] ?? 0)),
  );

  /** @param {Half} half @param {Box} place */
  function marks(half, place) {
    const { key, run, colour, room } = half;
    const own = run.by_layer.lengths;
    const values = own.map(lengthText);
    const axis = columns(half, place, widestValues, say);
    const floor = place.y + place.height - room.font * 1.4;
    const tallest = (floor - place.y - room.font) * (overflows ? 0.8 : 1);
    const look = { colour, width: Math.max(Math.min(room.font * 0.6, axis.step / 6), 2) };
    const ends = [place.x, place.x + place.width].map((x) => [x, floor]);
    const all = [line(`${key} floor`, ends, { colour: room.colours.rule }), ...axis.marks];
    const arrows = [];
    for (const [at, length] of own.entries()) {
      const [x, top] = [axis.xs[at], floor - tallest * shareOf(length)];
      arrows.push(
        arrow(`${key} arrow ${at}`, [x, floor], [x, top], { ...look, title: values[at] }),
      );
      const type = {
        size: smallSize(half),
        isBold: at === own.length - 1,
        halo: room.colours.paper,
      };
      if (axis.shown.includes(at))
        all.push(label(`${key} value ${at}`, [x, top - room.font * 0.65], values[at], type));
    }
    if (run.by_layer.overflows)
      arrows.push(...beyond(half, place, axis.xs[own.length], floor, look, say));
    return [...arrows, ...all];
  }

  /** @param {Run} run */
  function finding({ by_layer }) {
    if (by_layer.overflows) return say("parts.explode");
    const factor = by_layer.lengths[by_layer.lengths.length - 1] / by_layer.lengths[0];
    if (factor >= 1.05) return say("parts.grow", { factor: lengthText(factor) });
    return say(factor >= 0.5 ? "parts.steady" : "parts.shrink");
  }
  const [before, after] = runs.map((run) => lengthText(run.by_layer.lengths.at(-1) ?? 0));
  const caption = overflows
    ? say("parts.caption_overflow", { layer: runs[1].by_layer.lengths.length })
    : say("parts.caption_lengths", { before, after });
  const about = say(isLinear ? "parts.about_lengths" : "parts.about_lengths_log");
  return { caption, about: inStack(runs[0], about, say), finding, marks };
}

/** The arrow of the layer that overflows, which leaves the chart.
 * @param {Half} half @param {Box} place @param {number} x @param {number} floor
 * @param {{colour: string, width: number}} look @param {Say} say */
function beyond({ key, colour, room }, place, x, floor, look, say) {
  const [margin, free] = [room.font * 1.2, place.x + place.width - x];
  const isToTheRight = free > room.font * 6;
  const words = { colour, isBold: true, halo: room.colours.paper, size: room.font };
  const anchor = isToTheRight ? "start" : "end";
  const start = [x + (isToTheRight ? margin : -margin), place.y + room.font * 0.4];
  const width = (isToTheRight ? free : x - place.x) - margin;
  return [
    arrow(`${key} overflow`, [x, floor], [x, place.y - room.font * 0.3], {
      ...look,
      opacity: 0.55,
    }),
    ...paragraph(`${key} too large`, start, say("parts.too_large"), width, room, {
      ...words,
      anchor,
    }),
  ];
}

/** A column for the input and for each layer, named along the bottom. In a crowd, only some are `shown`.
 * @param {Half} half @param {Box} place @param {string[]} values That each must have room for. @param {Say} say */
function columns(half, place, values, say) {
  const { key, room } = half;
  const [last, size] = [values.length - 1, smallSize(half)];
  const widthOf = (/** @type {string} */ text) => room.widthOf(text, size) + size * 0.5;
  const widest = Math.max(...[say("parts.input"), ...values].map(widthOf));
  const margin = Math.max(place.width / values.length, widest) / 2;
  const step = (place.width - 2 * margin) / last;
  const xs = values.map((_, at) => place.x + margin + at * step);
  const every = Math.ceil(widest / step);
  const shown = [...values.keys()].filter(
    (at) => at === last || (at % every === 0 && last - at >= every),
  );
  const isSpelledOut = widthOf(say("inside.layer", { layer: last })) <= step * every;
  const marks = shown.map((layer) => {
    const name = isSpelledOut ? say("inside.layer", { layer }) : `${layer}`;
    const at = [xs[layer], place.y + place.height - room.font * 0.6];
    const look = { size, colour: room.colours.faint };
    return label(`${key} column ${layer}`, at, layer ? name : say("parts.input"), look);
  });
  return { xs, step, shown, marks };
}

/** As many of the typed tokens as fit, from the first to the last.
 * @param {Run} run @param {number} fitting @param {Say} say */
function someTokens({ by_layer: { side }, wording, prompt_length }, fitting, say) {
  const { tokens } = wording[say.language].names[side];
  const count = side === "encoder" ? tokens.length : prompt_length;
  const shown = Math.max(Math.min(count, fitting, MOST_LINES), 2);
  return Array.from({ length: shown }, (_, at) => {
    const token = Math.round((at * (count - 1)) / (shown - 1));
    const { text, note = "" } = tokens[token];
    return { token, text: `${shorten(text, 10)} ${shorten(note, 10)}`.trim() };
  });
}

/** A path that passes each point level. @param {number[][]} points */
function smooth([first, ...rest]) {
  const curves = rest.map((to, at) => {
    const from = at ? rest[at - 1] : first;
    const x = (from[0] + to[0]) / 2;
    return `C${written([x, from[1]], [x, to[1]], to)}`;
  });
  return `M${written(first)}${curves.join("")}`;
}

/** Two digits or more; from 100,000 on, as a power of ten. @param {number} length */
function lengthText(length) {
  if (length < 9.95) return number(length, 1);
  if (length < 1e5) return format("{length:,.0f}", { length });
  const [digit, exponent] = length.toExponential(0).split("e+");
  return `${digit}×10${[...exponent].map((each) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[+each]).join("")}`;
}

/** @param {Run} run @param {string} about @param {Say} say */
const inStack = ({ config, by_layer }, about, say) =>
  config.encoder && config.decoder ? `${say(`map.${by_layer.side}`)} · ${about}` : about;

/** @param {Half} half */
const smallSize = ({ room }) => Math.max(room.font * 0.9, room.smallest);
