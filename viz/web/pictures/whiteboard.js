/** Attention on three tokens with d_k = 2, small enough to check by hand. */

import { rowsOf } from "#web/base/packed.js";
import { format, formula, number } from "#web/base/text.js";
import { only } from "#web/base/view.js";
/** @import {Box, Point} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
import { illustration, label, line } from "#web/drawing/marks.js";
import { fitting } from "#web/drawing/projection.js";
/** @import {Drawing} from "./controls.js" */
/** @import {Input} from "#web/base/packed.js" */
import { causalMask, scaledDotProductAttention, scoresOf } from "#web/model/attention.js";
import { BARE, Board, spread, tokenAxis, withValues } from "#web/pictures/board.js";
import { beside, button, group, range } from "#web/pictures/controls.js";
import { queryAndKeys, valuesAndResult } from "#web/pictures/planes.js";

// Where the paper ends. There are few sizes, so that it seldom changes under a drag.
const PAPERS = [
  [-1, 2.5],
  [-3, 3],
  [-10, 10],
  [-30, 30],
];

/** @param {Input} input @returns {Drawing} */
export function whiteboard(input) {
  const { view, trace, say, rules } = input;
  const { numbers, masked } = view;
  const [q, k, v] = [0, 6, 12].map((at) => ({
    shape: [3, 2],
    data: Float32Array.from(numbers.slice(at, at + 6)),
  }));
  const { scores, weights, output } = scaledDotProductAttention(q, k, v, {
    mask: masked ? causalMask(3) : null,
    scaled: true,
  });
  const product = scoresOf(q, k, false);
  /** @type {Record<string, [string, Float32Array[]]>} */
  const stages = {
    product: ["Q K<sup>T</sup>", rowsOf(product)],
    scaled: [say("stage_name.scaled", { d_k: 2 }), rowsOf(scores)],
    weights: [
      say("stage_name.weights"),
      rowsOf(weights).map((row, query) =>
        row.map((weight, key) => (masked && key > query ? NaN : weight)),
      ),
    ],
    output: [say("inside.weighted_sum"), rowsOf(output)],
  };

  const source = say("inside_tabs.whiteboard") + (masked ? ` · ${say("inside.mask_future")}` : "");
  const [shares, result] = [weights, output].map((each) => [...rowsOf(each)[view.row - 1]]);
  const description = say("arrows.whiteboard", {
    row: view.row,
    weights: shares.map((each) => number(each)).join(", "),
    x: number(result[0]),
    y: number(result[1]),
  });
  const draw = (/** @type {Room} */ room) => planes(input, shares, result, room);
  const phoneHeight = view.step ? 14.5 : 16.5; // outside a lesson, the buttons that save need room
  const arrows = illustration({ draw, description, source, phoneHeight, tabletHeight: 22 });
  const rows = [1, 2, 3].map((row) => button(nameOf("q", row), { row }, row === view.row));
  return {
    picture: beside(arrows, arithmetic(input, stages).chart(source, false), 1.6),
    caption: say("inside.caption_whiteboard"),
    hint: say("arrows.drag"),
    controls: [
      group("choice", rows, say("arrows.query")),
      { type: "Numbers", name: "numbers", values: numbers, labels: [..."QKV"], columns: 2 },
      button(say("inside.mask_future"), { masked: { flip: true } }, masked),
      button(say("inside.reset"), only(rules.defaults, ["numbers", "masked"])),
    ],
    formulas: [formula(trace.formulas[`attention10${+masked}`])],
  };
}

/** @param {string} letter @param {number} row From 1. */
const nameOf = (letter, row) => letter + "₁₂₃"[row - 1];

/** The four tables, two above two. @param {Input} input @param {Record<string, [string, Float32Array[]]>} stages */
function arithmetic({ view, palette }, stages) {
  const margin = { l: 8, r: 16, t: 36, b: 8 };
  const board = new Board(palette, { paper_bgcolor: palette.sandbox, margin });
  const named = (/** @type {string} */ letter) =>
    tokenAxis([1, 2, 3].map((row) => ({ text: nameOf(letter, row), note: "" })));
  const limit = Math.max(...stages.product[1].flatMap((row) => [...row].map(Math.abs))) || 1;
  const [columns, lines] = [spread(2, [0, 1], 0.1), spread(2, [0, 1], 0.24).reverse()];
  for (const [at, [name, [title, rows]]] of Object.entries(stages).entries()) {
    if (at) board.pause();
    const block = board.block(
      columns[at % 2],
      lines[Math.floor(at / 2)],
      `${at + 1}. ${title.replace("<br>", ": ")}`,
    );
    if (name === "weights") block.weights(name, rows, withValues(rows));
    else block.vectors(name, rows, name === "output" ? 0 : limit, withValues(rows));
    block.axes(name === "output" ? BARE : named("k"), named("q"));
    block.outline(palette.roles.query, { rows: [view.row - 1, view.row - 1] });
  }
  return board;
}

/** @param {Room} room */
const tickSize = ({ font, smallest }) => Math.max(font * 0.8, smallest);

/** Two squares as large as the room allows, side by side or one above the other, each under its title.
 * @param {Room} given @param {number} least The axes' lowest number. */
