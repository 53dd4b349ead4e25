/** A model that runs in this page, and its Traces as the PackedTraces that the pictures draw. */

/** @import {Interventions, Kind, Token, Trace} from "#web/model/trace.js" */
/** @import {Attention, PackedTrace, Wording} from "#web/base/packed.js" */
/** @import {Say} from "#web/base/text.js" */
/** @import {View} from "#web/base/view.js" */
/** @import {Carried, Site} from "#web/hosts/export/site.js" */
import { largestAt, rowsOf } from "#web/base/packed.js";
import { sayer } from "#web/base/text.js";
import { only, PARTS_OUT, spelledOut } from "#web/base/view.js";
import { byLayer } from "#web/live/by_layer.js";
import { labels, rivalLabels, wordSpans } from "#web/live/labels.js";
import { notesOn } from "#web/live/notes.js";
import { unsureWords } from "#web/live/unsure.js";
import { startModel } from "#web/model/client.js";
import { detokenize } from "#web/model/tokenizer.js";

const SWITCHES = [
  "no_encoder_positions",
  "no_decoder_positions",
  "no_mask",
  "other_scaling",
  ...PARTS_OUT,
];
/** @type {Kind[]} */ const KINDS = ["encoder", "decoder", "cross"];

/** @param {Site} site @param {Carried} about @param {string} worker @param {Uint8Array<ArrayBuffer>} weights */
export function createLive(site, about, worker, weights) {
  const model = startModel(worker, weights);
  model.about.catch(() => {}); // every run then fails with the same error

  /** @param {View} view @returns {Interventions} */
  function changesOf(view) {
    const heads_off = headsOff(view, about.config).map((name) => {
      const [kind, layer, head] = name.split(".");
      return /** @type {[Kind, number, number]} */ ([kind, +layer - 1, +head - 1]);
    });
    return { ...only(view, SWITCHES), heads_off };
  }

  return {
    /** @param {View} view @returns {Promise<PackedTrace>} */
    async run(view) {
      // A chosen token sets one's own translation aside, until it is undone.
      const target = view.prefix.length ? "" : view.target;
      const request = {
        text: view.text,
        target,
        forced: view.prefix,
        interventions: changesOf(view),
      };
      return packedOf(
        await model.run({ ...request, lengths: view.measure === "norm" }),
        view,
        about,
        site,
      );
    },
    /** Of another PackedTrace's translation, under the View's changes. @param {View} view @param {PackedTrace} other */
    async logProbability(view, { predictions }) {
      const source = (await model.read(view.text)).map(({ id }) => id);
      return model.logProbability(
        source,
        predictions.map(({ token }) => token.id),
        changesOf(view),
      );
    },
  };
}

/** @param {View} view @param {PackedTrace["config"]} config */
function headsOff(view, config) {
  /** @type {string[]} */ let names = view.off;
  for (const kind of KINDS) {
    const { layers, heads } = config[kind === "encoder" ? kind : "decoder"];
    names = spelledOut(names, kind, [layers, heads]);
  }
  return names;
}

/** The View's interventions in words; empty if it has none. @param {View} view @param {PackedTrace["config"]} config @param {Say} say */
export function changesIn(view, config, say) {
  const facts = { heads: headsOff(view, config).length, tokens: view.prefix.length };
  const made = ["off", ...SWITCHES, "prefix"].filter((name) => view[name].length ?? view[name]);
  const changes = made.map((name) => say(`changed.${name}`, facts)).join(", ");
  return changes && say("changed.marker", { changes });
}

