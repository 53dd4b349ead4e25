/** One layer as a row of boxes, with the parts that are taken out struck through. */

/** @import {Say} from "#web/base/text.js" */
/** @import {Box, Mark} from "#web/drawing/marks.js" */
/** @import {Half} from "./parts.js" */
import { sumOf } from "#web/base/sums.js";
import { arrow, box, label, line, path, written } from "#web/drawing/marks.js";

/**
 * @typedef {object} Layer
 * @property {string} subject The switch that the picture is about.
 * @property {string[]} out The switches that take a part out of this run.
 * @property {string} normName The name on a normalisation's box.
 */

const [GAP, PADDING] = [1, 0.9]; // in font sizes

/** @param {Half} half @param {Box} place @param {Layer} layer @param {Say} say @returns {Mark[]} */
export function layerMarks({ key, run, colour, room }, place, { subject, out, normName }, say) {
  const steps = stepsOf(run.config.design.pre_norm, normName, say);
  const widths = steps.map(({ text }) => room.widthOf(text, 100) / 100 + PADDING);
  const needed = sumOf(widths);
  const size = Math.max(Math.min(room.font, place.width / (needed + 7 * GAP)), room.smallest);
  const gap = Math.min((place.width - needed * size) / (steps.length + 1), 2 * size);
  const [level, tall] = [place.y + place.height - size * 1.1, size * 1.7];
  const start = place.x + (place.width - needed * size - gap * (steps.length + 1)) / 2;
  let end = start;
  const boxes = widths.map((width) => {
    end += gap + width * size;
    return { x: end - width * size, y: level - tall / 2, width: width * size, height: tall };
  });

  /** @param {string} part */
  function lookOf(part) {
    const isMarked = part === subject || out.includes(part);
    const ink = isMarked ? colour : room.colours.faint;
    return { colour: ink, width: isMarked ? 2.5 : 1.2, isDashed: out.includes(part) };
  }
  /** @param {string} name @param {number} x @param {number} y */
  function cross(name, x, y, reach = size * 0.4) {
    const stroke = (/** @type {number} */ up) =>
      `M${written([x - reach, y - up], [x + reach, y + up])}`;
    return path(`${key} cross ${name}`, stroke(reach) + stroke(-reach), { colour, width: 3 });
  }

  const wire = { colour: room.colours.faint, width: 1.5 };
  const marks = [...boxes, { x: end + gap }].map(({ x }, at) =>
    arrow(`${key} wire ${at}`, [x - gap, level], [x, level], wire),
  );
  for (const [at, { text, part }] of steps.entries()) {
    const [look, own] = [lookOf(part), boxes[at]];
    const frame = { ...look, outline: look.colour, fill: room.colours.paper, rounding: size * 0.4 };
    const type = { size, opacity: look.isDashed ? 0.6 : 1 };
    marks.push(box(`${key} step ${at}`, own, frame));
    marks.push(label(`${key} step ${at}`, [own.x + own.width / 2, level], text, type));
    if (look.isDashed && part !== "no_residual")
      marks.push(cross(`${at}`, own.x + own.width, own.y - size * 0.1, size * 0.3));
  }

  // A residual path leaves before its sublayer's three boxes, and arrives at their sum.
  const [look, high] = [lookOf("no_residual"), level - size * 2];
  for (const first of [0, 3]) {
    const sum = boxes[steps.findIndex(({ part }, at) => at >= first && part === "no_residual")];
    const [from, to] = [boxes[first].x - gap * 0.7, sum.x + sum.width / 2];
    const corners = [
      [from, level],
      [from, high],
      [to, high],
    ];
    marks.push(line(`${key} bypass ${first}`, corners, look));
    const tip = { colour: look.colour, width: look.width };
    marks.push(arrow(`${key} bypass tip ${first}`, [to, high], [to, sum.y], tip));
    const middle = (from + to) / 2;
    if (look.isDashed) marks.push(cross(`bypass ${first}`, middle, high));
    else if (subject === "no_residual") {
      const type = { size: Math.max(size * 0.8, room.smallest), colour };
      marks.push(
        label(`${key} bypass ${first}`, [middle, high - size * 0.6], say("parts.bypass"), type),
      );
    }
  }
  return marks;
}

/** Each with the switch that takes it out. @param {boolean} isNormFirst @param {string} normName @param {Say} say */
function stepsOf(isNormFirst, normName, say) {
  const sum = { text: "+", part: "no_residual" };
  const norm = { text: normName, part: "no_norm" };
  return [
    { text: say("parts.attention"), part: "" },
    { text: say("figure.feed_forward"), part: "no_feed_forward" },
  ].flatMap((sublayer) => (isNormFirst ? [norm, sublayer, sum] : [sublayer, sum, norm]));
}
