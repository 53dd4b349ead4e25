/** The pictures of the page "Inside a layer" that the browser draws. */

export { arrows } from "#web/pictures/arrows.js";
export { cell } from "#web/pictures/cell.js";
export { senses } from "#web/pictures/senses.js";
export { units } from "#web/pictures/units.js";
export { whiteboard } from "#web/pictures/whiteboard.js";
