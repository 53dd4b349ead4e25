/** The twin of `lengths_by_layer` and `likeness_by_layer` in model/analysis/flow.py. */

/** @import {Pass} from "#web/model/trace.js" */
/** @import {ByLayer} from "#web/pictures/parts.js" */
import { meanOf, sumOf } from "#web/base/sums.js";
import { rows } from "#web/model/arrays.js";

/** @param {Pass} encoder @returns {ByLayer} */
export function byLayer({ layers }) {
  const states = [layers[0].stream[0], ...layers.map(({ stream }) => stream[stream.length - 1])];
  const vectors = states.map((state) => rows(state));
  const lengths = vectors.map((each) => meanOf(each.map((vector) => Math.hypot(...vector))));
  return { side: "encoder", likeness: vectors.map(meanCosine), lengths };
}

/** Over all pairs, which is one less the variance of their directions. @param {Float32Array[]} vectors */
function meanCosine(vectors) {
  const directions = vectors.map((vector) => {
    const length = Math.max(Math.hypot(...vector), 1e-30);
    return Array.from(vector, (value) => value / length);
  });
  const centre = directions[0].map((_, at) => meanOf(directions.map((each) => each[at])));
  const squares = directions.flatMap((each) => each.map((value, at) => (value - centre[at]) ** 2));
  return 1 - sumOf(squares) / (vectors.length - 1);
}
