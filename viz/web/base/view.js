/** What a change does to a View, by the rules that view.py sends. */

/** @import {Changes} from "#web/panels/renderer.js" */
/**
 * @typedef {Record<string, any>} View
 *
 * @typedef {object} Rules
 * @property {View} defaults
 * @property {Record<string, string[]>} depends_on For a field, those whose change resets it.
 * @property {number} largest Of any count or seed.
 * @property {string[]} interventions @property {string[]} presenting
 * @property {Record<string, string>} picture_fields For a page, the field that names its picture.
 * @property {Record<string, string>} first_pictures For a page, the picture that its tab opens.
 */

/** @param {unknown} one @param {unknown} other */
export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** The names of the fields in which they differ. @param {View} view @param {View} other */
export const differences = (view, other) =>
  Object.keys(view).filter((name) => !isSame(view[name], other[name]));

/** @param {View} view @param {string[]} names @returns {View} */
export const only = (view, names) => Object.fromEntries(names.map((name) => [name, view[name]]));

/** Less whatever the changes leave meaningless. @param {View} view @param {Changes} changes @param {Rules} rules */
export function after(view, changes, { defaults, depends_on, largest }) {
  const wanted = { ...view };
  for (const [name, change] of Object.entries(changes))
    wanted[name] = changed(view[name], change, largest);
  const moved = differences(wanted, view);
  const stale = Object.keys(depends_on).filter((name) =>
    depends_on[name].some((cause) => moved.includes(cause)),
  );
  if ((wanted.kind === "encoder") !== (view.kind === "encoder")) stale.push("query");
  if (changes.target) stale.push("prefix");
  return {
    ...wanted,
    ...only(
      defaults,
      stale.filter((name) => !(name in changes)),
    ),
  };
}

/** @param {any} old @param {any} change @param {number} largest */
function changed(old, change, largest) {
  if (change?.flip) return !old;
  if (change?.add) return Math.max(0, Math.min((old ?? 0) + change.add, largest));
  if (change?.put !== undefined)
    return old.map((/** @type {number} */ each, /** @type {number} */ at) =>
      at === change.at ? change.put : each,
    );
  if (change?.toggle === undefined) return change;
  const { toggle: item, among, on } = change;
  /** @type {any[]} */ const items = among ? spelledOut(old, item.split(".")[0], among) : old;
  const rest = items.filter((each) => each !== item && !`${each}`.startsWith(`${item}.`));
  return (on ?? !items.includes(item)) ? [...rest, item] : rest;
}

/** A kind alone stands for all of its heads. @param {string[]} names @param {string} kind @param {number[]} shape */
export function spelledOut(names, kind, [layers, heads]) {
  const every = Array.from(
    { length: layers * heads },
    (_, at) => `${kind}.${Math.floor(at / heads) + 1}.${(at % heads) + 1}`,
  );
  return [...new Set(names.flatMap((name) => (name === kind ? every : name)))];
}

/** The switches that take a part out of every layer, as in view.py. */
export const PARTS_OUT = ["no_residual", "no_norm", "no_feed_forward"];
