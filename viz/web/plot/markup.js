/** The few tags that labels use, as SVG text. All else enters the page as text nodes. */

import { svg } from "#web/base/dom.js";
import { widest } from "#web/base/theme.js";

/** @typedef {{size: number, color: string, family: string}} Font */

export const LINE = 1.3; // in font sizes
const TAG = /(<\/?(?:b|i|sub|sup|span)(?: style="[^"]*")?>)/;
/** @type {Record<string, string>} */
const STYLES = {
  b: "font-weight:700",
  i: "font-style:italic",
  sub: "font-size:70%;baseline-shift:-0.25em",
  sup: "font-size:70%;baseline-shift:super",
};
/** @type {Record<string, number>} From the point to the first line's foot, and what each more takes. */
const ABOVE = { top: 0, middle: 0.5, bottom: 1 };
/** @type {Record<string, string>} */
const ANCHORS = { left: "start", center: "middle", right: "end" };

/** @param {string} text */
const unescaped = (text) =>
  text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/** @param {string} markup */
export const linesOf = (markup) => `${markup}`.split("<br>");

/** Of the widest line. @param {string[]} markups @param {Font} font */
export function widthOf(markups, font) {
  const plain = markups.flatMap(linesOf).map((line) => unescaped(line.replace(/<.*?>/g, "")));
  return widest(/** @type {any} */ (font), plain, font.size);
}

/** @param {string} line @param {number} y */
function lineOf(line, y) {
  const open = [svg("tspan", { x: 0, y })];
  line.split(TAG).forEach((piece, at) => {
    const inner = open[open.length - 1];
    const [, closes, tag, style] = /^<(\/?)(\w+)(?: style="(.*)")?>$/.exec(piece) ?? [];
    if (at % 2 === 0) inner.append(unescaped(piece));
    else if (!closes)
      open.push(
        inner.appendChild(
          svg("tspan", { style: style?.replace("color:", "fill:") ?? STYLES[tag] }),
        ),
      );
    else if (open.length > 1) open.pop();
  });
  return open[0];
}

/** The anchors say which point of the text is at x and y, around which it is then turned.
 * @param {string} markup @param {number} x @param {number} y @param {Font} font */
export function write(
  markup,
  x,
  y,
  font,
  { xanchor = "center", yanchor = "middle", angle = 0 } = {},
) {
  const lines = linesOf(markup);
  const first = 1 - ABOVE[yanchor] * lines.length * LINE;
  const look = { "font-size": font.size, fill: font.color, "text-anchor": ANCHORS[xanchor] };
  const transform = `translate(${x} ${y}) rotate(${angle})`;
  const drawn = lines.map((line, at) => lineOf(line, (first + at * LINE) * font.size));
  return svg("text", { ...look, transform, style: "white-space:pre" }, ...drawn);
}
