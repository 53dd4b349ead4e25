/** The pictures of the Decoding page that the browser draws. */

export { stepper as steps } from "#web/pictures/stepper.js";
