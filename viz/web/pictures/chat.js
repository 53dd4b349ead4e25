/** A chat as one sees it, beside the one text that the model reads and continues. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Box, Mark} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Chip} from "./chat_text.js" */
/** @import {Drawing} from "./controls.js" */
import { probabilityText } from "#web/base/text.js";
import { arrow, box, illustration, label, line } from "#web/drawing/marks.js";
import { backing, headed, inset, sideBySide } from "#web/drawing/parts.js";
import { player, stageOf } from "#web/drawing/player.js";
import { chipsOf, linesOf, typeset } from "#web/pictures/chat_text.js";
import { button } from "#web/pictures/controls.js";

/**
 * @typedef {"template" | "question" | "answer"} Part
 * @typedef {{text: string, adds: string, part: Part}} ChatToken `adds` is what it adds to the text.
 *
 * @typedef {object} Chat From pages/chat.py.
 * @property {ChatToken[]} tokens
 * @property {number[]} log_probabilities Of the answer's tokens.
 * @property {boolean} has_template @property {boolean} has_ended
 */

const PAUSE = 550; // milliseconds for each token
const FOLD = { folded: { flip: true } };

/** @param {Input & {chat?: Chat}} input @returns {Drawing | null} */
export function conversation(input) {
  const { chat, trace, view, say } = input;
  if (!chat) return null;
  const count = chat.log_probabilities.length;
  const written = stageOf(input, count + 1);
  const [question, answer] = ["question", "answer"].map((part) => textOf(chat, part, written));
  const template = chat.tokens.filter(({ part }) => part === "template").length;
  const caption = captionOf(input, chat, template);
  const name = say("chat.written", { written, count });
  const lines = Math.ceil((chat.tokens.length - (view.folded ? template : 0)) / 6);
  return {
    picture: illustration({
      draw: (room) => marksOf(input, chat, written, room),
      description: say("chat.description", { question, answer, caption }),
      source: trace.wording[say.language].model,
      phoneHeight: 27 + 1.9 * lines,
    }),
    caption,
    controls: [
      ...player(input, written, count + 1, { pause: PAUSE, name }),
      ...(template ? [button(say("chat.fold"), FOLD, view.folded)] : []),
      button(say("chat.without"), { chat: { flip: true } }, !view.chat),
    ],
  };
}

/** @param {Input} input @param {Chat} chat @param {number} count Of the template's tokens. */
function captionOf({ trace, say }, chat, count) {
  const first = say(chat.has_template ? "chat.caption" : "chat.caption_bare", { count });
  if (trace.target_given) return `${first} ${say("chat.caption_given")}`;
  if (!chat.has_ended) return `${first} ${say("chat.caption_cut")}`;
  const isAtOnce = chat.log_probabilities.length === 1;
  return `${first} ${say(isAtOnce ? "chat.caption_at_once" : "chat.caption_ended")}`;
}

/** Once so many of the answer's tokens are written. @param {Chat} chat @param {string} part @param {number} written */
function textOf({ tokens, log_probabilities }, part, written) {
  const soFar = tokens.slice(0, tokens.length - log_probabilities.length + written);
  const own = soFar.filter((token) => token.part === part);
  return own
    .map(({ adds }) => adds)
    .join("")
    .trim();
}

/** @param {Part} part @param {Room} room */
const colourOf = (part, { colours }) =>
  ({ template: colours.faint, question: colours.encoder, answer: colours.decoder })[part];

/** @param {Input} input @param {Chat} chat @param {number} written @param {Room} room */
function marksOf(input, chat, written, room) {
  const { say, view } = input;
  const { font } = room;
  const phoneTop = Math.min(font * 12, room.height * 0.4);
  const places = sideBySide(room.isNarrow ? [phoneTop, room.height - phoneTop] : [1, 2.6], room, 0);
  const about = say(chat.has_template ? "chat.read_about" : "chat.read_about_bare");
  const seen = headed("seen", say("chat.seen"), "", inset(places[0], font * 0.8), room);
  const read = headed("read", say("chat.read"), about, inset(places[1], font * 0.8), room);

  const foldedName = (/** @type {number} */ count) => say("chat.folded", { count });
  const sheet = {
    ...read.rest,
    y: read.rest.y + font * 0.6,
    height: read.rest.height - font * 3.2,
  };
  // The whole answer is laid out, so that nothing shifts while it grows.
  const { chips, size } = typeset(chipsOf(chat.tokens, view.folded && foldedName), sheet, room);
  const shown = chips.slice(0, chips.length - chat.log_probabilities.length + written);
  return [
    ...places.map((place, at) => backing(`part ${at}`, place, room)),
    ...seen.marks,
    ...read.marks,
    ...bubbles(say, chat, written, chips, seen.rest, sheet.x, room),
    ...shown.flatMap((chip) => chipMarks(chip, size, written > 0 && chip === shown.at(-1), room)),
    ...remark(input, chat, written, chips[shown.length - (written ? 1 : 0)].place, sheet, room),
  ];
}

