// For test_model.py: reads a packed model and calls, and prints a line of JSON for each call.
import { buffer } from "node:stream/consumers";
import { format } from "../../viz/web/base/text.js";
import { byLayer } from "../../viz/web/live/by_layer.js";
import { labels, rivalLabels, romanise, wordSpans } from "../../viz/web/live/labels.js";
import { notesOn } from "../../viz/web/live/notes.js";
import { unsureWords } from "../../viz/web/live/unsure.js";
import { logProbability, read, run } from "../../viz/web/model/inference.js";
import { loadModel } from "../../viz/web/model/loading.js";
import { cleanTarget, cleanText, spelledWith } from "../../viz/web/model/text.js";
import { unpack } from "../../viz/web/packing.js";

const asked = unpack(await buffer(process.stdin));
const { labelTables, noteTables, words } = asked;
const model = loadModel(asked.model);

const FUNCTIONS = {
  format,
  run(request) {
    const trace = run(model, request);
    return {
      ...trace,
      by_layer: byLayer(trace.encoder),
      notes: notesOn(model, trace, noteTables),
      unsure: unsureWords(trace, noteTables.unsure_below),
    };
  },
  read: (text) => read(model, text),
  clean: (text) => [
    cleanText(text),
    cleanTarget(text),
    spelledWith(model.tokenizer.vocabulary, cleanTarget(text)),
  ],
  logProbability: (...values) => logProbability(model, ...values),
  labels: (tokens) =>
    words.flatMap((each) =>
      [undefined, wordSpans(tokens)].map((spans) => labels(tokens, each, labelTables, spans)),
    ),
  rivals: (before, rivals) => rivalLabels(before, rivals, words[0], labelTables),
  romanise: (text) => romanise([...text], labelTables),
  notes: (trace, changed) => notesOn(model, trace, noteTables, changed),
};

// The calls are JSON of their own, in which lone surrogates can be escaped.
for (const { name, values, only } of JSON.parse(asked.calls)) {
  let answer;
  try {
    answer = FUNCTIONS[name](...values);
  } catch ({ message, cause, details }) {
    answer = cause ? { cause, details } : { error: message };
  }
  const plain = (key, value) => {
    if (!value?.shape) return value;
    if (only && key !== only) return undefined;
    return { shape: value.shape, base64: Buffer.from(value.data.buffer).toString("base64") };
  };
  console.log(JSON.stringify(answer, plain));
}
