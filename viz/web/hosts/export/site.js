/** What export/site.py stored in this page. */

/** @import {Best, PackedTrace} from "#web/base/packed.js" */
/** @import {Table} from "#web/base/text.js" */
/** @import {Rules, View} from "#web/base/view.js" */
/** @import {Picture} from "#web/page/compose.js" */
/** @import {Changes, Setting} from "#web/panels/renderer.js" */

/**
 * @typedef {object} About A model, as far as it is known without running it.
 * @property {string} name
 * @property {Picture[]} pictures Those that the page can draw.
 * @property {Record<string, Table>} reworded By language.
 *
 * @typedef {About & {block: string, view: View}} Fixed A sentence whose PackedTrace is stored.
 * @typedef {About & Pick<PackedTrace, "config" | "formulas" | "size"> & {source_language: string, longest_trained: number | null, best: Best}} Carried
 *
 * @typedef {object} Recorded
 * @property {View} view
 * @property {string | null} model Null: its picture needs none, or it has only words or an image.
 * @property {string} recording The block with its data.
 * @property {{recording: string, task: import("#web/panels/renderer.js").Panel[]}} [on_paper] If it has a picture.
 * @typedef {import("#web/page/step.js").Step & Recorded} Step
 *
 * @typedef {object} InLanguage
 * @property {Setting} setting
 * @property {string} title @property {Step[]} steps
 * @property {Record<string, View>} examples @property {Record<string, Changes>} presets
 *
 * @typedef {object} Site
 * @property {string} language
 * @property {Record<string, InLanguage>} languages
 * @property {View | null} opening Null: the first step.
 * @property {Fixed[]} traces
 * @property {Carried[]} models
 * @property {Rules} rules
 * @property {Record<string, any>} fields The View's JSON Schema.
 * @property {number} longest Of a value in a link.
 * @property {string[]} needs_python
 * @property {any} tables For live/labels.js and live/notes.js.
 */

export {};
