/** Who looks at whom: one head as bands between two sentences, or as arcs over one. */

/** @import {Mark} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Layout} from "./band_layout.js" */
/** @import {Grid, Label} from "./data.js" */
/** @import {State} from "./explorer.js" */
import { largestAt } from "#web/base/packed.js";
import { format } from "#web/base/text.js";
import { label, paragraph } from "#web/drawing/marks.js";
import { headed } from "#web/drawing/parts.js";
import { betweenTwo, withinOne } from "#web/explorer/band_layout.js";
import { isModelsOwn, tokenMeaning } from "#web/explorer/terms.js";

const WEAKEST = 0.03; // a weaker link would be thinner than a hairline
const MOST_LINKS = 240; // more are a blur, and slow to paint
const ROOMY_FROM = 20; // font sizes high; a lower picture leaves out its explanations
const NARROWEST = 23; // font sizes across, for the line beneath the title
const OPACITY = { faint: 0.13, plain: 0.45, lit: 0.92 };

/** All that is the same for every head of one kind.
 * @param {Pick<State, "data" | "grid" | "selection">} state @param {Room} room */
export function bandPicture({ data, grid, selection }, room) {
  const { text, glossary, helpText } = data;
  const isCross = selection.kind === "cross";
  // A query is named by the token read, but for alignment by the one predicted.
  const queries = (isCross && grid.predicted) || grid.queries;
  const isRoomy = room.height > room.font * ROOMY_FROM;
  const isInHall = room.smallest >= room.font; // where the lecturer does the explaining
  const title = text[`links_${isCross ? "cross" : grid.isMasked ? "decoder" : "encoder"}`];
  const about = text[grid.measure === "weights" ? "links_weight" : "links_share"];
  const hasAbout = isRoomy && !isInHall && room.width > room.font * NARROWEST;
  const whole = { x: 0, y: 0, width: room.width, height: room.height };
  const heading = headed("heading", title, hasAbout ? about : "", whole, room);

  const size = Math.max(room.font * 0.9, room.smallest);
  const small = { size, colour: room.colours.faint };
  const rests = grid.keys.map((_, key) => restsOn(grid, key));
  const resting = [...new Set(grid.keys.filter((_, key) => rests[key]).map((each) => each.text))];
  const why = format(text.links_faint, { token: resting.join(", ") });
  const footnote = (/** @type {number} */ top) =>
    isRoomy && resting.length
      ? paragraph("why", [room.width / 2, top + size * 0.65], why, room.width, room, small)
      : [];
  const foot = room.height - footnote(0).length * size * 1.3;
  const top = heading.rest.y + size * 2;
  const place = { ...whole, y: top, height: foot - top - size * 1.6 };
  const layout = isCross
    ? betweenTwo(queries, grid.keys, place, room)
    : withinOne(queries, grid.isMasked, place, room);

  const sides = isCross ? ["source", "target"] : ["back", grid.isMasked ? "masked" : "ahead"];
  const meanings = [isCross && helpText.tokens, !isCross && grid.isMasked && glossary.mask];
  const words = sides.map((side) => text[`links_${side}`]);
  const [upper, lower] = [top - size * 0.8, foot - size * 0.75];
  const shareALine = room.widthOf(words.join("    "), size) < room.width;
  const forbidden = grid.isMasked ? layout.ahead : undefined;
  /** @returns {{at: number[], anchor: "start" | "middle" | "end"}} */
  function secondSide() {
    if (layout.isUpright) return { at: [room.width, shareALine ? upper : lower], anchor: "end" };
    if (isCross) return { at: [room.width / 2, lower], anchor: "middle" };
    if (!forbidden) return { at: [0, lower], anchor: "start" };
    return { at: [room.width / 2, forbidden.y + forbidden.height / 2], anchor: "middle" };
  }
  const sideNames = [{ at: [0, upper], anchor: /** @type {const} */ ("start") }, secondSide()].map(
    ({ at, anchor }, side) => {
      const facts = { meaning: meanings[side] || "", isTerm: true };
      return label(sides[side], at, words[side], { ...small, isBold: true, anchor, facts });
    },
  );

  const [queryNames, keyNames] = [
    namesOf(queries, selection.kind === "encoder" ? "source" : "target"),
    namesOf(grid.keys, "source"),
  ];

  /** @param {Float64Array[]} matrix @param {number} row The one that is lit. @returns {Mark[]} */
  function marks(matrix, row) {
    const strongest = largestAt(matrix[row]);
    const links = linksOf(matrix, row);
    const curves = links.flatMap(({ query, key, rank, weight }) => {
      const isLit = query === row;
      // Named by its rank, a word's strongest link swings over to its new key in another head.
      return layout.link(`link ${queryNames[query]} ${rank}`, query, key, {
        width: weight * layout.widest,
        colour: isLit ? room.colours.query : room.colours.encoder,
        opacity: isLit
          ? OPACITY.lit * (rests[key] ? 0.55 : 1)
          : OPACITY[rests[key] ? "faint" : "plain"],
        facts: { link: `${query} ${key}` },
      });
    });

    /** @param {Label[]} labels @param {string[]} names @param {"query" | "key"} role @param {Layout["keys"]} draw */
    function tokens(labels, names, role, draw) {
      const drawn = draw((at) => {
        const isQuery = role === "query" && at === row;
        const isKey = (role === "key" || !isCross) && at === strongest;
        const lit = isQuery ? "query" : isKey ? "key" : null;
        const isMinor = labels[at].in_template || isModelsOwn(labels[at]);
        const meaning = tokenMeaning(labels[at], glossary);
        return {
          colour: room.colours[lit ?? (isMinor ? "faint" : "ink")],
          isBold: lit !== null,
          title: undefined,
          facts: { [role]: at, lit, meaning },
        };
      });
      // A word keeps its key in another sentence or kind, and so moves to its place there.
      return drawn.map((mark) => {
        const name = names[Number(mark.facts?.[role])];
        return { ...mark, key: mark.key.replace(/^\w+ \d+/, () => name) };
      });
    }
    return [
      ...curves,
      ...tokens(queries, queryNames, "query", layout.queries),
      ...tokens(grid.keys, keyNames, "key", layout.keys),
      // A new wording fades in; were it to keep its key, it would slide about.
      ...[...heading.marks, ...sideNames].map((mark) => ({
        ...mark,
        key: `${mark.key} ${mark.text}`,
      })),
      ...(links.some(({ key }) => rests[key]) ? footnote(foot) : []),
    ];
  }

  return {
    marks,
    /** @param {number[]} point @returns {ReturnType<Layout["tokenAt"]>} */
    tokenAt: (point) =>
      point[1] < top || point[1] > top + place.height ? {} : layout.tokenAt(point),
    /** For those who cannot see it: each token and its strongest link. @param {Float64Array[]} matrix */
    description(matrix) {
      const pairs = matrix.map((row, query) => {
        const key = largestAt(row);
        return `${queries[query].text} → ${grid.keys[key].text} (${row[key].toFixed(2)})`;
      });
      return `${title}: ${pairs.join("; ")}`;
    },
  };
}

