/** "Size and cost": where a model's parameters are, and how its work and memory grow with the text. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Box, Mark} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Drawing} from "./controls.js" */
import { box, illustration, label, line } from "#web/drawing/marks.js";
import { headed, inset, sideBySide } from "#web/drawing/parts.js";
import { costsOf, growth } from "#web/pictures/growth.js";
import { counted } from "#web/pictures/quantities.js";

/**
 * @typedef {object} Size As in model/size.py.
 * @property {{embeddings: number, layers: {attention: number, feed_forward: number}[], rest: number, total: number}} parameters
 * @property {Record<"projections" | "pairs" | "feed_forward" | "cache", Record<string, number>>} costs
 */

const LEAST_NAMED = 0.01; // of the parameters

/** @param {Input} input @returns {Drawing} */
export function size(input) {
  const { trace, say } = input;
  const { total } = trace.size.parameters;
  const costs = costsOf(input);
  const { attention, projections, feed_forward } = costs.at(costs.tokens);
  const caption = say(
    trace.config.encoder && trace.config.decoder ? "size.caption_both" : "size.caption",
    {
      model: trace.model,
      total,
      tokens: costs.tokens,
      work: counted(attention + projections + feed_forward, say),
    },
  );

  /** @param {Room} room */
  function draw(room) {
    const [left, right] = sideBySide([2, 3], room, 0);
    const { query, value, mark, encoder } = room.colours;
    const colours = { attention: query, feed_forward: encoder, embeddings: mark, cache: value };
    const unit = Math.min(room.font, room.height / 26);
    const why = say("size.about_large", { total: counted(total, say) });
    const large = headed("large", say("size.why_large"), why, left, room);
    const costly = headed("costly", say("size.why_costly"), say("size.about_costly"), right, room);
    return [
      ...large.marks,
      ...parameters(input, inset(large.rest, 0, unit / 3), colours, unit, room),
      ...costly.marks,
      ...growth(input, costs, inset(costly.rest, 0, unit / 3), colours, unit, room),
    ];
  }
  const description = `${say("size.description")} ${caption}`;
  return {
    picture: illustration({ draw, description, source: trace.model, phoneHeight: 58 }),
    caption,
  };
}

/** A block in which each part's area is its number of parameters: the embeddings, and a slab for each layer.
 * @param {Input} input @param {Box} place @param {Record<string, string>} colours
 * @param {number} unit @param {Room} room @returns {Mark[]} */
function parameters({ trace, say }, place, colours, unit, room) {
  const { config } = trace;
  const { embeddings, layers, rest, total } = trace.size.parameters;
  const small = Math.max(room.smallest, 0.85 * unit);
  const [x, width] = [place.x + 5.2 * unit, place.width - 5.2 * unit - 2];
  const [top, foot] = [place.y + 2 * unit, place.y + place.height - 1.5 * unit];
  const heightOf = (/** @type {number} */ count) => ((foot - top) * count) / total;
  /** @type {Mark[]} */ const marks = [];

  /** @param {string} part @param {number | string} layer @param {number} count @param {Box} area */
  function block(part, layer, count, area) {
    const look = {
      fill: colours[part] ?? room.colours.faint,
      outline: area.height > 3 ? room.colours.paper : undefined,
      width: Math.min(2, area.height / 8),
      opacity: part === "embeddings" ? 0.4 : 0.8,
      title: `${say(`size.${part}`)}: ${count.toLocaleString("en")}`,
    };
    marks.push(box(`block ${part} ${layer}`, area, look));
  }
  /** @param {string} part @param {number} count */
  const share = (part, count) => `${say(`size.${part}`)} ${percent(count / total)}`;

  let y = foot - heightOf(rest);
  block("rest", "", rest, { x, y, width, height: heightOf(rest) });
  const lesser = { size: small, colour: room.colours.faint };
  if (rest / total >= LEAST_NAMED)
    marks.push(label("rest", [x + width / 2, foot + unit], share("rest", rest), lesser));

  y -= heightOf(embeddings);
  const area = { x, y, width, height: heightOf(embeddings) };
  block("embeddings", "", embeddings, area);
  const isShared = config.design.tied_output && !config.target_vocabulary_size;
  const why = say(isShared ? "size.why_embeddings" : "size.why_tables", config);
  const texts = [share("embeddings", embeddings), why].slice(0, area.height > 3 * unit ? 2 : 1);
  for (const [at, text] of texts.entries()) {
    const middle = [
      x + width / 2,
      y + area.height / 2 + (at - (texts.length - 1) / 2) * 1.4 * unit,
    ];
    const look = { size: at ? small : unit, isBold: !at };
    marks.push(label(`embeddings ${at}`, middle, text, look));
  }

  let next = 0;
  for (const side of ["encoder", "decoder"].filter((each) => config[each])) {
    const bottom = y;
    for (const { attention, feed_forward } of layers.slice(next, next + config[side].layers)) {
      const height = heightOf(attention + feed_forward);
      const first = (width * attention) / (attention + feed_forward);
      y -= height;
      block("attention", next, attention, { x, y, width: first, height });
      block("feed_forward", next, feed_forward, { x: x + first, y, width: width - first, height });
      next += 1;
    }
    const words = [say(`map.${side}`), say("size.layers", config[side])];
    marks.push(...bracket(side, x, y, bottom, words, small, room));
  }

  for (const [at, part] of /** @type {const} */ (["attention", "feed_forward"]).entries()) {
    const sum = layers.reduce((all, layer) => all + layer[part], 0);
    const look = { anchor: /** @type {"start" | "end"} */ (at ? "end" : "start") };
    const edge = x + at * width;
    const bold = { ...look, size: unit, isBold: true, colour: colours[part] };
    marks.push(label(`${part} name`, [edge, top - 0.8 * unit], share(part, sum), bold));
  }
  return marks;
}

/** Names a stack's layers, on their left.
 * @param {string} key @param {number} x @param {number} top @param {number} bottom
 * @param {string[]} words @param {number} size @param {Room} room */
function bracket(key, x, top, bottom, words, size, room) {
  const corners = [
    [x - 3, top + 2],
    [x - 8, top + 2],
    [x - 8, bottom - 2],
    [x - 3, bottom - 2],
  ];
  const names = words.map((text, at) =>
    label(`${key} ${at}`, [x - 13, (top + bottom) / 2 + (at - 0.5) * 1.25 * size], text, {
      size,
      anchor: "end",
      colour: at ? room.colours.faint : room.colours.ink,
    }),
  );
  return [line(key, corners, { colour: room.colours.faint, width: 1 }), ...names];
}

/** @param {number} share */
const percent = (share) => (share < 0.005 ? "< 1%" : `${Math.round(100 * share)}%`);