/** @param {Chip & {place: Box}} chip @param {number} size @param {boolean} isNewest @param {Room} room */
function chipMarks({ key, text, part, place }, size, isNewest, room) {
  const isTemplate = part === "template";
  const colour = colourOf(part, room);
  const shared = { changes: isTemplate ? FOLD : null, facts: { part } };
  const rounding = size * 0.25;
  const tint = { fill: colour, opacity: isTemplate ? 0.13 : 0.22, rounding };
  const middle = [place.x + place.width / 2, place.y + place.height / 2];
  const words = { size, isBold: !isTemplate, colour: isTemplate ? colour : room.colours.ink };
  return [
    box(`chip ${key}`, place, { ...tint, ...shared }),
    ...(isNewest ? [box("newest", place, { outline: colour, width: 2.5, rounding })] : []),
    label(`token ${key}`, middle, text, { ...words, ...shared }),
  ];
}

/** Points at the token that was just written, or at where the first will go.
 * @param {Input} input @param {Chat} chat @param {number} written @param {Box} place @param {Box} sheet @param {Room} room */
function remark({ say, trace }, chat, written, place, sheet, room) {
  const { font } = room;
  const colour = colourOf("answer", room);
  const isEnd = chat.has_ended && written === chat.log_probabilities.length;
  const name = !written ? "begins" : trace.target_given ? "given" : isEnd ? "end" : "next";
  const probability = written ? probabilityText(chat.log_probabilities[written - 1]) : "";
  const words = say(`chat.${name}`, { probability });
  const size = Math.min(font * 1.1, (font * sheet.width) / room.widthOf(words, font));
  const [x, y] = [place.x + place.width / 2, place.y + place.height];
  const half = room.widthOf(words, size) / 2;
  const centre = Math.max(sheet.x + half, Math.min(x, sheet.x + sheet.width - half));
  const empty = { outline: colour, isDashed: true, rounding: place.height * 0.15 };
  return [
    ...(written ? [] : [box("newest", place, empty)]),
    arrow("pointer", [x, y + font * 1.3], [x, y + 3], { colour }),
    label("remark", [centre, y + font * 2], words, { colour, size, isBold: true }),
  ];
}

/** The question and the answer so far, each level with its tokens where there is room.
 * @param {Input["say"]} say @param {Chat} chat @param {number} written @param {(Chip & {place: Box})[]} chips
 * @param {Box} part @param {number} sheetLeft @param {Room} room @returns {Mark[]} */
function bubbles(say, chat, written, chips, part, sheetLeft, room) {
  const isShort = chat.tokens.filter((token) => token.part !== "template").length < 32;
  const size = room.font * (isShort ? 1.25 : 1);
  const [padding, step, gap] = [size * 0.6, size * 1.3, size * 0.4];
  const widest = part.width * 0.9 - 2 * padding;
  const heightOf = (/** @type {number} */ lines) => lines * step + 1.4 * padding;
  const most = Math.max(2, Math.floor((part.height - 2 * gap - 2 * heightOf(0)) / step));
  const isOver = chat.has_ended && written === chat.log_probabilities.length;
  const empty = isOver ? say("chat.no_answer") : "…";
  /** @param {Part} name @param {number} tokens @param {number} limit */
  const lines = (name, tokens, limit) =>
    linesOf(textOf(chat, name, tokens) || empty, widest, size, limit, name === "answer", room);

  const question = lines("question", 0, Math.ceil(most / 3));
  const [answer, whole] = [written, Infinity].map((n) =>
    lines("answer", n, most - question.length),
  );
  const [asked, answered] = ["question", "answer"].map((name) => {
    const { place } = chips.find((chip) => chip.part === name) ?? chips[0];
    return place.y + place.height / 2;
  });
  const [first, both] = [heightOf(question.length), heightOf(question.length) + gap];
  const lowest = part.y + part.height - heightOf(whole.length);
  const top = Math.max(
    part.y + gap,
    room.isNarrow ? 0 : Math.min(asked - first / 2, lowest - both),
  );
  const wanted = room.isNarrow ? 0 : Math.min(answered - heightOf(1) / 2, lowest);

  /** @param {Part} name @param {string[]} texts @param {number} y @param {number} tokensAt */
  function bubble(name, texts, y, tokensAt) {
    const colour = colourOf(name, room);
    const width = Math.max(...texts.map((text) => room.widthOf(text, size))) + 2 * padding;
    const x = name === "question" ? part.x + part.width - width : part.x;
    const place = { x, y, width, height: heightOf(texts.length) };
    const from = [x + width + 4, y + (name === "question" ? first : heightOf(1)) / 2];
    const route = [from, [part.x + part.width + 8, from[1]], [sheetLeft - 4, tokensAt]];
    const link = { colour, width: 2, opacity: 0.7, isDashed: true };
    // An answer that begins on the question's line would seem to be linked to the question.
    const isLinked = !room.isNarrow && (name === "question" || answered !== asked);
    return [
      ...(isLinked ? [line(`link ${name}`, route, link)] : []),
      box(`bubble ${name}`, place, { fill: colour, opacity: 0.22, rounding: size * 0.9 }),
      ...texts.map((text, at) => {
        const start = [x + padding, y + 0.7 * padding + (at + 0.5) * step];
        return label(`said ${name} ${at}`, start, text, { size, anchor: "start", isBold: true });
      }),
    ];
  }
  return [
    ...bubble("question", question, top, asked),
    ...bubble("answer", answer, Math.max(top + both, wanted), answered),
  ];
}
