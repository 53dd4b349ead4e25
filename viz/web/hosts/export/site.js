/** What export/site.py stored in this page. */

/** @import {MapData} from "#web/explorer/map.js" */
/** @import {Palette} from "#web/pictures/board.js" */
/** @import {PackedTrace} from "#web/base/packed.js" */
/** @import {Table} from "#web/base/text.js" */
/** @import {Rules, View} from "#web/base/view.js" */
/** @import {Changes, Panel, Setting} from "#web/panels/renderer.js" */
import { unzipped } from "#web/base/stored.js";
import { unpack } from "#web/packing.js";

/**
 * @typedef {{page: string, name: string, opens: Changes, has_sentence: boolean}} Picture
 *
 * @typedef {object} About A model, as far as it is known without running it.
 * @property {string} name
 * @property {Picture[]} pictures Those that the page can draw.
 * @property {Record<string, {about: string, map: MapData, table: Table}>} wording By language.
 *
 * @typedef {About & {block: string, view: View}} Fixed A sentence whose PackedTrace is stored.
 * @typedef {About & Pick<PackedTrace, "config" | "formulas"> & {source_language: string, longest_trained: number | null, best: PackedTrace["best"][string]}} Carried
 *
 * @typedef {object} Step
 * @property {View} view
 * @property {string | null} model Null: it has only words, or an image.
 * @property {string | null} screen The block with its recording, if that is shown.
 * @property {string} printed The block with its recording.
 * @property {Panel} slide @property {Panel} presenter
 * @property {boolean} hides Whether an experiment's finding would give its answer away.
 *
 * @typedef {object} Site
 * @property {string} language
 * @property {Record<string, {setting: Setting, table: Table, steps: Step[]}>} languages
 * @property {View | null} opening Null: the first step.
 * @property {Fixed[]} runs
 * @property {Carried[]} models
 * @property {Rules} rules
 * @property {Palette} palette
 * @property {Record<string, any>} fields The View's JSON Schema.
 * @property {number} longest Of a value in a link.
 * @property {string[]} interventions @property {string[]} needs_python
 * @property {Record<string, string>} picture_fields
 * @property {any} tables For live/labels.js and live/notes.js.
 * @property {Record<string, View>} examples
 */

/** @param {string} id */
export const opened = async (id) => unpack(await unzipped(id));
