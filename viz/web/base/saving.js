/**
 * Saving a picture for a slide: 16:9, on white, under its name and its sentence, and over its
 * caption. Charts that stand side by side are saved as one.
 */

/** @import {Context} from "#web/panels/renderer.js" */
/** @import {Theme} from "./theme.js" */
import { html, isolated, shorten, svg } from "#web/base/dom.js";
import { slideTheme, widest } from "#web/base/theme.js";
import { asVectors } from "#web/base/vectors.js";

/**
 * @typedef {object} Picture
 * @property {string} source
 * @property {(theme: Theme, width: number, height: number) => any} [figure] For Plotly.
 * @property {(theme: Theme, width: number, height: number) => Element} [image] Or else an SVG.
 * @property {{image: Picture["image"], room: number}[]} [before] To its left, with their widths.
 */

const [WIDTH, HEIGHT, EDGE] = [1600, 900, 16];
const PNG_SCALE = 1.5;
const LEADING = 1.35;
const LONGEST_NAME = 200; // bytes; file systems allow 255

/** @type {WeakMap<Element, () => Picture>} By its saver. */
const pictures = new WeakMap();

/** @param {Context} context @param {() => Picture} picture */
export function createSaver(context, picture) {
  const buttons = ["png", "svg"].map((format) => {
    const name = context.text[`save_${format}`];
    const button = html("button", { title: name, "aria-label": name }, format.toUpperCase());
    button.addEventListener("click", (event) => {
      event.stopPropagation();
      void save(context, element, format);
    });
    return button;
  });
  const element = html("div", { class: "hs-saver" }, ...buttons);
  pictures.set(element, picture);
  return element;
}

/** @param {Context} context @param {Element} saver @param {string} format */
async function save(context, saver, format) {
  const { source, page } = await drawn(context, saver);
  const text = new XMLSerializer().serializeToString(page);
  let href = `data:image/svg+xml,${encodeURIComponent(text)}`;
  if (format === "png") {
    const image = html("img", { src: href });
    const canvas = html("canvas", { width: WIDTH * PNG_SCALE, height: HEIGHT * PNG_SCALE });
    await image.decode();
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  html("a", { href, download: `${fileName(source)}.${format}` }).click();
}

/** The words are read from the screen, so that they are those of this very picture.
 * @param {Element} saver */
function gathered(saver) {
  /** @param {Element | null} parent @param {string} selector */
  const words = (parent, selector) => parent?.querySelector(selector)?.textContent ?? "";
  const stage = saver.closest(".hs-stage");
  const savers = saver.closest(".hs-columns")?.querySelectorAll(".hs-saver") ?? [saver];
  const charts = [...savers].flatMap((each) => {
    const chart = {
      .../** @type {() => Picture} */ (pictures.get(each))(),
      isAside: each.closest(".hs-aside") !== null,
      room: each.parentElement?.clientWidth || 1,
      label: words(each.closest(".hs-column"), ".hs-label"),
      heading: words(each.closest(".hs-column"), ".hs-heading"),
    };
    return [...(chart.before ?? []).map((other) => ({ ...chart, ...other })), chart];
  });
  const names = charts.filter(({ isAside }) => !isAside).map(({ source }) => source);
  const source = [...new Set(names.flatMap((name) => name.split(" · ")))].join(" · ");
  const typed = stage?.querySelector(".hs-result")?.ariaLabel;
  const answer = savers.length === 1 ? words(stage, ".hs-translation") : "";
  const sentence = typed ? [typed, answer].filter(Boolean).map(isolated).join("  →  ") : "";
  const below = stage?.querySelector(".hs-caption");
  const isHidden = !below || getComputedStyle(below).visibility === "hidden"; // with an answer
  const caption = isHidden ? "" : words(stage, ".hs-caption");
  return { charts, source, sentence, caption };
}

/** @param {Context} context @param {Element} saver */
async function drawn(context, saver) {
  const [theme, { charts, source, sentence, caption }] = [slideTheme(context), gathered(saver)];
  const size = { width: WIDTH, height: HEIGHT };
  const type = { "font-family": theme.family, fill: theme.ink };
  const page = svg("svg", { ...size, viewBox: `0 0 ${WIDTH} ${HEIGHT}` });
  page.append(svg("rect", { ...size, fill: theme.paper }));

  /** Centred in that room, and returns its foot.
   * @param {string[]} lines @param {number} top @param {number} font @param {number} weight */
  function write(lines, top, font, weight, left = 0, width = WIDTH) {
    const style = { ...type, "font-size": font, "font-weight": weight, "text-anchor": "middle" };
    for (const [at, line] of lines.entries()) {
      const y = top + font * (1 + at * LEADING);
      page.append(svg("text", { x: left + width / 2, y, ...style }, line));
    }
    return top + lines.length * font * LEADING;
  }
  const [small, large] = [theme.size, theme.size * 1.25];
  const closing = wrapped(caption, theme, large, WIDTH, 3);
  const bottom = HEIGHT - EDGE - closing.length * large * LEADING;
  let top = write(wrapped(source, theme, small, WIDTH, 2), EDGE, small, 400);
  top = write(wrapped(sentence, theme, large, WIDTH, 2), top, large, 700) + EDGE / 2;
  write(closing, bottom, large, 400);

  const whole = charts.reduce((sum, { room }) => sum + room, 0);
  let x = 0;
  const columns = charts.map(({ figure, image, room, label, heading }) => {
    const width = Math.floor((WIDTH * room) / whole);
    const left = x;
    x += width;
    const below = write(wrapped(label, theme, small, width, 2), top, small, 400, left, width);
    const foot = write(wrapped(heading, theme, large, width, 2), below, large, 700, left, width);
    return { figure, image, left, width, foot };
  });
  const y = Math.max(...columns.map(({ foot }) => foot));
  for (const { figure, image, left, width } of columns) {
    const height = Math.floor(bottom - y - EDGE / 2);
    const chart =
      image?.(theme, width, height) ??
      (await plotted(context, figure?.(theme, width, height), theme, width, height));
    page.append(svg("g", { transform: `translate(${left} ${Math.round(y)})` }, chart));
  }
  return { source, page };
}

/** @param {Context} context @param {any} figure @param {Theme} theme @param {number} width @param {number} height */
async function plotted(context, { data, layout }, theme, width, height) {
  const shown = { data: asVectors(data, theme), layout };
  const address = await context.Plotly.toImage(shown, { format: "svg", width, height });
  const text = decodeURIComponent(address.slice(address.indexOf(",") + 1));
  return new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
}

/** At most so many lines, broken at spaces.
 * @param {string} text @param {Theme} theme @param {number} font @param {number} width @param {number} most */
function wrapped(text, theme, font, width, most) {
  const fits = (/** @type {string} */ line) => widest(theme, [line], font) <= width - 2 * EDGE;
  /** @type {string[]} */ const lines = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length === most || (lines.length && fits(longer))) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.map((line) => {
    while (!fits(line)) line = shorten(line, Math.floor([...line].length * 0.95));
    return line;
  });
}

/** Too long a name loses its middle, and gains a checksum of the whole. @param {string} source */
function fileName(source) {
  const letters = [...(source.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-")];
  const bytes = new TextEncoder().encode(letters.join(""));
  if (bytes.length <= LONGEST_NAME) return letters.join("");
  const checksum = bytes.reduce((sum, byte) => (sum * 31 + byte) >>> 0, 0).toString(36);
  const kept = Math.floor(LONGEST_NAME / 8); // a letter takes up to four bytes
  return [letters.slice(0, kept).join(""), checksum, letters.slice(-kept).join("")].join("-");
}
