/** The pictures of the Overview page that the browser draws. */

export { journey as map } from "#web/pictures/journey.js";
