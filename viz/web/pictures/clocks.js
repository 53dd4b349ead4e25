/** Positional encoding as clocks. A pair of dimensions is a hand: its sine across, its cosine up. */

/** @import {Say} from "#web/base/text.js" */
/** @import {Box, Mark} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
import { shorten } from "#web/base/dom.js";
import {
  arrow,
  dot,
  illustration,
  label,
  line,
  path,
  turned,
  written,
} from "#web/drawing/marks.js";
import { headed, inset } from "#web/drawing/parts.js";

/**
 * @typedef {object} Clocks
 * @property {number} width @property {number} base As in the formula.
 * @property {number} position The one that the hands show.
 * @property {string} [token] The one at that position.
 * @property {boolean} isOn
 * @typedef {{pair: number, turn: number}} Hand Its turn for one step is in radians.
 */

// Shares of the way from the first pair to the last. In the paper, each is about half as fast as the one before.
const SHOWN = [0, 0.075, 0.15, 0.25, 0.5, 1];
const TRAIL = 7; // earlier positions that are marked on a dial
const FULL_TURN = 2 * Math.PI;

/** @param {Clocks} clocks @param {string} source @param {Say} say */
export function clocksOf(clocks, source, say) {
  const { width, base, position } = clocks;
  const pairs = [...new Set(SHOWN.map((share) => Math.round(share * (width / 2 - 1))))];
  const hands = pairs.map((pair) => ({ pair, turn: base ** ((-2 * pair) / width) }));
  const turns = hands.map(({ turn }) => degrees(turn)).join(", ");
  return illustration({
    draw: (room) => marksOf(clocks, hands, say, room),
    description: say("clocks.description", { position, turns }),
    source,
    phoneHeight: 30,
  });
}

/** @param {number} radians */
const degrees = (radians) => `${+((radians * 180) / Math.PI).toPrecision(2)}°`;

/** @param {Clocks} clocks @param {Hand[]} every @param {Say} say @param {Room} room */
function marksOf({ position, token = "", width, isOn }, every, say, room) {
  const size = Math.max(room.smallest, Math.min(room.font * 0.9, room.width / 35));
  const needed = Math.max(
    ...every.flatMap((hand) => wordsOf(hand, say)).map((text) => room.widthOf(text, size)),
  );
  const isTall = room.height > 1.5 * room.width;
  const across = 3 * needed <= room.width && !isTall ? 3 : 2;
  const hands =
    across === 3 || isTall
      ? every
      : every.filter((_, at) => at % 2 === 0 || at === every.length - 1);
  const name = token ? "title_token" : "title";
  const title = say(`clocks.${isOn ? name : "off"}`, { position, token: shorten(token, 12) });
  const about = say("clocks.about", { count: width / 2, shown: hands.length });
  const whole = { x: 0, y: 0, width: room.width, height: room.height };
  // A title of two lines breaks near its middle, or its number would stand alone.
  const length = room.widthOf(title, room.font * 1.15);
  const spare = length > room.width ? Math.max(0, room.width - length * 0.65) : 0;
  const first = headed("heading", title, "", inset(whole, spare / 2, 0), room);
  const { marks, rest } = headed("heading", "", about, { ...whole, y: first.rest.y }, room);
  const top = rest.y + room.font * 0.3;
  const cell = {
    width: room.width / across,
    height: (room.height - top) / Math.ceil(hands.length / across),
  };
  return first.marks.concat(
    marks,
    hands.flatMap((hand, at) => {
      const corner = {
        x: (at % across) * cell.width,
        y: top + Math.floor(at / across) * cell.height,
      };
      return clock(hand, isOn ? position : null, { ...corner, ...cell }, size, say, room);
    }),
  );
}

/** @param {Hand} hand @param {Say} say */
const wordsOf = ({ pair, turn }, say) => [
  say("clocks.step", { turn: degrees(turn) }),
  say("clocks.round", { steps: Math.round(FULL_TURN / turn) }),
  say("clocks.dimensions", { sine: 2 * pair, cosine: 2 * pair + 1 }),
];

/** @param {Hand} hand @param {number | null} position @param {Box} place @param {number} size Of its words.
 * @param {Say} say @param {Room} room */
function clock({ pair, turn }, position, place, size, say, room) {
  const { colours, font } = room;
  const lines = wordsOf({ pair, turn }, say).slice(0, place.height > 12 * size ? 3 : 2);
  const dial = place.height - size * (1.25 * lines.length + 0.5);
  const radius = Math.max(Math.min(place.width, dial) / 2 - size * 1.4, font);
  const centre = [place.x + place.width / 2, place.y + dial / 2];
  const words = lines.map((text, at) => {
    const look = at ? { size, colour: colours.faint } : { size, isBold: true };
    return label(
      `words ${pair} ${at}`,
      [centre[0], centre[1] + radius + size * (2.1 + 1.25 * at)],
      text,
      look,
    );
  });
  const face = dot(`face ${pair}`, centre, radius, { fill: colours.wash, outline: colours.rule });
  if (position === null) return [face, ...words];

  /** @param {number} angle Clockwise from twelve. @param {number} length */
  const towards = (angle, length) => [length * Math.sin(angle), -length * Math.cos(angle)];
  /** @param {Mark} upright @param {number} at */
  const atPosition = (upright, at) => turned(upright, centre, (at * turn * 180) / Math.PI);
  const first = Math.max(0, position - TRAIL);
  const trail = Array.from({ length: position - first + 1 }, (_, at) => first + at);
  const numberEvery = Math.ceil(
    (size * (0.9 + 0.6 * `${position}`.length)) / (turn * (radius + size)),
  );
  const numeralAt = (/** @type {number} */ at) => towards(at * turn, radius + size * 0.75);
  /** A number from an earlier lap may fall on a later one. @param {number} at */
  const isCovered = (at) =>
    trail.some((later) => {
      const [across, down] = numeralAt(later).map((each, axis) => each - numeralAt(at)[axis]);
      const isNear =
        Math.abs(across) < room.widthOf(`${later}`, size) + size / 5 &&
        Math.abs(down) < size * 1.05;
      return (later - at) * turn > Math.PI && isNear;
    });
  const earlier = trail.flatMap((at) => {
    const spoke = line(
      `spoke ${pair} ${at}`,
      [
        [0, 0],
        [0, -radius],
      ],
      { colour: room.series[0], opacity: 0.35, width: 1 },
    );
    if ((position - at) % numberEvery) return atPosition(spoke, at);
    if (isCovered(at)) return [];
    const [x, y] = numeralAt(at);
    const look = {
      size,
      isBold: at === position,
      colour: at === position ? room.series[0] : colours.faint,
    };
    return [
      atPosition(spoke, at),
      label(`numeral ${pair} ${at}`, [centre[0] + x, centre[1] + y], `${at}`, look),
    ];
  });
  const lastStep = `M0 0L${written(towards(-turn, radius))}A${radius} ${radius} 0 0 1 0 ${-radius}Z`;
  const wedge = path(`wedge ${pair}`, lastStep, {
    fill: room.series[0],
    opacity: position ? 0.22 : 0,
  });
  const facts = { pair };
  const hand = arrow(`hand ${pair}`, [0, 0], [0, -radius], {
    colour: room.series[0],
    width: 4,
    facts,
  });
  const pin = dot(`pin ${pair}`, centre, 4, { colour: room.series[0] });
  return [face, ...earlier, atPosition(wedge, position), atPosition(hand, position), pin, ...words];
}
