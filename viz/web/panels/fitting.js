/** A step's words get smaller until all of them are seen: neither a clicker nor paper can scroll. */

const MOST_FOR_WORDS = 0.4; // of a page that also has a picture

/** @param {Element} stage @param {number} smallest The font size, in pixels. */
export function fitWords(stage, smallest) {
  for (const words of stage.querySelectorAll(":scope > :is(.hs-slide, .hs-words)")) {
    const isAbovePicture = words.matches(".hs-slide");
    const room = () => (isAbovePicture ? stage.clientHeight * MOST_FOR_WORDS : words.clientHeight);
    const overflows = () =>
      words.scrollHeight > room() + 2 || words.scrollWidth > words.clientWidth + 2;
    words.removeAttribute("style");
    let size = parseFloat(getComputedStyle(words).fontSize);
    while (overflows() && --size >= smallest) words.setAttribute("style", `font-size: ${size}px`);
  }
}
