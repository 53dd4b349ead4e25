/** Who looks at whom: one head as bands between two sentences, or as arcs over one. */

/** @import {Mark} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Curve, Layout, Link} from "./band_layout.js" */
/** @import {Grid, Label} from "./data.js" */
/** @import {State} from "./state.js" */
import { largestAt } from "#web/base/packed.js";
import { format } from "#web/base/text.js";
import { box, label, line, paragraph } from "#web/drawing/marks.js";
import { headed } from "#web/drawing/parts.js";
import { withinOne } from "#web/explorer/arc_layout.js";
import { betweenTwo } from "#web/explorer/band_layout.js";
import { isModelsOwn, tokenMeaning } from "#web/explorer/terms.js";

const WEAKEST = 0.03; // a weaker link would be thinner than a hairline
const WRITTEN_FROM = 0.195; // numbers on weaker links than this would hide the lit row's curves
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
  const isFirstWord = grid.isMasked && !isModelsOwn(grid.keys[0]);
  const why = isFirstWord
    ? text.links_faint_first
    : format(text.links_faint, { token: resting.join(", ") });
  const hasFootnote = isRoomy && resting.length > 0;
  /** @param {number} top */
  const linesOfWhy = (top) =>
    paragraph("why", [room.width / 2, top + size * 0.9], why, room.width, room, small);
  const foot = room.height - (hasFootnote ? size * (linesOfWhy(0).length * 1.3 + 0.25) : 0);
  // The rule parts it from the name above, which would otherwise read as its heading.
  const ends = [0, room.width].map((x) => [x, foot]);
  const rule = line("rule", ends, { colour: room.colours.rule, width: 1 });
  const footnote = hasFootnote ? [rule, ...linesOfWhy(foot)] : [];
  const [top, bottom] = [heading.rest.y + size * 0.4, foot - size * 0.3];
  const place = { ...whole, y: top, height: bottom - top };

  const sides = isCross ? ["source", "target"] : ["back", grid.isMasked ? "masked" : "ahead"];
  /** @type {Record<string, string>} */
  const meanings = { source: helpText.tokens, masked: glossary.mask };
  const sideNames = {
    words: sides.map((side) => text[`links_${side}`]),
    looks: sides.map((side) => {
      const facts = { meaning: meanings[side] ?? "", isTerm: true };
      return { ...small, isBold: true, facts };
    }),
  };
  const layout = isCross
    ? betweenTwo(queries, grid.keys, sideNames, place, room)
    : withinOne(queries, grid.isMasked, sideNames, place, room);

  const [queryNames, keyNames] = [
    namesOf(queries, selection.kind === "encoder" ? "source" : "target"),
    namesOf(grid.keys, "source"),
  ];

  /** @param {Float64Array[]} matrix */
  function arrangedFor(matrix) {
    const links = linksOf(matrix);
    return { matrix, links, ...layout.arrange(links) };
  }
  /** @type {ReturnType<typeof arrangedFor> | undefined} Kept while only the lit row changes. */
  let head;

  /** @param {Float64Array[]} matrix @param {number} row The one that is lit. @returns {Mark[]} */
  function marks(matrix, row) {
    if (head?.matrix !== matrix) head = arrangedFor(matrix);
    const { curveOf } = head;
    const strongest = largestAt(matrix[row]);
    // In a long text the other rows keep only their strongest. The lit row's lie on top.
    const most = Math.max(1, Math.floor(MOST_LINKS / matrix.length));
    const litLinks = head.links.filter(({ query }) => query === row);
    const others = head.links.filter(({ query, rank }) => query !== row && rank < most);
    const links = [...others, ...litLinks];
    const curves = links.flatMap((link) => {
      const { query, key, rank } = link;
      const isLit = query === row;
      // Named by its rank, a word's strongest link swings over to its new key in another head.
      return curveOf(link).marks(`link ${queryNames[query]} ${rank}`, {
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
      ...weightsOn(litLinks, curveOf, size, room),
      ...tokens(queries, queryNames, "query", layout.queries),
      ...tokens(grid.keys, keyNames, "key", layout.keys),
      // A new wording fades in; were it to keep its key, it would slide about.
      ...[...heading.marks, ...head.sideNames].map((mark) => ({
        ...mark,
        key: `${mark.key} ${mark.text}`,
      })),
      ...(links.some(({ key }) => rests[key]) ? footnote : []),
    ];
  }

  return {
    marks,
    /** @param {number[]} point @returns {ReturnType<Layout["tokenAt"]>} */
    tokenAt: (point) => (point[1] < top || point[1] > bottom ? {} : layout.tokenAt(point)),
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

/** The links that are strong enough to see, with each row's strongest first.
 * @param {Float64Array[]} matrix @returns {Link[]} */
function linksOf(matrix) {
  return matrix.flatMap((row, query) => {
    /** @type {number[]} */ const keys = [];
    for (let key = 0; key < row.length; key++) if (row[key] >= WEAKEST) keys.push(key);
    keys.sort((a, b) => row[b] - row[a]);
    return keys.map((key, rank) => ({ query, key, rank, weight: row[key] }));
  });
}

/** One row's largest weights, each on its own curve, since a heatmap's cells may be too small for them.
 * @param {Link[]} links @param {(link: Link) => Curve} curveOf @param {number} size @param {Room} room */
function weightsOn(links, curveOf, size, room) {
  const [width, height] = [room.widthOf("0.00", size) + size * 0.5, size * 1.3];
  /** @type {number[][]} */ const taken = [];
  /** @param {number[]} point */
  const isFree = ([x, y]) =>
    taken.every((other) => Math.abs(other[0] - x) > width || Math.abs(other[1] - y) > height);
  /** @param {number[]} point */
  const keptInside = ([x, y]) => [
    Math.max(width / 2 + 1, Math.min(x, room.width - width / 2 - 1)),
    y,
  ];
  const large = links.filter(
    ({ rank, weight }) => rank === 0 || (weight >= WRITTEN_FROM && !room.isNarrow),
  );
  return large.flatMap((link) => {
    const spots = [0.5, 0.65, 0.35, 0.8, 0.2].map(curveOf(link).pointAt).map(keptInside);
    const spot = spots.find(isFree);
    if (!spot) return [];
    taken.push(spot);
    const around = { x: spot[0] - width / 2, y: spot[1] - height / 2, width, height };
    const { paper: fill, query: outline } = room.colours;
    return [
      box(`weight ${link.rank}`, around, { fill, outline, rounding: height / 2 }),
      label(`weight ${link.rank}`, spot, link.weight.toFixed(2), { size }),
    ];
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
