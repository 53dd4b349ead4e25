/** A figure made of blocks, in the form that figures/board.py gives and panels/chart.js draws. */

import { escapeMarkup, shorten } from "#web/base/dom.js";
/** @import {Label} from "#web/explorer/data.js" */
/** @import {Changes} from "#web/panels/renderer.js" */
import { number } from "#web/base/text.js";

/**
 * @typedef {Record<string, any>} Options
 * @typedef {ArrayLike<number>[]} Rows
 * @typedef {{roles: Record<string, string>, signed: string[], lines: string[], faint: string, mark: string, sandbox: string}} Palette
 */

const [FEW_ROWS, MOST_VALUES] = [16, 13];
export const BARE = { showticklabels: false };

export class Board {
  /** @type {Options[]} */ data = [];
  #blocks = 0;

  /** @param {Palette} palette @param {Options} layout */
  constructor(palette, layout = {}) {
    this.palette = palette;
    const margin = { l: 8, r: 8, t: 32, b: 8 };
    /** @type {Options} */
    this.layout = { margin, showlegend: false, annotations: [], shapes: [], ...layout };
  }

  /** `x` and `y` are shares of the board; `title` is markup. */
  block(x = [0, 1], y = [0, 1], title = "") {
    const block = new Block(this, ++this.#blocks > 1 ? `${this.#blocks}` : "", x, y);
    const above = { yanchor: "bottom", yshift: 2, name: block.x }; // the axis that it has to fit
    if (title) this.write((x[0] + x[1]) / 2, y[1], title, above);
    return block;
  }

  /** @param {number} x @param {number} y @param {string} text In markup. */
  write(x, y, text, options = {}) {
    const place = { xref: "paper", yref: "paper", xanchor: "center", yanchor: "middle" };
    this.layout.annotations.push({ x, y, text, showarrow: false, ...place, ...options });
  }

  /** In a step that reveals, whatever is drawn from here on waits for the clicker. */
  pause() {
    const [annotations, shapes] = [this.layout.annotations.length, this.layout.shapes.length];
    this.layout.meta = { pauses: [], ...this.layout.meta };
    const drawn = { annotations, shapes, data: this.data.length, blocks: this.#blocks };
    this.layout.meta.pauses.push(drawn);
  }

  /** @param {string} text @param {string} role */
  coloured(text, role) {
    return `<span style="color:${this.palette.roles[role]}"><b>${escapeMarkup(text)}</b></span>`;
  }

  /** @param {string} source The caption of a saved picture.
   * @param {boolean} stacks Whether a phone may put its blocks one beneath another. */
  chart(source, stacks = true) {
    if (stacks) this.layout.meta = { ...this.layout.meta, stacks: this.#blocks };
    return { type: "Chart", figure: { data: this.data, layout: this.layout }, source };
  }
}

export class Block {
  /** @param {Board} board @param {string} suffix @param {number[]} across @param {number[]} down */
  constructor(board, suffix, across, down) {
    this.board = board;
    this.x = `x${suffix}`;
    this.y = `y${suffix}`;
    /** @type {Options} */
    this.xAxis = { domain: across, anchor: this.y, automargin: down[0] === 0 };
    /** @type {Options} */
    this.yAxis = { domain: down, anchor: this.x, automargin: across[0] === 0 };
    Object.assign(board.layout, { [`xaxis${suffix}`]: this.xAxis, [`yaxis${suffix}`]: this.yAxis });
  }

  axes(x = {}, y = {}) {
    Object.assign(this.xAxis, x);
    Object.assign(this.yAxis, y);
    return this;
  }

  /** On a phone too, it stays beside the block before it. */
  keepBeside() {
    const { layout } = this.board;
    layout.meta = { ...layout.meta, beside: [...(layout.meta?.beside ?? []), this.x] };
    return this;
  }

  /** @param {string} type @param {Options} trace */
  add(type, trace) {
    this.board.data.push({ type, xaxis: this.x, yaxis: this.y, ...trace });
    return this;
  }

  /** Signed numbers. Without a `limit`, the colours span nearly all. @param {string} name @param {Rows} rows @param {Options} trace */
  vectors(name, rows, limit = 0, trace = {}) {
    const zmax = limit || colourLimit(rows);
    // No ink reads well on the strongest red and blue, so written numbers get the paler part.
    const colours = trace.text ? this.board.palette.signed.slice(1, -1) : this.board.palette.signed;
    const colorscale = colours.map((colour, at) => [at / (colours.length - 1), colour]);
    return this.#heatmap(name, rows, { colorscale, zmin: -zmax, zmax, ...trace });
  }

  /** A masked cell is NaN. @param {string} name @param {Rows} rows */
  weights(name, rows, trace = {}) {
    return this.#heatmap(name, rows, { zmin: 0, zmax: 1, xgap: gap(rows), ...trace }).hatch(rows);
  }

  /** Over each row's masked cells, which are its last, so that none looks like a zero. @param {Rows} rows */
  hatch(rows) {
    const edges = rows.map(
      (row) => Array.from(row).filter((cell) => !Number.isNaN(cell)).length - 0.5,
    );
    const right = rows[0].length - 0.5;
    if (edges.every((edge) => edge === right)) return this;
    const x = [right, ...edges.flatMap((edge) => [edge, edge]), right];
    const y = [-0.5, ...edges.flatMap((_, row) => [row - 0.5, row + 0.5]), rows.length - 0.5];
    const colours = { fgcolor: this.board.palette.faint, bgcolor: "rgba(0,0,0,0)" };
    const fillpattern = { shape: "/", size: 9, solidity: 0.15, ...colours };
    return this.add("scatter", {
      name: "mask",
      mode: "none",
      hoverinfo: "skip",
      x,
      y,
      fill: "toself",
      fillpattern,
    });
  }

  /** Around these rows and columns, both ends included; by default, across the block.
   * @param {string} colour @param {{rows?: number[], columns?: number[]}} spans */
  outline(colour, { rows, columns } = {}) {
    /** @type {Options} */ const shape = { type: "rect", line: { color: colour, width: 3 } };
    for (const [side, span] of /** @type {const} */ ([
      ["x", columns],
      ["y", rows],
    ])) {
      if (span && span[0] === span[1]) this[`${side}Axis`].tick0 = span[0]; // it keeps its label
      shape[`${side}ref`] = span ? this[side] : `${this[side]} domain`;
      [shape[`${side}0`], shape[`${side}1`]] = span ? [span[0] - 0.5, span[1] + 0.5] : [0, 1];
    }
    this.board.layout.shapes.push(shape);
    return this;
  }

  /** @param {string} name @param {Rows} z @param {Options} trace */
  #heatmap(name, z, trace) {
    this.axes(
      { ...cells(-0.5, z[0].length - 0.5), ...this.xAxis },
      { ...cells(z.length - 0.5, -0.5), ...this.yAxis },
    );
    const hovertemplate = "%{y}, %{x}: <b>%{z:.3f}</b><extra></extra>";
    return this.add("heatmap", {
      name,
      z,
      showscale: false,
      hoverongaps: false,
      ygap: gap(z),
      hovertemplate,
      ...trace,
    });
  }
}

/** A few huge values would leave all the others white. @param {Rows} rows */
export function colourLimit(rows) {
  const sizes = Float32Array.from(rows.flatMap((row) => Array.from(row, Math.abs))).sort();
  return sizes[Math.round(0.98 * (sizes.length - 1))] || 1;
}

/** What a click on each row asks for. @param {Changes[]} opens */
export const clicks = (opens) => ({ meta: { opens } });

/** @param {string} text */
export function colourBar(text, x = 1) {
  const look = { thickness: 14, outlinewidth: 0, xpad: 6, ypad: 0, ticklabeloverflow: "allow" };
  return { showscale: true, colorbar: { title: { text, side: "right" }, x, ...look } };
}

/** Equal parts of an extent, with gaps between them. @param {number} count @param {number[]} whole @param {number} between */
export function spread(count, [start, end], between) {
  const step = (end - start + between) / count;
  return Array.from({ length: count }, (_, n) => [
    start + step * n,
    Math.min(start + step * (n + 1) - between, end),
  ]);
}

/** Numbers for the renderer to write in the cells, if there are few enough. @param {Rows} rows */
export function withValues(rows) {
  if (rows.length > FEW_ROWS || rows[0].length > MOST_VALUES) return {};
  return { text: rows.map((row) => Array.from(row, (value) => number(value))), xgap: 2 };
}

/** Numbered positions with text. The renderer leaves out any that have no room, but never `keep`.
 * @param {Pick<Label, "text" | "note">[]} names */
export function tokenAxis(names, keep = 0) {
  const bold = names.map(({ text }) => `<b>${escapeMarkup(shorten(text, 22))}</b>`);
  const ticktext = names.map(
    ({ note }, at) => (note ? `<i>${escapeMarkup(shorten(note, 14))}</i> ` : "") + bold[at],
  );
  return { tickvals: [...names.keys()], ticktext, tick0: keep, labelalias: { ...bold } };
}

/** @param {string} text */
export const titled = (text) => ({ title: { text } });

/** Of only a few cells, Plotly would also number the edges between them. @param {number} start @param {number} end */
const cells = (start, end) => ({
  range: [start, end],
  showgrid: false,
  ...(Math.abs(end - start) <= 6 && { dtick: 1 }),
});

/** @param {Rows} rows */
const gap = (rows) => (rows.length <= FEW_ROWS ? 2 : 0);
