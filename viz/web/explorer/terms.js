/** What the explorer's labels mean, for panels/meanings.js to show. */

/** @import {Window, fitAxes} from "./axes.js" */
/** @import {Label} from "./data.js" */
/** @import {State} from "./state.js" */
import { html, place } from "#web/base/dom.js";
import { format } from "#web/base/text.js";

const MODELS_OWN = /^[[<].+[\]>]$/; // such as [end], [SEP] and </s>

/** A token that the model adds to the text. A blank was typed. @param {Label} label */
export const isModelsOwn = ({ text, is_word }) =>
  !is_word && MODELS_OWN.test(text) && !/mask/i.test(text);

/** Empty for an ordinary word. @param {Label} label @param {Record<string, string>} glossary */
export function tokenMeaning(label, glossary) {
  const { text: token, note, in_template } = label;
  const own = in_template ? "template_token" : isModelsOwn(label) && "own_token";
  const names = [own, /^-./.test(token) && "piece", note && (note[0] === "/" ? "sound" : "gloss")];
  return names.flatMap((name) => (name ? format(glossary[name], { token, note }) : [])).join(" ");
}

/** Plotly's labels take no focus and hold no description, so each gets an element over it.
 * @param {State} state @param {ReturnType<typeof fitAxes>} fit @param {Window} inView */
export function heatmapTerms({ data, grid, theme }, fit, { rows, columns }) {
  const { glossary, helpText } = data;
  const { margin, cellWidth, cellHeight, titleGap } = fit;
  const [width, height] = [(columns[1] - columns[0]) * cellWidth, (rows[1] - rows[0]) * cellHeight];
  const line = theme.size * 1.6;
  const [labelsLeft, labelsTop] = [margin.l - titleGap.left, margin.t - titleGap.top];

  /** @param {string} meaning @param {number[]} box Left, top, width and height. */
  function term(meaning, [left, top, width, height], name = "") {
    const element = html("span", { "aria-description": meaning });
    if (name) Object.assign(element, { tabIndex: 0, role: "term", ariaLabel: name });
    place(element, { left, top, width, height });
    return meaning ? [element] : [];
  }

  /** @param {number} query */
  function rowMeaning(query) {
    const [read, predicted] = [grid.queries[query], grid.predicted?.[query]];
    if (!predicted) return tokenMeaning(read, glossary);
    const row = format(glossary.row, { read: read.text, predicted: predicted.text });
    const tokens = [read, predicted].map((each) => tokenMeaning({ ...each, note: "" }, glossary));
    return [row, ...tokens].filter(Boolean).join(" ");
  }

  const aboutQuery = [glossary.query, grid.predicted && helpText.decoder].filter(Boolean).join(" ");
  const [queryTitle, bar] = fit.isNarrow
    ? [
        [0, margin.t - line, margin.l, line],
        [margin.l, margin.t + height, width * 0.7, line * 1.5],
      ]
    : [
        [labelsLeft - line, margin.t, line, height],
        [margin.l + width, margin.t, theme.size * 4.5, height],
      ];
  const isWeight = grid.measure === "weights";
  return [
    ...fit.rowTicks.tickvals.flatMap((query) => {
      const top = margin.t + (query - 0.5 - rows[0]) * cellHeight;
      return term(rowMeaning(query), [labelsLeft, top, titleGap.left, cellHeight]);
    }),
    ...fit.columnTicks.tickvals.flatMap((key) => {
      const left = margin.l + (key - 0.5 - columns[0]) * cellWidth;
      return term(tokenMeaning(grid.keys[key], glossary), [
        left,
        labelsTop,
        cellWidth,
        titleGap.top,
      ]);
    }),
    ...term(aboutQuery, queryTitle, data.text.focus_query),
    ...term(glossary.key, [margin.l, labelsTop - line, width, line], data.text.focus_key),
    ...term(
      isWeight ? glossary.weight : helpText.measures,
      bar,
      data.text[isWeight ? "weight" : "share"],
    ),
  ];
}
