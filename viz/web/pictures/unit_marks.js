/** The marks of "Feed-forward": a token, and a card for each of its units. */

/** @import {Say} from "#web/base/text.js" */
/** @import {Box, Mark} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Card, Example, Shown} from "./units.js" */
import { shorten } from "#web/base/dom.js";
import { number } from "#web/base/text.js";
import { cut } from "#web/drawing/cutting.js";
import { excerpt } from "#web/drawing/excerpt.js";
import { band, box, dot, label, line, paragraph } from "#web/drawing/marks.js";
import { around } from "#web/drawing/naming.js";
import { backing, inset, sideBySide } from "#web/drawing/parts.js";

const WIDEST_BAND = 0.8; // font sizes
export const WEAK = 0.25; // of the strongest example
const PROMOTES = 3.6; // font sizes down

/** @param {Say} say @param {Shown} shown @param {Room} room @returns {Mark[]} */
export function unitMarks(say, { tokens, query, cards, full, written, title, remark }, room) {
  const { font, colours, width, isNarrow } = room;
  const margin = isNarrow ? width : font * 15;
  const bold = /** @type {const} */ ({ anchor: "start", isBold: true, size: font * 1.1 });
  const heading = paragraph("title", [0, font * 0.8], title, margin - font, room, bold);
  const [left, top] = isNarrow ? [0, heading.length * font * 1.45] : [margin, 0];
  const right = tokens.length > 9 || isNarrow ? width : width - margin;
  const nearness = (/** @type {number} */ at) => -Math.abs(at - query);
  const row = excerpt(tokens, nearness, left, right, room);
  const from = [Number(row.shown.find(({ at }) => at === query)?.x), top + row.depth];

  const small = { size: Math.max(font * 0.85, room.smallest), colour: colours.faint };
  const remarkAt = (/** @type {number} */ y) =>
    paragraph("remark", [width / 2, y], remark, width, room, small);
  const below = font * (isNarrow ? 1.8 : 0.4); // a phone always shows the buttons that save it
  const bottom = room.height - remarkAt(0).length * small.size * 1.3 - below;
  const hasEnd = written !== null && cards.length > 0;
  const drop = isNarrow ? font * 1.6 : room.height * (hasEnd ? 0.08 : 0.12);
  const above = Math.max(from[1] + drop, heading.length * font * 1.5);
  const forCards = { ...room, height: bottom - font * (hasEnd ? (isNarrow ? 3 : 3.8) : 0.3) };
  const places = sideBySide(Array(cards.length).fill(1), forCards, above);

  const marks = cards.flatMap((card, at) => {
    const [place, share] = [places[at], Math.abs(card.activation) / full];
    const centre = [place.x + place.width / 2, place.y];
    const { activation } = card;
    const look = { colour: colours.mark, width: share * WIDEST_BAND * font, facts: { activation } };
    return [
      backing(`card ${at}`, place, room),
      // On a phone the cards are beneath one another, and a band would cross those above.
      ...(isNarrow && at ? [] : [band(`firing ${at}`, from, centre, { ...look, opacity: 0.55 })]),
      dot(`unit ${at}`, centre, font * (0.3 + 0.45 * Math.sqrt(share)), { colour: colours.mark }),
      ...cardMarks(say, `${at}`, card, inset(place, font * 0.8, font * 0.6), room),
    ];
  });
  if (hasEnd) marks.push(...towardsTheWord(written, cards, places, bottom, room));
  return [
    ...heading,
    ...marks,
    ...row.marks("token", top, "above", (at) => ({
      colour: at === query ? colours.query : colours.ink,
      isBold: at === query,
      changes: { query: at },
    })),
    ...remarkAt(bottom + small.size * 0.9),
  ];
}

/** Bands from the cards to the token that was written, each as wide as what its unit added.
 * @param {string} written @param {Card[]} cards @param {Box[]} places @param {number} bottom @param {Room} room */
function towardsTheWord(written, cards, places, bottom, room) {
  const { font, colours } = room;
  const end = [room.width / 2, bottom - font * 1.9];
  const bands = cards.flatMap(({ added }, at) => {
    if (room.isNarrow && at < cards.length - 1) return [];
    const { x, y, width, height } = places[at];
    const share = Number(added) / Number(cards[0].added);
    const look = { colour: colours.value, width: share * WIDEST_BAND * font, opacity: 0.55 };
    return band(`added ${at}`, [x + width / 2, y + height], end, { ...look, facts: { added } });
  });
  const look = { size: font * 1.45, isBold: true, colour: colours.value };
  return [...bands, label("written", [end[0], bottom - font], written, look)];
}

