/** A View as an address, with the same parameters as in the app. */

/** @import {View} from "#web/base/view.js" */
/** @import {Site} from "./site.js" */
import { differences } from "#web/base/view.js";

const ON = ["1", "true", "t", "on", "yes", "y"];
const OFF = ["0", "false", "f", "off", "no", "n"];
const [INTEGER, DECIMAL] = [/^[+-]?\d+(\.0+)?$/, /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/];

/** The valid parameters, and the names of the others. @param {string} address @param {Site} site */
export function readLink(address, { fields, longest }) {
  /** @type {View} */ const given = {};
  const dropped = [];
  for (const [name, text] of new URLSearchParams(address)) {
    const isKnown = Object.hasOwn(fields, name) && [...text].length <= longest;
    const value = isKnown ? parsed(text, fields[name]) : undefined;
    if (value === undefined) dropped.push(name);
    else given[name] = value;
  }
  return { given, dropped };
}

/** Only what differs from `base`. @param {View} view @param {View} base @param {Site} site */
export function linkTo(view, base, { longest }) {
  const text = (/** @type {any} */ value) => `${typeof value === "boolean" ? +value : value}`;
  const pairs = differences(view, base).map((name) => [name, text(view[name])]);
  return `${new URLSearchParams(pairs.filter(([, value]) => [...value].length <= longest))}`;
}

/** Undefined if the schema refuses it. @param {string} typed @param {any} schema @returns {any} */
function parsed(typed, schema) {
  // As in view.py, only free text keeps its capitals and the spaces around it.
  const isFreeText = schema.type === "string" && !(schema.enum || schema.pattern);
  const text = isFreeText ? typed : typed.trim().toLowerCase();
  const { type, anyOf, items, minItems = 0, maxItems = Infinity } = schema;
  if (anyOf)
    return anyOf
      .map((/** @type {any} */ each) => parsed(typed, each))
      .find((/** @type {any} */ each) => each !== undefined);
  if (type === "boolean") return [...ON, ...OFF].includes(text) ? ON.includes(text) : undefined;
  if (type === "array") {
    const values = text
      .split(",")
      .filter((each) => each.trim())
      .map((each) => parsed(each, items));
    const fits = minItems <= values.length && values.length <= maxItems;
    return fits && !values.includes(undefined) ? values : undefined;
  }
  if (type === "string") {
    const { enum: names, pattern = "", maxLength = Infinity } = schema;
    const fits =
      (names?.includes(text) ?? true) &&
      new RegExp(pattern).test(text) &&
      [...text].length <= maxLength;
    return fits ? text : undefined;
  }
  if (type === "null" || !(type === "integer" ? INTEGER : DECIMAL).test(text)) return undefined;
  const value = Number(text);
  const {
    minimum = -Infinity,
    exclusiveMinimum = -Infinity,
    maximum = Infinity,
    multipleOf = 0,
  } = schema;
  const isWithin = value >= minimum && value > exclusiveMinimum && value <= maximum;
  return isWithin && !(value % multipleOf) ? value : undefined;
}
