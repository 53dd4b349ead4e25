/** "The whole model": a sentence's tokens travel through figure 1, stage by stage, until one more is written. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Mark} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Drawing} from "#web/pictures/controls.js" */
/** @import {Level, Run} from "./run.js" */
/** @import {Scene} from "./tower.js" */
import { shorten } from "#web/base/dom.js";
import { box, illustration, label, paragraph } from "#web/drawing/marks.js";
import { player, stageOf } from "#web/drawing/player.js";
import { layerMenu } from "#web/pictures/controls.js";
import { layOut } from "#web/pictures/flow/layout.js";
import { layerOf, NUMBERS_DRAWN, runOf } from "#web/pictures/flow/run.js";
import { bands, boxes, frame, rowNames, spines, vectors } from "#web/pictures/flow/tower.js";
import { choosing, crossing, feedingBack } from "#web/pictures/flow/writing.js";

/** @typedef {{name: string, reached: Scene["reached"]}} Stage */

const PAUSE = 3200; // milliseconds: each stage has a sentence to read

/** @param {Input} input @returns {Drawing | null} */
export function flow(input) {
  const { view, trace, say } = input;
  const run = runOf(input);
  if (!run) return null;
  const stages = stagesOf(run);
  const at = stageOf(input, stages.length);
  const { side, layer } = run.writer;
  const headline = headlineOf(input, run, stages[at].name);
  const { heads } = trace.config[side];
  const facts = { heads, shown: NUMBERS_DRAWN, d_model: trace.config.d_model };
  const canPick = run.answer.length > 1 && !view.step;
  return {
    picture: illustration({
      draw: (room) => marksOf(input, run, stages[at], headline, room),
      description: `${say("flow.description")} ${headline}`,
      source: `${trace.wording[say.language].model} · ${say("inside.layer", { layer })}`,
      phoneHeight: 47,
    }),
    caption: say(trace.off.length ? "flow.caption_off" : "flow.caption", facts),
    hint: canPick ? say("flow.hint") : "",
    controls: [
      ...player(input, at, stages.length, { pause: PAUSE }),
      layerMenu(input, { kind: view.kind, layer: layerOf(input, view.kind) - 1 }),
    ],
  };
}

/** @param {Run} run @returns {Stage[]} */
function stagesOf({ stacks, writer, cross, candidates, ending }) {
  const [first, last] = [stacks[0].side, writer.side];
  /** @param {string} name @param {Level} level @returns {Stage} */
  const reading = (name, level) => ({ name, reached: { [first]: level } });
  /** @param {string} name @param {Level} level @returns {Stage} */
  const writing = (name, level) => ({ name, reached: { [first]: "output", [last]: level } });
  const stages = [
    { name: "tokens", reached: {} },
    reading("vectors", "input"),
    reading("attention", "attention"),
    reading("feed_forward", "feed_forward"),
    reading("repeat", "output"),
  ];
  if (cross) stages.push(writing("written", "attention"), writing("cross", "cross"));
  if (candidates.length) stages.push(writing("candidates", "output"));
  return [...stages, writing(ending, "output")];
}

/** What happens at this stage, in this run. @param {Input} input @param {Run} run @param {string} stage */
function headlineOf({ view, trace, say }, run, stage) {
  const [first, last] = [run.stacks[0], run.writer];
  const isOff = (/** @type {number[]} */ weights) => !weights.some(Boolean);
  const isMasked = first.side === "decoder" && !view.no_mask;
  /** @type {Record<string, string | false | null>} What is said in its place. */
  const otherwise = {
    attention: isOff(first.weights[0]) ? "attention_off" : isMasked && "masked",
    feed_forward: view.no_feed_forward && "feed_forward_off",
    repeat: first.layers === 1 && "one_layer",
    written: view.no_mask && "written_unmasked",
    cross: run.cross && isOff(run.cross) && "cross_off",
  };
  const chosen = run.candidates.find(({ isChosen }) => isChosen);
  return say(`flow.stage_${otherwise[stage] || stage}`, {
    count: first.names.length,
    d_model: trace.config.d_model,
    layers: first.layers,
    vocabulary: trace.config.target_vocabulary_size ?? trace.config.vocabulary_size,
    source: shorten(first.names[first.focus].text, 14),
    read: shorten(last.names[last.focus].text, 14),
    token: shorten(chosen?.name.text ?? "", 14),
  });
}

/** @param {Input} input @param {Run} run @param {Stage} stage @param {string} headline @param {Room} room */
function marksOf(input, run, { name, reached }, headline, room) {
  const layout = layOut(run, room, input.say);
  const scene = { input, run, layout, room, reached };
  /** @param {(scene: Scene, tower: typeof layout.towers[0]) => Mark[]} part */
  const inEach = (part) => layout.towers.flatMap((tower) => part(scene, tower));
  const [isChoosing, isLast] = [name === "candidates", name === run.ending];
  return [
    ...inEach(frame),
    ...inEach(spines),
    ...inEach(bands),
    ...crossing(scene),
    ...inEach(boxes),
    ...inEach(vectors),
    ...inEach(rowNames),
    ...tokens(scene),
    ...whereToBegin(scene),
    ...(isChoosing || isLast ? [...choosing(scene), ...feedingBack(scene, isLast)] : []),
    ...heading(scene, headline),
  ];
}