/** @param {Say} say @param {string} key @param {Card} card @param {Box} place @param {Room} room */
function cardMarks(say, key, card, place, room) {
  const { font, colours } = room;
  const { x, y, width, height } = place;
  const small = { size: Math.max(font * 0.9, room.smallest), colour: colours.faint };
  const facts = { unit: card.number, layer: card.layer + 1 };
  const name = say(card.added === null ? "units.name" : "units.name_in_layer", facts);
  const strength =
    card.added === null
      ? say("units.strength", { strength: number(card.activation, 1) })
      : say("units.added", { added: number(card.added) });
  const marks = [
    label(`name ${key}`, [x, y + font * 0.6], name, { anchor: "start", isBold: true }),
    label(`strength ${key}`, [x + width, y + font * 0.6], strength, { ...small, anchor: "end" }),
  ];

  const [top, end] = [y + font * 2.6, y + height - (card.promotes.length ? PROMOTES * font : 0)];
  const forGloss = card.examples.some(({ gloss }) => gloss) ? small.size * 1.2 : 0;
  const fitting = Math.floor((end - top) / (font * 1.6 + forGloss));
  const examples = card.examples.slice(0, Math.max(fitting, 1));
  const step = Math.min((end - top) / examples.length, font * 6.5);
  const about = say(examples.length ? "units.fires_on" : "units.no_examples");
  marks.push(label(`about ${key}`, [x + width / 2, y + font * 1.9], about, small));
  for (const [at, example] of examples.entries()) {
    const own = { x, y: top + at * step, width, height: step - forGloss };
    const share = example.activation / examples[0].activation;
    marks.push(...inItsSentence(`${key} ${at}`, example, share, own, room));
  }
  if (!card.promotes.length) return marks;

  const promoted = card.promotes.map((text) => ({ text }));
  const row = excerpt(promoted, (at) => -at, x, x + width, room, { space: 0.6, largest: 1.15 });
  const rule = [x, x + width].map((across) => [across, end + font * 0.4]);
  return [
    ...marks,
    line(`rule ${key}`, rule, { colour: colours.rule, width: 1 }),
    label(`then ${key}`, [x + width / 2, end + font * 1.3], say("units.promotes"), small),
    ...row.marks(`promoted ${key}`, end + font * 2, "below", () => ({
      colour: colours.value,
      isBold: true,
    })),
  ];
}

/** The token in the middle, marked as strongly as it fires, with its gloss and as much of its sentence as fits.
 * @param {string} key @param {Example} example @param {number} share @param {Box} place @param {Room} room */
function inItsSentence(key, { before, token, after, gloss, activation }, share, place, room) {
  const { font, colours } = room;
  const size = Math.max(font, Math.min(font * 1.5, place.height * 0.6));
  const centre = [place.x + place.width / 2, place.y + place.height / 2];
  const text = shorten(token, 14);
  const marked = around(centre, room.widthOf(text, size) + size * 0.16, size * 1.35);
  const small = { size: Math.max(font * 0.9, room.smallest), colour: colours.faint };

  /** The rest of the token's word, in the token's size, and then the words that fit.
   * @param {"before" | "after"} name @param {string[]} words From the token outwards. */
  function side(name, [joined, ...words]) {
    const [sign, anchor] = /** @type {const} */ ({ before: [-1, "end"], after: [1, "start"] })[
      name
    ];
    const free = (place.width - marked.width) / 2;
    const rest = cut(joined, free, size, room, name === "before" ? "start" : "end");
    const taken = room.widthOf(rest, size) + font * 0.4;
    const inOrder = () => (name === "before" ? [...words].reverse() : words).join(" ");
    let shown = inOrder();
    while (words.length && room.widthOf(shown, small.size) > free - taken) {
      words.pop();
      shown = name === "before" ? `…${inOrder()}` : `${inOrder()}…`;
    }
    const at = (/** @type {number} */ by) => [
      centre[0] + sign * (marked.width / 2 + by),
      centre[1],
    ];
    return [
      label(`joined ${name} ${key}`, at(0), rest, { ...small, size, anchor }),
      label(`${name} ${key}`, at(taken), shown, { ...small, anchor }),
    ];
  }
  const type = share < WEAK ? { size, colour: colours.faint } : { size, isBold: true };
  const title = `${before}${token}${after} (${number(activation, 1)})`;
  const beneath = [centre[0], marked.y + marked.height + small.size * 0.6];
  return [
    box(`marked ${key}`, marked, { fill: colours.mark, opacity: 0.55 * share, rounding: size / 4 }),
    label(`example ${key}`, centre, text, { ...type, title, facts: { activation } }),
    ...side("before", before.trimStart().split(/ +/).reverse()),
    ...side("after", after.trimEnd().split(/ +/)),
    ...(gloss ? [label(`gloss ${key}`, beneath, shorten(gloss, 24), { size: small.size })] : []),
  ];
}
