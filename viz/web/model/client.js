/** The page's end of worker.js. */

/** @import {Request} from "./inference.js" */
/** @import {About} from "./loading.js" */
/** @import {Interventions, Token, Trace} from "./trace.js" */
import { InputError } from "#web/model/errors.js";

/**
 * Returns at once. Calls are answered in order, so none has to wait for `about`.
 * @param {string} script worker.js as viz/web/bundle.py joins it, in base64
 * @param {Uint8Array<ArrayBuffer>} packed from `packed_model`; it moves to the worker, and is empty afterwards
 */
export function startModel(script, packed) {
  const worker = new Worker(`data:text/javascript;base64,${script}`, { type: "module" });
  /** @type {Map<number, {resolve(result: any): void, reject(error: Error): void}>} */
  const waiting = new Map();
  /** @type {Error | undefined} */ let failure;
  let count = 0;

  worker.addEventListener("message", ({ data: { id, result, error } }) => {
    const asked = waiting.get(id);
    waiting.delete(id);
    if (!error) asked?.resolve(result);
    else if (error.details) asked?.reject(new InputError(error.message, error.details));
    else asked?.reject(new Error(error.message));
  });
  worker.addEventListener("error", ({ message }) => {
    failure = new Error(message || "the model's worker did not start");
    for (const asked of waiting.values()) asked.reject(failure);
    waiting.clear();
  });

  /** @param {string} call @param {unknown[]} values @returns {Promise<any>} */
  const ask = (call, ...values) =>
    new Promise((resolve, reject) => {
      if (failure) throw failure;
      worker.postMessage({ id: ++count, call, values }, call === "open" ? [packed.buffer] : []);
      waiting.set(count, { resolve, reject });
    });

  return {
    /** @type {Promise<About>} */
    about: ask("open", packed),
    /** @type {(text: string) => Promise<Token[]>} */
    read: (text) => ask("read", text),
    /** @type {(request: Request) => Promise<Trace>} */
    run: (request) => ask("run", request),
    /** @type {(sourceIds: number[], targetIds: number[], changes?: Interventions) => Promise<number>} */
    logProbability: (...values) => ask("logProbability", ...values),
  };
}