/** @param {Scene} scene */
function tokens({ input, run, layout, room, reached }) {
  return layout.towers.flatMap(({ stack, columns }, at) => {
    const isLast = stack === run.writer;
    const hasBegun = !at || reached[stack.side];
    return columns.flatMap(({ tokens: own, x }, place) => {
      const isFocus = own.includes(stack.focus) && Boolean(reached[stack.side]);
      const title =
        own.length > 1 ? input.say("flow.more", { count: own.length }) : stack.names[own[0]].text;
      // Only the token that is written is orange, and not also the one that is read.
      const colour = isFocus && !isLast ? room.colours[stack.side] : room.colours.ink;
      const look = { title, isBold: isFocus, colour, opacity: hasBegun ? 1 : 0.35 };
      return layout.rows[at].marksOf(
        `token ${stack.side} ${place}`,
        place,
        [x, layout.floor],
        look,
      );
    });
  });
}

/** Beside the first tokens, since the picture is read from the bottom. @param {Scene} scene */
function whereToBegin({ input, layout, room }) {
  const { towers, floor, unit, type, isNarrow } = layout;
  if (isNarrow) return [];
  const { stack, margin } = towers[0];
  const look = { size: type(0.85), isBold: true, colour: room.colours[stack.side] };
  const words = input.say("flow.read_upwards");
  return [label("begin", [margin.x, floor + 1.8 * unit], words, { ...look, anchor: "start" })];
}

/** The stage's sentence, and beneath it the answer, in which a click picks the token to follow.
 * @param {Scene} scene @param {string} headline */
function heading({ input, run, layout, room }, headline) {
  const { unit, type, left, isNarrow } = layout;
  const width = isNarrow ? room.width - 2 * left : layout.candidates.x - left - 10.5 * unit;
  const isRoomy = run.cross && !isNarrow; // above an encoder, which is the lower tower
  // Above a single tower, a second line would touch the tower's name.
  const forOneLine = Math.max(type(1), (98 * width) / room.widthOf(headline, 100));
  const size = isRoomy ? type(1.45) : isNarrow ? type(1.05) : Math.min(type(1.2), forOneLine);
  const beside = isRoomy ? layout.last.frame.x - left - unit : width;
  const look = { size, isBold: true, anchor: /** @type {const} */ ("start") };
  const lines = paragraph(
    "headline",
    [left, (isRoomy ? 4.8 : 3) * unit],
    headline,
    Math.min(width, beside),
    room,
    look,
  );
  if (!run.answer.length) return lines;

  const y = (isRoomy ? 1.9 : 1.1) * unit;
  const [title, font] = [input.say("flow.answer"), type(isNarrow ? 0.95 : 1.1)];
  const texts = run.answer.map(({ name }) => shorten(name.text, 14));
  const widths = texts.map((text) => room.widthOf(text, font) + 0.8 * unit);
  const followed = run.answer.findIndex(({ isFollowed }) => isFollowed);
  let x = left + room.widthOf(title, type(0.85)) + 0.6 * unit;
  const [space, dots] = [left + width - x, room.widthOf("…", font) + 0.3 * unit];
  const isWhole = widths.reduce((sum, each) => sum + each, 0) <= space;
  const [from, to] = stretchAround(followed, widths, isWhole ? space : space - 2 * dots);
  /** @param {string} key */
  const leftOut = (key) =>
    label(key, [x + dots / 2, y], "…", { size: font, colour: room.colours.faint });
  const before = from > 0 ? [leftOut("earlier words")] : [];
  x += before.length * dots;
  const words = run.answer.slice(from, to).flatMap(({ isFollowed, changes }, place) => {
    const at = from + place;
    const chip = { x, y: y - 0.8 * font, width: widths[at] - 3, height: 1.6 * font };
    x += widths[at];
    const { query, wash, paper, ink, faint } = room.colours;
    const colour = isFollowed ? paper : at < followed ? ink : faint;
    const fill = isFollowed ? query : wash;
    return [
      box(`answer ${at}`, chip, { fill, rounding: 0.35 * unit, changes }),
      label(`answer ${at}`, [chip.x + chip.width / 2, y], texts[at], {
        size: font,
        isBold: isFollowed,
        colour,
        changes,
      }),
    ];
  });
  const lesser = { ...look, size: type(0.85), isBold: false, colour: room.colours.faint };
  const after = to < texts.length ? [leftOut("later words")] : [];
  return [...lines, label("title", [left, y], title, lesser), ...before, ...words, ...after];
}

/** As many neighbours on both sides as fit. @param {number} middle @param {number[]} widths @param {number} room */
function stretchAround(middle, widths, room) {
  let [from, to, left] = [middle, middle + 1, room - widths[middle]];
  for (let round = 0; round < widths.length; round++) {
    if (widths[to] <= left) left -= widths[to++];
    if (widths[from - 1] <= left) left -= widths[--from];
  }
  return [from, to];
}
