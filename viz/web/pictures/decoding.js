/** The pictures of the Decoding page that the browser draws. */

export { cause } from "#web/pictures/cause.js";
export { conversation as chat } from "#web/pictures/chat.js";
export { stepper as steps } from "#web/pictures/stepper.js";
