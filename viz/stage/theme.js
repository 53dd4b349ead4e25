/** The colours and type of the page around the explorer, for what CSS does not draw. */

/**
 * @typedef {object} Theme
 * @property {string} ink
 * @property {string} faint
 * @property {string} paper
 * @property {string} family
 * @property {number} size The base font size in pixels.
 * @property {string[]} scale
 * @property {number[][]} shades The scale as 256 RGB triples.
 */

/** @param {HTMLElement} element @param {import("./data.js").Data} data @returns {Theme} */
export function readTheme(element, data) {
  const style = getComputedStyle(element);
  const dark = isLight((style.color.match(/[\d.]+/g) ?? []).map(Number));
  const scale = data.weightColours[dark ? "dark" : "light"];
  return {
    ink: style.color,
    faint: dark ? "#a9b1bf" : "#5f6876",
    paper: style.backgroundColor,
    family: style.fontFamily,
    size: parseFloat(style.fontSize),
    scale,
    shades: Array.from({ length: 256 }, (_, step) => blend(scale, step / 255)),
  };
}

/** @param {Theme} theme @param {number} weight */
export function shadeOf(theme, weight) {
  return theme.shades[Math.round(Math.min(weight, 1) * 255)];
}

/** @param {number[]} rgb */
export function isLight([red, green, blue]) {
  return 0.299 * red + 0.587 * green + 0.114 * blue > 140;
}

/** @param {string[]} scale @param {number} share */
function blend(scale, share) {
  const place = share * (scale.length - 1);
  const stop = Math.min(Math.floor(place), scale.length - 2);
  return [1, 3, 5].map((at) => {
    const [from, to] = [stop, stop + 1].map((each) => parseInt(scale[each].slice(at, at + 2), 16));
    return Math.round(from + (to - from) * (place - stop));
  });
}

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/** The width of the widest text, in pixels. @param {Theme} theme @param {string[]} texts @param {number} size */
export function widest(theme, texts, size) {
  ruler.font = `600 ${size}px ${theme.family}`;
  return Math.max(0, ...texts.map((text) => ruler.measureText(text).width));
}
