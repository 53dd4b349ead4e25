/** The second half of "Size and cost": work and memory against the length of the text. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Box, Look, Mark, Type} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
import { number } from "#web/base/text.js";
import { box, dot, label, line } from "#web/drawing/marks.js";
import { counted, memory } from "#web/pictures/quantities.js";

/**
 * @typedef {ReturnType<typeof costsOf>} Costs
 * @typedef {"attention" | "feed_forward" | "cache"} Part
 */

const STRETCHES = 60; // of a curve
const AHEAD = 4; // the axis goes on until attention costs so many times what feed-forward does

/** A longer text is taken to have source and target in the same proportion as this one. @param {Input} input */
export function costsOf({ trace, say }) {
  const { projections, pairs, feed_forward, cache } = trace.size.costs;
  const { encoder, decoder } = trace.wording[say.language].names;
  const tokens = encoder.tokens.length + decoder.tokens.length;

  /** @param {number} length */
  function at(length) {
    const source = (length * encoder.tokens.length) / tokens;
    const target = length - source;
    /** @param {Record<string, number>} each */
    const ofTokens = (each) => source * each.encoder + target * each.decoder;
    const ofPairs =
      source ** 2 * pairs.encoder + target ** 2 * pairs.decoder + source * target * pairs.cross;
    return {
      attention: ofPairs, // as in the paper's table 1, without making the queries, keys and values
      projections: ofTokens(projections),
      feed_forward: ofTokens(feed_forward),
      cache: ofTokens(cache),
    };
  }
  let longest = 1000;
  const isAhead = () => at(longest).attention >= AHEAD * at(longest).feed_forward;
  while (!isAhead() || longest < 8 * tokens) longest *= 2;
  return { tokens, at, longest };
}

/** A chart of the work, and beneath it one of the memory if the model keeps any.
 * @param {Input} input @param {Costs} costs @param {Box} place @param {Record<string, string>} colours
 * @param {number} unit @param {Room} room @returns {Mark[]} */
export function growth({ trace, say }, { tokens, at, longest }, place, colours, unit, room) {
  const { faint, rule, ink, paper, wash } = room.colours;
  const [small, large] = [0.9, 1.1].map((share) => Math.max(room.smallest, share * unit));
  const isNarrow = place.width < 34 * unit;
  const margin = Math.max(
    room.widthOf(say("size.feed_forward"), large),
    isNarrow ? 0 : room.widthOf(say("size.why_attention"), small),
  );
  const [left, right] = [place.x + unit, place.x + place.width - margin - 1.2 * unit];
  const xOf = (/** @type {number} */ length) => left + ((right - left) * length) / longest;
  const [own, half, most] = [at(tokens), at(longest / 2), at(longest)];
  /** @param {string} key @param {number} x @param {number} y @param {string} text @param {Look & Type} look */
  const note = (key, x, y, text, look = {}) =>
    label(key, [x, y], text, { size: small, anchor: "start", colour: faint, ...look });
  /** @param {Part} part @param {number} amount */
  const inWords = (part, amount) =>
    part === "cache"
      ? memory(amount)
      : say("size.multiplications", { count: counted(amount, say) });

  /** The curve, and what doubling the text does to it. @param {Part} part @param {(amount: number) => number} yOf */
  function curve(part, yOf) {
    const points = Array.from({ length: STRETCHES + 1 }, (_, step) => {
      const length = (longest * step) / STRETCHES;
      return [xOf(length), yOf(at(length)[part])];
    });
    const [colour, end, title] = [colours[part], points[STRETCHES], inWords(part, most[part])];
    const bold = { colour, isBold: true, size: large };
    const factor = number(most[part] / half[part], 0);
    const [x, y] = points[Math.round(STRETCHES * 0.8)];
    const times =
      part === "attention"
        ? note("times attention", x - unit, y, say("size.times_attention", { factor }), {
            ...bold,
            anchor: "end",
          })
        : note(
            `times ${part}`,
            x,
            y + (part === "cache" ? unit : -unit),
            say("size.times", { factor }),
            {
              ...bold,
              anchor: "middle",
            },
          );
    // A low curve's words rise until they clear the axis.
    const [beside, level] = [right + 0.7 * unit, Math.min(end[1], yOf(0) - 1.4 * small)];
    const reason = note(`about ${part}`, beside, level + 1.4 * small, say(`size.why_${part}`));
    return [
      times,
      line(`curve ${part}`, points, { colour, width: 3.5, facts: { longest, most: most[part] } }),
      dot(`half ${part}`, points[STRETCHES / 2], 4, { colour, title: inWords(part, half[part]) }),
      dot(`end ${part}`, end, 4, { colour, title }),
      note(`name ${part}`, beside, level, say(`size.${part}`), { ...bold, title }),
      ...(isNarrow ? [] : [reason]),
    ];
  }

  /** On a card of its own. The first part is the highest. @param {string} name @param {Part[]} parts @param {Box} card */
  function chart(name, parts, card) {
    const [first] = parts;
    const [top, foot] = [card.y + (isNarrow ? 2.2 : 1.3) * unit, card.y + card.height - 1.8 * unit];
    const yOf = (/** @type {number} */ amount) => foot - ((foot - top) * amount) / most[first];
    const ticks = [0, 0.5, 1].flatMap((share) => {
      const [x, text] = [xOf(share * longest), (share * longest).toLocaleString("en")];
      const tick = note(`tick ${name} ${share}`, x, foot + unit, text, { anchor: "middle" });
      const ends = [yOf(at(share * longest)[first]), foot].map((y) => [x, y]);
      const guide = line(`guide ${name} ${share}`, ends, {
        colour: rule,
        width: 1,
        isDashed: true,
      });
      return share ? [guide, tick] : tick;
    });
    const floor = [left, right].map((x) => [x, foot]);
    const [x, y] = [xOf(tokens), yOf(own[first])];
    // Its label stands above the curve, which rises towards the label's end.
    const reach = (room.widthOf(say("size.this_text"), small) / (right - left)) * longest;
    const above = Math.min(y - 1.3 * unit, yOf(at(tokens + reach)[first]) - 0.7 * unit);
    const marked = {
      colour: ink,
      title: inWords(first, own[first]),
      facts: { tokens, amount: own[first] },
    };
    return [
      box(`card ${name}`, card, { fill: wash, rounding: 0.6 * unit }),
      ...ticks,
      line(`axis ${name}`, floor, { colour: faint, width: 1 }),
      ...parts.flatMap((part) => curve(part, yOf)),
      note(name, left, card.y + 1.2 * unit, say(`size.${name}`), {
        size: large,
        isBold: true,
        colour: ink,
      }),
      dot(`own ${name}`, [x, y], 5, { ...marked, outline: paper }),
      note(`own ${name}`, x - 5, above, say("size.this_text"), marked),
    ];
  }

  const height = place.height - 1.5 * unit;
  const forMemory = most.cache > 0 ? 0.31 * height : 0;
  const upper = { ...place, height: height - (forMemory && forMemory + 0.7 * unit) };
  const lower = { ...place, y: place.y + height - forMemory, height: forMemory };
  const limit = trace.config.max_positions;
  const axis = say(limit < longest ? "size.axis_limited" : "size.axis", { limit });
  return [
    ...chart("work", ["attention", "feed_forward"], upper),
    ...(forMemory ? chart("memory", ["cache"], lower) : []),
    note("axis", place.x + place.width / 2, place.y + height + 0.9 * unit, axis, {
      anchor: "middle",
    }),
  ];
}
