/** All that the explorer is given, from a View and its packed Trace. */

/** @import {PackedTrace} from "#web/base/packed.js" */
/** @import {Say} from "#web/base/text.js" */
/** @import {View} from "#web/base/view.js" */
/** @import {Grid, Header} from "./data.js" */
import { kindsOf } from "#web/base/packed.js";
import { createGrid } from "#web/explorer/grids.js";
import { mapOf } from "#web/explorer/map.js";

/** @param {View} view @param {PackedTrace} trace @param {Say} say
 * @param {string[]} untaught Terms of the glossary that a lecture has yet to come to. @returns {Header} */
export function explorerHeader(view, trace, say, untaught = []) {
  const { explorer, glossary, help, kind: kindNames } = say.table;
  /** @type {Record<string, Grid>} */ const grids = {};
  const { roles: aboutBadges, ...withoutBadges } = help;
  const hasBadges = trace.roles && view.measure === "weights" && !view.plain;
  const { kind, layer, head, query, words, skip_first, glosses, romanize } = view;
  return {
    trace,
    kinds: kindsOf(trace),
    gridOf(selection) {
      const unit = selection.words ? "words" : "tokens";
      const name = `${selection.kind} ${unit}`;
      grids[name] ??= createGrid(trace, selection.kind, view.measure, unit, say.language);
      return grids[name];
    },
    chosen: { kind, layer, head, query, words, skip_first },
    best: trace.best,
    measure: view.measure,
    plain: view.plain,
    namesHead: !untaught.includes("head"),
    glossing: { glosses, romanize },
    model: trace.wording[say.language].model,
    roles: (hasBadges && trace.roles) || {},
    firstShare: trace.first_share ?? null,
    off: trace.off,
    text: {
      ...explorer,
      ...(untaught.includes("query") && everydayAxisTitles(trace, say)),
      find: say("page.heads"),
      ...Object.fromEntries(kindsOf(trace).map((each) => [`kind_${each}`, kindNames[each]])),
    },
    glossary,
    helpText: hasBadges && aboutBadges ? help : withoutBadges,
    map: mapOf(trace.config, say, kindsOf(trace)),
  };
}

/** Without the words "query" and "key". @param {PackedTrace} trace @param {Say} say */
function everydayAxisTitles(trace, say) {
  const [queries, keys] = [say("explorer.who_looks"), say("explorer.looked_at")];
  const titles = kindsOf(trace).flatMap((kind) => [
    [`queries_${kind}`, queries],
    [`keys_${kind}`, keys],
  ]);
  return { ...Object.fromEntries(titles), focus_query: queries, focus_key: keys };
}
