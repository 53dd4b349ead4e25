/** The string table's words, and numbers as a picture writes them. */

import { isolated } from "#web/base/dom.js";

/**
 * @typedef {Record<string, Record<string, string>>} Table
 * @typedef {((key: string, values?: Record<string, string | number>) => string) & {table: Table, language: string}} Say
 */

/** @param {string} language @param {Table} table @returns {Say} */
export function sayer(language, table) {
  /** @param {string} key */
  function say(key, values = {}) {
    const [section, name] = key.split(".");
    return format(table[section][name], values);
  }
  return Object.assign(say, { table, language });
}

/** With some texts replaced, and those left out whose replacement is empty. @param {Table} table @param {Table} changes */
export function reworded(table, changes) {
  const changed = Object.entries(changes).map(([section, texts]) => {
    const entries = Object.entries({ ...table[section], ...texts });
    return [section, Object.fromEntries(entries.filter(([, text]) => text))];
  });
  return { ...table, ...Object.fromEntries(changed) };
}

/**
 * Python's `str.format`, for {x}, {x:,}, {x:.2f}, {x:,.1f} and {x:.0%}.
 * @param {string} template @param {Record<string, string | number>} values
 */
export function format(template, values) {
  const field = /\{\{|\}\}|\{(\w+)(?::(,?)(?:\.(\d+)([f%]))?)?\}/g;
  return template.replace(field, (whole, name, comma, places, type) => {
    if (!name) return whole[0];
    const [factor, sign] = type === "%" ? [100, "%"] : [1, ""];
    const text = type
      ? fixed(factor * Number(values[name]), +places) + sign
      : isolated(`${values[name]}`);
    return comma ? text.replace(/\d+/, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ",")) : text;
  });
}

/** `toFixed` rounds an exact half up, and Python to even. @param {number} x @param {number} places */
function fixed(x, places) {
  const [size, sign] = [Math.abs(x), x < 0 || Object.is(x, -0) ? "-" : ""];
  const isHalf = (size * 2 ** (places + 1)) % 2 === 1;
  const text = size.toFixed(places);
  return sign + (isHalf ? text.replace(/[13579]$/, (odd) => `${+odd - 1}`) : text);
}

/** With a true minus, and none before a zero. @param {number} value */
export function number(value, digits = 2) {
  return Number.isNaN(value)
    ? ""
    : fixed(value, digits)
        .replace(/^-(?=[0.]+$)/, "")
        .replace("-", "−");
}

/** With a decimal only where it is small. @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return format(share > 0 && share < 0.095 ? "{share:.1%}" : "{share:.0%}", { share });
}

/** Two decimals, or a power of ten with that many where they would show nothing. @param {number} log */
export function probabilityText(log, decimals = 0) {
  if (Math.exp(log) === 0) return "0"; // the model rules it out
  if (log >= Math.log(0.0095)) return fixed(Math.exp(log), 2);
  const [digits, exponent] = Math.exp(log).toExponential(decimals).split("e-");
  return `${digits}×10⁻${[...exponent].map((each) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[+each]).join("")}`;
}

/** One of Python's formulas, with a number for each of its @names.
 * @param {any[]} tree @param {Record<string, string | number>} values */
export function formula(tree, values = {}) {
  /** @param {any} node @returns {any} */
  function filled(node) {
    if (!Array.isArray(node)) return node;
    const isGap = node[0] === "mtext" && node[2]?.startsWith("@");
    return isGap ? ["mn", {}, `${values[node[2].slice(1)]}`] : node.map(filled);
  }
  return { type: "Formula", tree: filled(tree) };
}
