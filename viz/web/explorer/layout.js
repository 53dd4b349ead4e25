/** Which of layout.css's arrangements suits a text and a model. */

/** @import {Data, Grid} from "./data.js" */
import { sizeOf } from "#web/explorer/thumbnails.js";

const MOST_TOKENS = { short: 10, shortIfTall: 13, middling: 16 };
const TALL_FROM = 740; // pixels of the window's height
const FEW_LAYERS = 6;

/** It is the same for every kind of attention, so that only the pictures change.
 * @param {Data} data @param {Grid} grid @param {string} language
 * @param {{showsHeads: boolean, hasDetail: boolean, isPresented: boolean}} how */
export function layoutName(data, grid, language, { showsHeads, hasDetail, isPresented }) {
  const { names } = data.trace.wording[language];
  const tokens = Math.max(names.encoder.tokens.length, names.decoder.tokens.length);
  const hasManyHeads = showsHeads && (sizeOf(grid) || grid.layers > FEW_LAYERS);
  if (hasDetail && !isPresented) return hasManyHeads ? "detail-many" : "detail";
  if (hasManyHeads) return "long";
  if (isPresented) return tokens <= MOST_TOKENS.middling ? "middling" : "long";
  const most = innerHeight >= TALL_FROM ? MOST_TOKENS.shortIfTall : MOST_TOKENS.short;
  return tokens <= most ? "short" : "long";
}