function squaresIn(given, least) {
  const { width, height, smallest } = given;
  const room = { ...given, font: Math.max(smallest, Math.min(given.font, width / 30)) };
  // Room for the axes' numbers.
  const left = room.widthOf(number(least, 0), tickSize(room)) + 0.3 * room.font;
  const [right, below] = [0.9 * room.font, 1.5 * room.font];
  const titleHeight = room.font * 2;
  const sideIn = (/** @type {number} */ columns, /** @type {number} */ rows) =>
    Math.min(width / columns - left - right, height / rows - titleHeight - below);
  const [columns, rows] = sideIn(2, 1) >= sideIn(1, 2) ? [2, 1] : [1, 2];
  const side = sideIn(columns, rows);
  const [across, down] = [width / columns, titleHeight + side + below];
  const squares = [0, 1].map((at) => {
    const x = (at % columns) * across;
    const y = (height - rows * down) / 2 + (at % rows) * down;
    const square = {
      x: x + (across - side + left - right) / 2,
      y: y + titleHeight,
      width: side,
      height: side,
    };
    // Names may reach to the right of the paper, but not onto the axes' numbers.
    return { square, bounds: { ...square, width: x + across - square.x } };
  });
  return { room, squares };
}

/** The open query with the keys, and the values with its result, each on squared paper.
 * @param {Input} input @param {number[]} weights @param {number[]} result @param {Room} whole */
function planes({ view, say }, weights, result, whole) {
  /** @type {number[]} */ const numbers = view.numbers;
  const fits = (/** @type {number[]} */ [least, most]) =>
    numbers.every((x) => least <= x && x <= most);
  const ends = PAPERS.find(fits) ?? [-99, 99];
  const { room, squares } = squaresIn(whole, ends[0]);
  const titleOf = (/** @type {string} */ name) => say(`arrows.${name}_title`);
  const widest = Math.max(...["keys", "values"].map((x) => room.widthOf(titleOf(x), room.font)));
  const size = room.font * Math.min(1.15, (squares[0].square.width + 1.6 * room.font) / widest);

  /** @param {{square: Box, bounds: Box}} place @param {string} name */
  function plane({ square, bounds }, name) {
    const above = [square.x + square.width / 2, square.y - room.font];
    const title = label(`${name} title`, above, titleOf(name), { size, isBold: true });
    const corners = ends.map((each) => [each, each]);
    const toPage = fitting(corners, square);
    const [origin, scale] = [toPage([0, 0]), toPage([1, 0])[0] - toPage([0, 0])[0]];
    /** The vector whose first number is at that index. @param {string} text @param {number} index */
    function vector(text, index) {
      const [x, y] = numbers.slice(index, index + 2);
      /** @param {Point} to */
      function changesAt(to) {
        const moved = [(to[0] - origin[0]) / scale, (origin[1] - to[1]) / scale];
        const kept = moved.map((each) => Math.max(ends[0], Math.min(each, ends[1])));
        const pair = kept.map((each) => +each.toFixed(1));
        return { numbers: [...numbers.slice(0, index), ...pair, ...numbers.slice(index + 2)] };
      }
      const drag = { at: toPage([x, y]), step: scale / 10, changesAt };
      return { text, at: [x, y], drag, title: say("arrows.handle", { name: text, x, y }) };
    }
    const marks = [title, ...squaredPaper(name, ends, toPage, room)];
    return { marks, vector, area: { toPage, bounds } };
  }

  const [left, right] = [plane(squares[0], "keys"), plane(squares[1], "values")];
  const visible = weights.slice(0, view.masked ? view.row : undefined);
  /** @param {typeof left} on @param {string} letter @param {number} start */
  const each = (on, letter, start) =>
    visible.map((weight, token) => ({
      ...on.vector(nameOf(letter, token + 1), start + 2 * token),
      token,
      weight,
      note: format("{weight:.0%}", { weight }),
    }));
  const query = left.vector(nameOf("q", view.row), 2 * (view.row - 1));
  return [
    ...left.marks,
    ...right.marks,
    ...queryAndKeys(query, each(left, "k", 6), left.area, room),
    ...valuesAndResult(
      each(right, "v", 12),
      { at: result, text: say("arrows.result") },
      right.area,
      room,
    ),
  ];
}

/** @param {string} name @param {number[]} ends @param {(point: Point) => Point} toPage @param {Room} room */
function squaredPaper(name, ends, toPage, room) {
  const { colours, font } = room;
  const spacing = ends[1] > 10 ? 10 : 1;
  const [first, last] = ends.map((end) => Math.trunc(end / spacing));
  return range(first, last).flatMap((step) => {
    const look = { colour: step ? colours.wash : colours.rule, width: 1.5 };
    const level = ends.map((end) => [end, step * spacing]);
    const [x, y] = toPage([step * spacing, step * spacing]);
    const [left, bottom] = toPage([ends[0], ends[0]]);
    const type = { size: tickSize(room), colour: colours.faint };
    const tick = number(step * spacing, 0);
    const clearOfTheCorner = Math.min(y, bottom - font * 0.7);
    const ticks = [
      label(`${name} x ${step}`, [x, bottom + font * 0.7], tick, type),
      label(`${name} y ${step}`, [left - font * 0.3, clearOfTheCorner], tick, {
        ...type,
        anchor: "end",
      }),
    ];
    return [
      ...(step % Math.ceil((last - first) / 6) ? [] : ticks),
      line(`${name} level ${step}`, level.map(toPage), look),
      line(
        `${name} upright ${step}`,
        level.map(([x, y]) => toPage([y, x])),
        look,
      ),
    ];
  });
}
