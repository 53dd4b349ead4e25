/** Runs one model off the page's thread. client.js is the other end. */

/** @import {Model} from "./loading.js" */
import { logProbability, read, run } from "#web/model/inference.js";
import { loadModel } from "#web/model/loading.js";

/** @type {Model} */ let model;
/** @type {unknown} */ let whyNotOpen;

/** @param {Uint8Array} packed */
function open(packed) {
  try {
    model = loadModel(packed);
  } catch (error) {
    whyNotOpen = error;
    throw error;
  }
  const { name, config, source_language, target_language, longest_trained } = model;
  return { name, config, source_language, target_language, longest_trained };
}

/** @type {Record<string, (model: Model, ...values: any[]) => unknown>} */
const CALLS = { open: (_, packed) => open(packed), read, run, logProbability };

addEventListener("message", ({ data: { id, call, values } }) => {
  try {
    if (whyNotOpen) throw whyNotOpen;
    postMessage({ id, result: CALLS[call](model, ...values) });
  } catch (/** @type {any} */ error) {
    // A cloned Error would lose its details.
    postMessage({ id, error: { message: error.message, details: error.details } });
  }
});