/** The links that are strong enough to see, with the lit row's last, so that they lie on top.
 * In a long text the other rows keep only their strongest.
 * @param {Float64Array[]} matrix @param {number} lit */
function linksOf(matrix, lit) {
  const most = Math.max(1, Math.floor(MOST_LINKS / matrix.length));
  const rows = [...matrix.keys()].filter((query) => query !== lit);
  return [...rows, lit].flatMap((query) => {
    const row = matrix[query];
    /** @type {number[]} */ const keys = [];
    for (let key = 0; key < row.length; key++) if (row[key] >= WEAKEST) keys.push(key);
    return keys
      .sort((a, b) => row[b] - row[a])
      .slice(0, query === lit ? undefined : most)
      .map((key, rank) => ({ query, key, rank, weight: row[key] }));
  });
}

/** Whether weight on that key only rests there. @param {Grid} grid @param {number} key */
function restsOn({ keys, isMasked, firstPart }, key) {
  if (isMasked) return key === 0;
  const isAtAnEnd = [0, firstPart - 1, keys.length - 1].includes(key);
  return isAtAnEnd && isModelsOwn(keys[key]);
}

/** Such as "source the 2", for the second "the". @param {Label[]} labels @param {string} side */
function namesOf(labels, side) {
  /** @type {Map<string, number>} */ const counts = new Map();
  return labels.map(({ text }) => {
    counts.set(text, (counts.get(text) ?? 0) + 1);
    return `${side} ${text} ${counts.get(text)}`;
  });
}
