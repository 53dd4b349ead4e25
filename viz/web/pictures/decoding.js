/** The pictures of the Decoding page that the browser draws. */

export { conversation as chat } from "#web/pictures/chat.js";
export { stepper as steps } from "#web/pictures/stepper.js";
