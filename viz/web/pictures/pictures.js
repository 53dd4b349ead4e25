/** The pictures that the browser draws, in every host. They touch no page, and return panels.
 *
 * Each page has a module, which exports a function for each of its entries in pages/pictures.py.
 */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Drawing} from "./controls.js" */
import * as decoding from "#web/pictures/decoding.js";
import { experiment } from "#web/pictures/experiments.js";
import * as inside from "#web/pictures/inside.js";
import { learning } from "#web/pictures/learning.js";
import * as overview from "#web/pictures/overview.js";
import * as positions from "#web/pictures/positions.js";

/** @typedef {(input: Input) => Drawing | null} Draw Null if the input lacks what its View asks for. */

/** @type {Record<string, Record<string, Draw>>} */
const BY_NAME = { overview, positions, inside, decoding };
/** @type {Record<string, Draw>} On these pages, one function draws every picture. */
const BY_PAGE = { learning, experiments: experiment };

/** @param {{page: string, name: string}} picture @param {Input} input */
export function draw({ page, name }, input) {
  return (BY_PAGE[page] ?? BY_NAME[page][name])(input);
}