/** @param {Trace} trace @param {View} view @param {Carried} about @param {Site} site @returns {PackedTrace} */
function packedOf(trace, view, about, site) {
  const { encoder, decoder, predictions } = trace;
  /** @type {Record<string, any[]>} */
  const attention = {
    encoder: encoder.layers.map((layer) => layer.self_attention),
    decoder: decoder.layers.map((layer) => layer.self_attention),
    cross: decoder.layers.map((layer) => layer.cross_attention),
  };
  const wording = Object.entries(site.languages).map(([language, { setting }]) => [
    language,
    wordingOf(trace, view, about, site, sayer(language, setting.table)),
  ]);
  const isFixed = trace.target_given || view.no_mask;
  return {
    first_choices: isFixed ? detokenize(predictions.map((x) => x.candidates[0][0])) : undefined,
    future_share: view.no_mask ? futureShare(attention.decoder) : undefined,
    model: about.name,
    typed: detokenize(encoder.tokens),
    translation: detokenize(predictions.map(({ token }) => token)),
    prompt_length: 1,
    second_part: 0,
    target_given: trace.target_given,
    unsure: unsureWords(trace, site.tables.notes.unsure_below),
    forced: view.prefix.length,
    sampling: null,
    off: headsOff(view, about.config),
    parts_out: PARTS_OUT.filter((name) => view[name]),
    attention,
    inputs: { encoder, decoder },
    flow: { encoder, decoder },
    by_layer: byLayer(encoder),
    table: null,
    predictions,
    best: {
      encoder: bestLinks(attention.encoder, encoder.tokens),
      decoder: bestLinks(attention.decoder, decoder.tokens),
      cross: about.best,
    },
    wording: Object.fromEntries(wording),
    config: about.config,
    formulas: about.formulas,
    size: about.size,
  };
}

/** @param {Trace} trace @param {View} view @param {Carried} about @param {Site} site @param {Say} say @returns {Wording} */
function wordingOf(trace, view, about, { tables }, say) {
  const { glosses, romanize } = view;
  const words = { language: say.language, token: say.table.token, glosses, romanize };
  /** @param {Token[]} tokens */
  function names(tokens) {
    const spans = wordSpans(tokens);
    return {
      tokens: labels(tokens, words, tables.labels),
      words: labels(tokens, words, tables.labels, spans),
      spans,
    };
  }
  const [read, changes] = [trace.decoder.tokens, changesIn(view, about.config, say)];
  const candidates = trace.predictions.map((each, at) =>
    rivalLabels(
      [read[at]],
      each.candidates.map(([token]) => token),
      words,
      tables.labels,
    ),
  );
  return {
    model: changes ? `${about.name} (${changes})` : about.name,
    changes,
    names: {
      encoder: names(trace.encoder.tokens),
      decoder: names(read),
      predicted: names(trace.predictions.map(({ token }) => token)),
    },
    candidates,
    notes: notesOn(about, trace, tables.notes, Boolean(changes)).map(({ key, values }) =>
      say(`note.${key}`, values),
    ),
  };
}

/** Of all weight, the share on later tokens. @param {Attention[]} layers */
function futureShare(layers) {
  const rows = layers.flatMap(({ weights }) =>
    Array.from({ length: weights.shape[0] }, (_, head) => rowsOf(weights, head)).flatMap((matrix) =>
      matrix.map((row, query) => row.subarray(query + 1).reduce((sum, each) => sum + each, 0)),
    ),
  );
  return rows.reduce((sum, each) => sum + each) / rows.length;
}

/** The heads that link words most strongly: see `link_scores` in openings.py. @param {Attention[]} layers @param {Token[]} tokens */
function bestLinks(layers, tokens) {
  const words = [...tokens.keys()].filter(
    (at) => /text|unknown/.test(tokens[at].role) && /[\p{L}\p{N}]/u.test(tokens[at].piece),
  );
  const scores = layers.map(({ weights }) =>
    Array.from({ length: weights.shape[0] }, (_, head) => {
      const rows = rowsOf(weights, head);
      const strongest = (/** @type {number} */ query) =>
        words.reduce((most, key) => (key === query ? most : Math.max(most, rows[query][key])), 0);
      return words.reduce((sum, query) => sum + strongest(query), 0);
    }),
  );
  const layer = largestAt(scores.map((each) => Math.max(...each))) + 1;
  return { layer, heads: scores.map((each) => largestAt(each) + 1), score: null };
}
