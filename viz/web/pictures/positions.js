/** The pictures of the Positional encoding page. */

export { similarity, waves } from "#web/pictures/positions_curves.js";
export { sum } from "#web/pictures/positions_sum.js";
export { sandbox as formula, table } from "#web/pictures/positions_tables.js";
