// What is wrong with the words in the pictures on screen, judged from their pixels and boxes.
async () => {
  const faults = [];
  const stage = getComputedStyle(document.querySelector(".hs-stage"));
  const rgb = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map(Number);
  const linear = (part) => (part <= 10 ? part / 3294.6 : ((part / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const contrast = (a, b) => Math.max(light(a) / light(b), light(b) / light(a));
  const cornersOf = ({ x, y, width, height }) =>
    [[0, 0], [1, 0], [1, 1], [0, 1]].map(([i, j]) => new DOMPoint(x + i * width, y + j * height));
  const isIn = ({ x, y }, box) =>
    x > box.left - 1 && x < box.right + 1 && y > box.top - 1 && y < box.bottom + 1;

  // A text's box, however it is turned, less the empty room above and below its letters.
  function wordOf(node) {
    const size = parseFloat(getComputedStyle(node).fontSize);
    const { x, y, width, height } = node.getBBox?.() ?? node.getBoundingClientRect();
    const spare = node.querySelector(".line, [dy]") ? size / 5 : (height - size * 1.05) / 2;
    const box = { x, y: y + spare, width, height: height - 2 * spare };
    const corners = cornersOf(box).map((each) => each.matrixTransform(node.getScreenCTM?.()));
    const middle = { x: (corners[0].x + corners[2].x) / 2, y: (corners[0].y + corners[2].y) / 2 };
    return { node, size, corners, middle, text: node.textContent.trim() };
  }

  // Two boxes are apart if the line of some edge runs between them.
  const isBeyond = (one, other) =>
    one.some((from, at) => {
      const to = one[(at + 1) % 4];
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      return other.every(({ x, y }) => (x - from.x) * dy - (y - from.y) * dx > -Math.hypot(dx, dy) / 2);
    });
  const overlap = (one, other) => !isBeyond(one, other) && !isBeyond(other, one);

  async function colourUnder(image, { x, y }) {
    const box = image.getBoundingClientRect();
    image.pen ??= await (async () => {
      const copy = image.href ? Object.assign(new Image(), { src: image.href.baseVal }) : image;
      if (image.href) await new Promise((onload, onerror) => Object.assign(copy, { onload, onerror }));
      const pen = new OffscreenCanvas(box.width, box.height).getContext("2d", { willReadFrequently: true });
      pen.imageSmoothingEnabled = false;
      pen.drawImage(copy, 0, 0, box.width, box.height);
      return pen;
    })();
    return image.pen.getImageData(x - box.left, y - box.top, 1, 1).data;
  }

  for (const plot of document.querySelectorAll(".hs-plot, .hs-surface, .hs-lines")) {
    const frame = plot.getBoundingClientRect();
    const images = [...plot.querySelectorAll(".hm image, .hm canvas")];
    for (const image of images) image.pen = null;
    const areas = [...plot.querySelectorAll(".nsewdrag")].map((each) => each.getBoundingClientRect());
    const isPanned = (word) => word.node.closest(".textpoint") && !areas.some((box) => isIn(word.middle, box));
    const words = [...plot.parentElement.querySelectorAll("text:not(.hoverlayer *, .js-plot-link-container), .hs-row-name")]
      .filter((node) => node.textContent.trim() && node.checkVisibility({ visibilityProperty: true }))
      .map(wordOf)
      .filter((word) => !isPanned(word));

    for (const [at, { node, text, size, corners, middle }] of words.entries()) {
      if (!corners.every((corner) => isIn(corner, frame))) faults.push(`clipped: ${text}`);
      if (size < 9) faults.push(`too small: ${text}`);
      for (const other of words.slice(at + 1))
        if (overlap(corners, other.corners)) faults.push(`overlap: ${text} | ${other.text}`);
      const isInside = node.closest(".plot, .overplot, .legend");
      if (!isInside && areas.some((box) => overlap(corners, cornersOf(box))))
        faults.push(`on a picture: ${text}`);
      if (!plot.layout || node.matches(".hs-row-name")) continue;
      // An image may reach beyond its axes, where it is cut off.
      const image = isInside && images.find((each) => isIn(middle, each.getBoundingClientRect()));
      const pixel = image && (await colourUnder(image, middle));
      const [ground, least] = pixel?.[3] ? [pixel, 4.5] : [rgb(stage.backgroundColor), 3];
      if (contrast(rgb(getComputedStyle(node).fill), ground) < least) faults.push(`faint: ${text}`);
    }
    if (!plot.layout) continue;

    const axisOf = (name) => plot.layout[name.replace(/^./, "$&axis")];
    const ticksOf = (name) => words.filter(({ node }) => node.closest(`.${name}tick`));
    for (const { type, xaxis = "x", yaxis = "y" } of plot.data)
      for (const name of type === "heatmap" ? [xaxis, yaxis] : [])
        for (const { text } of axisOf(name).ticktext ? [] : ticksOf(name))
          if (text.includes(".")) faults.push(`between positions: ${text}`);

    // Level labels side by side need more than a space between them, or they read as one.
    for (const name of Object.keys(plot.layout).filter((each) => /^[xy]axis/.test(each))) {
      const { ticktext, tickvals, tickangle } = plot.layout[name];
      const ticks = ticktext ? ticksOf(name.replace("axis", "")) : [];
      for (const [at, { text, size, corners }] of ticks.slice(1).entries()) {
        const before = ticks[at];
        if (name[0] === "x" && !tickangle && corners[0].x - before.corners[1].x < size * 0.35)
          faults.push(`run together: ${before.text} | ${text}`);
      }
      const every = ticks.length > 1 ? tickvals[1] - tickvals[0] : 1;
      const along = ticks.map(({ node }) => node.transform?.baseVal[0].matrix[name[0] === "x" ? "e" : "f"]);
      const pitch = Math.min(...along.slice(1).map((each, at) => Math.abs(each - along[at])));
      if (every > 1 && (pitch * (every - 1)) / every > ticks[0].size * 1.45)
        faults.push(`thinned with room to spare: ${name}`);
    }

    const outlined = (plot.layout.shapes ?? [])
      .map((shape, at) => [shape, plot.querySelector(`.shapelayer [data-index="${at}"]`)])
      .flatMap(([shape, node]) =>
        ["x", "y"]
          .filter((side) => /^[xy]\d*$/.test(shape[`${side}ref`]) && shape[`${side}1`] - shape[`${side}0`] === 1)
          .map((side) => [side, node]),
      );
    const outline = plot.parentElement.querySelector(".hs-row-outline:not([hidden])");
    for (const [side, node] of outline ? [["y", outline]] : outlined) {
      const { left, right, top, bottom } = node.getBoundingClientRect();
      const names = words.filter((word) => word.node.closest(`[class^=${side}][class*=tick], .hs-row-name`));
      const isNamed = names.some(({ middle, size, node: name }) =>
        side === "y"
          ? Math.abs(middle.y - (top + bottom) / 2) < size / 3
          : Math.abs(name.transform.baseVal[0].matrix.e + frame.left - (left + right) / 2) < 2,
      );
      if (!isNamed) faults.push(`a highlighted ${side === "y" ? "row" : "column"} has no name`);
    }
  }
  return faults;
}
