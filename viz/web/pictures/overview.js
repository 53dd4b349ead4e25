/** The pictures of the Overview page that the browser draws. */

export { flow } from "#web/pictures/flow/flow.js";
export { journey as map } from "#web/pictures/journey.js";
export { meaning } from "#web/pictures/meaning.js";
export { size } from "#web/pictures/size.js";
