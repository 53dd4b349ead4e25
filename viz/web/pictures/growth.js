/** The second half of "Size and cost": work and memory against the length of the text. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Box, Look, Mark, Type} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
import { number } from "#web/base/text.js";
import { dot, label, line } from "#web/drawing/marks.js";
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
      attention: ofTokens(projections) + ofPairs,
      feed_forward: ofTokens(feed_forward),
      cache: ofTokens(cache),
    };
  }
  let longest = 1000;
  const isAhead = () => at(longest).attention >= AHEAD * at(longest).feed_forward;
  while (!isAhead() || longest < 8 * tokens) longest *= 2;
  return { tokens, at, longest };
}

/** @param {Input} input @param {Costs} costs @param {Box} place @param {Record<string, string>} colours
 * @param {number} unit @param {Room} room @returns {Mark[]} */
export function growth({ trace, say }, { tokens, at, longest }, place, colours, unit, room) {
  const { faint, rule, ink, paper } = room.colours;
  const small = Math.max(room.smallest, 0.85 * unit);
  const isNarrow = place.width < 34 * unit;
  const reasons = isNarrow ? [] : ["attention", "cache"].map((part) => say(`size.why_${part}`));
  const margin = Math.max(
    room.widthOf(say("size.feed_forward"), Math.max(small, unit)),
    ...reasons.map((text) => room.widthOf(text, small)),
  );
  const [left, right] = [place.x + 8, place.x + place.width - margin - 0.8 * unit];
  const foot = place.y + place.height - 2.7 * unit;
  const xOf = (/** @type {number} */ length) => left + ((right - left) * length) / longest;
  const [own, half, most] = [at(tokens), at(longest / 2), at(longest)];
  const hasCache = most.cache > 0;
  const workFoot = hasCache ? foot - 0.28 * (foot - place.y) : foot;
  const workTop = place.y + 0.8 * unit;
  const cacheTop = workFoot + 2 * unit;
  /** @param {Part} part @param {number} amount */
  const yOf = (part, amount) =>
    part === "cache"
      ? foot - ((foot - cacheTop) * amount) / most.cache
      : workFoot - ((workFoot - workTop) * amount) / most.attention;
  /** @param {string} key @param {number} x @param {number} y @param {string} text @param {Look & Type} look */
  const note = (key, x, y, text, look = {}) =>
    label(key, [x, y], text, { size: small, anchor: "start", colour: faint, ...look });

  /** The curve, and what doubling the text does to it. @param {Part} part */
  function curve(part) {
    const points = Array.from({ length: STRETCHES + 1 }, (_, step) => {
      const length = (longest * step) / STRETCHES;
      return [xOf(length), yOf(part, at(length)[part])];
    });
    const [colour, end] = [colours[part], points[STRETCHES]];
    const amount = part === "cache" ? memory(most.cache) : counted(most[part], say);
    const factor = number(most[part] / half[part], 1).replace(".0", "");
    const words = isNarrow ? [amount] : [amount, say(`size.why_${part}`)];
    const [doubledX, doubledY] =
      points[Math.round(STRETCHES * (part === "attention" ? 0.78 : 0.75))];
    const doubled = { colour, isBold: true, size: Math.max(small, unit) };
    const times =
      part === "attention"
        ? note(
            "times attention",
            doubledX - unit,
            doubledY - unit / 2,
            say("size.times_attention", { factor }),
            { ...doubled, anchor: "end", halo: paper },
          )
        : note(`times ${part}`, doubledX, doubledY - 0.8 * unit, `× ${factor}`, {
            ...doubled,
            anchor: "middle",
          });
    const name = { size: Math.max(small, unit), isBold: true, colour };
    const x = right + 0.7 * unit;
    // A low curve's words rise until they clear the axis.
    const y = Math.min(end[1], yOf(part, 0) - (words.length + 0.4) * 1.25 * small);
    return [
      times,
      line(`curve ${part}`, points, { colour, width: 3.5, facts: { longest, most: most[part] } }),
      dot(`half ${part}`, points[STRETCHES / 2], 4, { colour }),
      dot(`end ${part}`, end, 4, { colour }),
      note(`name ${part}`, x, y, say(`size.${part}`), name),
      ...words.map((text, row) =>
        note(`about ${part} ${row}`, x, y + (row + 1.1) * 1.25 * small, text),
      ),
    ];
  }

  /** @param {string} key @param {number} y @param {number} height @param {string} text @param {number} amount */
  function thisSentence(key, y, height, text, amount) {
    const [x, look] = [xOf(tokens), { colour: ink, halo: paper }];
    const top = y - height;
    return [
      line(
        `own ${key}`,
        [
          [x, y],
          [x, top],
        ],
        { colour: ink, width: 1 },
      ),
      dot(`own ${key}`, [x, y], 5, { colour: ink, outline: paper, facts: { tokens, amount } }),
      note(`own ${key}`, x + 5, top + small / 2, text, look),
    ];
  }

  const work = own.attention + own.feed_forward;
  const rise = 0.38 * (workFoot - workTop);
  const ownY = yOf("attention", own.attention);
  const ticks = [0, 0.5, 1].flatMap((share) => {
    const [x, text] = [xOf(share * longest), (share * longest).toLocaleString("en")];
    const tick = note(`tick ${share}`, x, foot + 0.8 * unit, text, { anchor: "middle" });
    const ends = [workTop, foot].map((y) => [x, y]);
    return share
      ? [line(`guide ${share}`, ends, { colour: rule, width: 1, isDashed: true }), tick]
      : tick;
  });
  const floors = [...new Set([workFoot, foot])].map((y, row) =>
    line(
      `axis ${row}`,
      [
        [left, y],
        [right, y],
      ],
      { colour: faint, width: 1 },
    ),
  );
  const limit = trace.config.max_positions;
  const axis = say(limit < longest ? "size.axis_limited" : "size.axis", { limit });
  const bold = { isBold: true, colour: ink, halo: paper };
  return [
    ...ticks,
    ...floors,
    note("axis", left, foot + 2 * unit, axis),
    ...curve("attention"),
    ...curve("feed_forward"),
    ...(hasCache ? curve("cache") : []),
    note("work", left, workTop, say("size.work"), bold),
    note(
      "own tokens",
      xOf(tokens) - 1,
      ownY - rise - 0.8 * small,
      say("size.this_text", { tokens }),
      bold,
    ),
    ...thisSentence("work", ownY, rise, say("size.in_all", { work: counted(work, say) }), work),
    ...(hasCache
      ? [
          note("memory", left, workFoot + 1.3 * unit, say("size.memory"), bold),
          ...thisSentence(
            "cache",
            yOf("cache", own.cache),
            2.2 * unit,
            memory(own.cache),
            own.cache,
          ),
        ]
      : []),
  ];
}
