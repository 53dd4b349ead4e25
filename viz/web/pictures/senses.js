/** One word in several sentences: its points start as one, and part layer by layer. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Point} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
/** @import {Drawing} from "./controls.js" */
import { number } from "#web/base/text.js";
import { wrappedAround } from "#web/drawing/cutting.js";
import { band, dot, illustration, label, line } from "#web/drawing/marks.js";
import { headed } from "#web/drawing/parts.js";
import { player, stageOf } from "#web/drawing/player.js";
import { text } from "#web/pictures/controls.js";

/**
 * @typedef {object} Senses As pages/senses.py writes them. The stages are the embedding, the
 *   first layer's input, and each layer's output.
 * @property {string} model @property {string} word
 * @property {string[][]} sentences Each one's text before the word, the word, and its text after.
 * @property {number[][]} places By stage and sentence, along a line.
 * @property {number[][]} cosines Likewise, to the first sentence's vector.
 * @property {boolean} is_one_token @property {boolean} adds_positions @property {boolean} is_example
 * @property {string[]} notes @property {Panel[]} controls
 *
 * @typedef {Input & {senses: Senses}} Given
 */

const COLOURS = [6, 0, 3, 1, 4]; // of the room's series
const LINE = 1.2; // font sizes
const LEAST_SPREAD = 0.4; // so that vectors which hardly differ are not drawn far apart

/** @param {Input} given @returns {Drawing} */
export function senses(given) {
  const input = /** @type {Given} */ (given);
  const { senses: data, say } = input;
  const count = data.places.length;
  const stage = stageOf(input, count);
  const caption = captionOf(input, stage);
  const pause = Math.min(1400, 9000 / count);
  return {
    picture: illustration({
      draw: (room) => marksOf(input, stage, room),
      description: `${data.sentences.map((parts) => parts.join("").trim()).join(" ")} ${caption}`,
      source: `${data.model} · ${stageName(input, stage)}`,
      phoneHeight: 36,
    }),
    caption,
    hint: data.is_example ? say("senses.hint") : "",
    controls: [
      ...player(input, stage, count, { pause, name: stageName(input, stage) }),
      ...data.controls,
    ],
    above: data.notes.length ? [text("note", data.notes.join(" "))] : [],
  };
}

/** @param {Given} input @param {number} stage */
function stageName({ senses, say }, stage) {
  if (stage > 1) return say("inside.layer", { layer: stage - 1 });
  if (stage === 0) return say("context.embedding");
  return say(senses.adds_positions ? "context.plus_position" : "inside.input");
}

/** @param {Given} input @param {number} stage */
function captionOf({ senses, say }, stage) {
  const { word, is_one_token, adds_positions } = senses;
  if (senses.sentences.length < 2) return say("context.caption_none", { word });
  const start = say(is_one_token ? "senses.starts_as_one" : "senses.starts_apart", { word });
  if (stage === 0) return start;
  if (stage === 1) return `${start} ${say(`senses.${adds_positions ? "" : "no_"}position`)}`;
  const least = number(Math.min(...senses.cosines[stage]));
  return `${start} ${say("senses.after", { layer: stage - 1, least })}`;
}

/** @param {Given} input @param {number} stage @param {Room} room */
function marksOf(input, stage, room) {
  const { senses, say } = input;
  const { places, sentences, word } = senses;
  const { font, isNarrow, colours } = room;
  const title = say(senses.is_example ? "senses.title_example" : "senses.title", {
    word,
    model: senses.model,
  });
  const whole = { x: 0, y: 0, width: room.width, height: room.height };
  const { marks, rest } = headed("heading", title, say("senses.about"), whole, room);

  // The sentences are beside the lines, or on a phone beneath them.
  const left = font * 3;
  const right = isNarrow ? room.width - font * 2 : room.width * 0.6;
  const start = isNarrow ? font * 1.6 : right + font * 4;
  const size = font * (isNarrow ? 0.85 : 1.2);
  const forOneLine = font * (isNarrow ? 2.9 : 3.7);
  const share = (isNarrow ? rest.height / 2 : rest.height - font * 5) / sentences.length;
  const mostLines = Math.max(1, Math.min(3, 1 + Math.floor((share - forOneLine) / (size * LINE))));
  const wrapped = sentences.map((parts) =>
    wrappedAround(parts, room.width - start, mostLines, size, room),
  );
  const moreLines = size * LINE * (Math.max(...wrapped.map((lines) => lines.length)) - 1);
  const rowHeight = forOneLine + moreLines;
  const below = isNarrow ? rowHeight * sentences.length : 0;
  const [top, bottom] = [rest.y + font * 1.8, room.height - below - font * 3.6];
  const reach = Math.max(LEAST_SPREAD / 2, ...places.flat().map(Math.abs));
  const xOf = (/** @type {number} */ at) => left + ((right - left) * at) / (places.length - 1);
  /** @param {number} at @param {number} sentence @returns {Point} */
  const pointOf = (at, sentence) => [
    xOf(at),
    (top + bottom) / 2 + ((places[at][sentence] / reach) * (bottom - top)) / 2,
  ];
  marks.push(...stageLines(input, stage, xOf, [top - font, bottom + font * 1.2], room));

  const last = places.length - 1;
  // Points that still coincide are listed in the order in which they will part.
  const ends = sentences.map((_, at) => pointOf(stage, at)[1] + places[last][at]);
  const rows = isNarrow
    ? spreadOut(ends, room.height - below + rowHeight / 2, room.height - rowHeight / 2, rowHeight)
    : spreadOut(ends, top, bottom, rowHeight);
  for (const sentence of sentences.keys()) {
    const colour = room.series[COLOURS[sentence]];
    const now = pointOf(stage, sentence);
    // Steps that are still to come lie folded in the point, so that they grow out of it.
    for (let at = 1; at <= last; at++) {
      const [from, to] = [at - 1, at].map((each) => pointOf(Math.min(each, stage), sentence));
      const look = { colour, width: font * 0.28, opacity: 0.6, isLevel: true };
      marks.push(band(`step ${sentence} ${at}`, from, to, look));
    }
    const end = [start - font, rows[sentence] - font * 0.5 - moreLines / 2];
    const leader = { colour, width: 1, isDashed: true, opacity: 0.5 };
    marks.push(
      isNarrow
        ? dot(`bullet ${sentence}`, end, font * 0.4, { colour })
        : line(`leader ${sentence}`, [now, end], leader),
      dot(`point ${sentence}`, now, font * 0.6, { colour, outline: colours.paper }),
    );
    const corner = [start, end[1]];
    marks.push(...sentenceMarks(input, sentence, stage, wrapped[sentence], corner, size, room));
  }
  if (senses.is_one_token) {
    const [x, y] = pointOf(0, 0);
    const look = { size: font * 1.3, isBold: true, halo: colours.paper };
    const across = Math.max(x, room.widthOf(word, look.size) / 2);
    marks.push(dot("start", [x, y], font * 0.6, { colour: colours.ink }));
    marks.push(label("start word", [across, y - font * 1.7], word, look));
  }
  return marks;
}

