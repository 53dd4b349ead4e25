/** What a feed-forward unit does: a token's strongest units, what else fires them, and what they write. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Label} from "#web/explorer/data.js" */
/** @import {Drawing} from "./controls.js" */
import { shorten } from "#web/base/dom.js";
import { kindsOf } from "#web/base/packed.js";
import { illustration } from "#web/drawing/marks.js";
import { stageOf } from "#web/drawing/player.js";
import { button, group, layerMenu, tokenMenu } from "#web/pictures/controls.js";
import { unitMarks, WEAK } from "#web/pictures/unit_marks.js";

/**
 * @typedef {{before: string, token: string, after: string, gloss: string, activation: number}} Example
 * @typedef {{layer: number, number: number, examples: Example[], promotes: string[]}} Unit Both count from 0.
 * @typedef {{unit: number, activation: number, added: number | null}} Firing Of `units[unit]`, at one token.
 *
 * @typedef {object} Units From pages/units.py.
 * @property {"encoder" | "decoder"} side
 * @property {number} width The units in a layer.
 * @property {number} sentences That the examples come from.
 * @property {{layer: number, query: number}} opening
 * @property {Unit[]} units
 * @property {(Firing[][] | null)[]} strongest By layer and position. Null for a layer that was not sent.
 * @property {Firing[][]} writers By position: those that added most to the next token.
 *
 * @typedef {Unit & Firing} Card
 *
 * @typedef {object} Shown
 * @property {Label[]} tokens @property {number} query
 * @property {Card[]} cards
 * @property {number} full The activation that gets the widest band.
 * @property {string | null} written The next token, if the cards are the units that added most to it.
 * @property {string} title @property {string} remark
 */

/** @param {Input & {units?: Units}} input @returns {Drawing | null} */
export function units(input) {
  const { view, trace, say } = input;
  const data = /** @type {Units} */ (input.units);
  const { side, opening } = data;
  // A translator opens at its encoder, until a row of the decoder has been chosen.
  const isEncoder = view.kind === "encoder" || (view.kind === "cross" && view.query === null);
  const hasLayer = view.layer && view.layer <= data.strongest.length; // the decoder may be deeper
  const [layer, query] = [hasLayer ? view.layer - 1 : opening.layer, view.query ?? opening.query];
  const strongest = data.strongest[layer];
  if (!strongest || isEncoder !== (side === "encoder")) return null;

  const { names, model } = trace.wording[say.language];
  const tokens = names[side].tokens;
  const next = side === "decoder" ? shorten(names.predicted.tokens[query].text, 16) : null;
  const written = stageOf(input, 2) ? next : null;
  const firings = written === null ? strongest[query] : data.writers[query];
  const cards = firings.map((each) => ({ ...data.units[each.unit], ...each }));
  const { note = "" } = tokens[query];
  const facts = {
    token: shorten(tokens[query].text, 16),
    gloss: note && ` (${shorten(note.replace(/[()]/g, ""), 16)})`,
    next: next ?? "",
    layer: layer + 1,
    width: data.width,
    all: data.width * data.strongest.length,
  };
  const title = say(`units.title_${written === null ? "strongest" : "writers"}`, facts);
  // A token for which little fires gets thin bands: they are measured against a typical token's.
  const tops = strongest.map((each) => Math.abs(each[0]?.activation ?? 0)).sort((a, b) => a - b);
  const own = cards.map(({ activation }) => Math.abs(activation));
  const full = Math.max(...own, written === null ? tops[Math.floor(tops.length / 2)] : 0);
  const shown = { tokens, query, cards, full, written, title, remark: remarkOn(input, data) };
  const caption = captionOf(input, shown, facts);

  const holds = { kind: side, layer: layer + 1, query };
  const controls = kindsOf(trace).length > 1 ? [sideChoice(input, side)] : [];
  if (next !== null) {
    const choices = ["strongest", "writers"].map((name, stage) =>
      button(say(`units.show_${name}`, facts), { stage }, stage === Number(written !== null)),
    );
    controls.push(group("choice", choices, say("units.show")));
  }
  if (written === null) {
    const layers = layerMenu(input, { kind: side, layer });
    // The server may have to answer, and would open another layer at another token.
    for (const option of layers.options) option.changes = { ...holds, ...option.changes };
    controls.push(layers);
  }
  controls.push(tokenMenu(say("inside.token"), tokens, query, (at) => ({ query: at })));
  const where = written === null ? ` · ${say("inside.layer", facts)}` : "";
  return {
    picture: illustration({
      draw: (room) => unitMarks(say, shown, room),
      description: [title, ...cards.map((card) => described(input, card)), shown.remark].join(" "),
      source: `${model} · ${say(`map.${side}`)}${where}`,
      phoneHeight: 14 + cards.length * (side === "decoder" ? 18 : 14),
    }),
    caption,
    controls,
    holds,
  };
}

/** @param {Input} input @param {string} chosen */
function sideChoice({ say }, chosen) {
  const buttons = ["encoder", "decoder"].map((kind) =>
    button(say(`map.${kind}`), kind === chosen ? {} : { kind, query: null }, kind === chosen),
  );
  return group("choice", buttons, say("inside.stack"));
}

/** Where the examples come from. @param {Input} input @param {Units} data */
function remarkOn({ say, trace, view }, { side, sentences }) {
  const areTranslated = side === "decoder" && kindsOf(trace).length > 1;
  const source = sentences ? (areTranslated ? "translations" : "sentences") : "nowhere";
  const remarks = [say(`units.from_${source}`, { sentences }), say("units.unreadable")];
  const isSwitched = trace.wording[say.language].changes && view.untrained === null;
  if (sentences && isSwitched) remarks.push(say("units.unchanged"));
  return remarks.join(" ");
}

/** @param {Input} input @param {Shown} shown @param {Record<string, string | number>} facts */
function captionOf({ say }, { cards: [first], written }, facts) {
  if (!first) return say(written === null ? "units.caption_silent" : "units.no_writers", facts);
  const own = { ...facts, unit: first.number, layer: first.layer + 1 };
  if (written !== null) return say("units.caption_writers", own);
  const itself = `${facts.token}`.replace(/^-/, "").toLowerCase();
  const others = first.examples
    .filter(({ activation }) => activation / first.examples[0].activation >= WEAK)
    .filter(({ token }) => token.toLowerCase() !== itself)
    .slice(0, 2);
  const words = others.map(({ token, gloss }) => `“${token}”${gloss && ` (${gloss})`}`).join(", ");
  const also = words ? ` ${say("units.caption_also", { ...own, words })}` : "";
  return say("units.caption") + also;
}

/** @param {Input} input @param {Card} card */
function described({ say }, { number, layer, examples, promotes }) {
  const lists = [
    [say("units.fires_on"), examples.map(({ token }) => token)],
    [say("units.promotes"), promotes],
  ].flatMap(([heading, words]) => (words.length ? `${heading}: ${[...words].join(", ")}.` : []));
  return [`${say("units.name_in_layer", { unit: number, layer: layer + 1 })}.`, ...lists].join(" ");
}