/** A line for each stage, and as many of their names as fit.
 * @param {Given} input @param {number} stage @param {(at: number) => number} xOf
 * @param {number[]} span From top to bottom. @param {Room} room */
function stageLines(input, stage, xOf, [top, bottom], room) {
  const size = Math.max(room.font * (room.isNarrow ? 0.8 : 0.95), room.smallest);
  const step = xOf(1) - xOf(0);
  const stages = [...input.senses.places.keys()];
  const isRoomy = stages.every((at) => room.widthOf(stageName(input, at), size) < step);
  const every = Math.ceil((size * 1.6) / step);
  const marks = stages.flatMap((at) => {
    const guide = [top, bottom].map((y) => [xOf(at), y]);
    const own = [line(`stage ${at}`, guide, { colour: room.colours.rule, width: 1, opacity: 0.5 })];
    const look = { size, isBold: at === stage, colour: room.colours[at > stage ? "faint" : "ink"] };
    const name = isRoomy || at === 0 ? stageName(input, at) : `${at - 1}`;
    // Where it is crowded, the first name has a line of its own, and the layers only numbers.
    const y = bottom + size * (isRoomy || at > 0 ? 0.9 : 2.1);
    if (isRoomy || at === 0 || (at > 1 && (stages.length - 1 - at) % every === 0))
      own.push(label(`stage ${at}`, [xOf(at), y], name, look));
    return own;
  });
  if (isRoomy) return marks;
  const middle = [xOf((stages.length + 1) / 2), bottom + size * 2.1];
  return [...marks, label("layers", middle, input.say("explorer.layer_axis"), { size })];
}

/** The sentence, and beneath it how alike its word's vector is to the first's.
 * @param {Given} input @param {number} sentence @param {number} stage @param {string[][]} lines
 * @param {Point} corner Where its first line starts. @param {number} size @param {Room} room */
function sentenceMarks({ senses, say }, sentence, stage, lines, [left, top], size, room) {
  const key = `sentence ${sentence}`;
  const anchor = /** @type {const} */ ("start");
  const marks = lines.flatMap((parts, row) =>
    ["before", "word", "after"].flatMap((name, at) => {
      if (!parts[at].trim()) return [];
      const passed = parts.slice(0, at).join("") + (parts[at].startsWith(" ") ? " " : "");
      const x = left + room.widthOf(passed.trimStart(), size) + at; // a pixel between the parts
      const place = [x, top + row * size * LINE];
      const colour = name === "word" ? room.series[COLOURS[sentence]] : room.colours.ink;
      const look = { size, colour, anchor, isBold: true };
      return label(`${key} ${name} ${row}`, place, parts[at].trim(), look);
    }),
  );
  const cosine = number(senses.cosines[stage][sentence]);
  const note = say(sentence ? "senses.likeness" : "senses.first", { cosine });
  const small = { size: Math.max(size * 0.75, room.smallest), colour: room.colours.faint, anchor };
  const beneath = [left, top + size * (LINE * lines.length - 0.1)];
  return [...marks, label(`${key} likeness`, beneath, note, small)];
}

/** Heights near those wanted and in their order, at least `gap` apart.
 * @param {number[]} wanted @param {number} top @param {number} bottom @param {number} gap */
function spreadOut(wanted, top, bottom, gap) {
  const order = [...wanted.keys()].sort((a, b) => wanted[a] - wanted[b]);
  const heights = [...wanted];
  const middle = wanted.reduce((sum, each) => sum + each) / wanted.length;
  let least = top;
  for (const [rank, at] of order.entries()) {
    const most = bottom - gap * (order.length - 1 - rank);
    // A crowd opens to both sides of its middle.
    const even = middle + gap * (rank - (order.length - 1) / 2);
    const height = even < middle ? Math.min(wanted[at], even) : wanted[at];
    heights[at] = Math.max(least, Math.min(height, most));
    least = heights[at] + gap;
  }
  return heights;
}
