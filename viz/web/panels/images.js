/** A lecturer's images: showing one, and adding one. */

/** @import {Context, Part} from "./renderer.js" */
import { fill, html } from "#web/base/dom.js";

/** How each kind begins that images.py can save in a lecture. */
const SIGNATURES = {
  "image/png": /^.PNG\r\n/,
  "image/jpeg": /^ÿØÿ/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "image/svg+xml": /^(ï»¿)?[ \t\r\n]*(<[?!][^<]*)*<svg[\s>]/,
};
const [MOST_BYTES_KEPT, MOST_PIXELS_KEPT, LONGEST_SIDE] = [1_000_000, 50_000_000, 1920];

/** @param {Context} context @returns {Part} */
export function createImage(context) {
  const element = html("div", { class: "hs-image" });
  return {
    element,
    async draw({ address, name, label }) {
      const src = address || (await context.imageStore?.get(name));
      if (src && src === element.querySelector("img")?.getAttribute("src")) return;
      const missing = html("p", { class: "hs-note" }, context.text.no_image);
      element.replaceChildren(src ? html("img", { src, alt: label }) : missing);
    },
  };
}

/** @param {Context} context @returns {Part} */
export function createImageUpload(context) {
  const input = html("input", { type: "file", accept: "image/*" });
  const element = html("button", { class: "hs-button" });
  element.onclick = () => input.click();
  return {
    element,
    draw({ label, also, most_bytes }) {
      element.textContent = label;
      input.onchange = async () => {
        const [file, { imageStore }] = [input.files?.[0], context];
        if (!file || !imageStore) return;
        const address = await fitted(file).catch(() => "");
        input.value = "";
        const bytes = bytesOf([address, ...Object.values(await imageStore.all())]);
        const refusal = address ? bytes > most_bytes && "images_too_large" : "not_an_image";
        const facts = { name: file.name, limit: most_bytes / 1e6 };
        if (refusal) return context.tell?.(fill(context.text[refusal], facts).join(""));
        const image = crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);
        await imageStore.keep({ [image]: address });
        context.onAsk({ ...also, image, title: file.name.replace(/\.\w+$/, "").slice(0, 100) });
      };
    },
  };
}

/** @param {string[]} addresses In base64. */
export const bytesOf = (addresses) =>
  addresses.reduce((sum, each) => sum + (each.length - each.indexOf(",") - 3) * 0.75, 0);

/** @param {Blob} file @returns {Promise<string>} */
export function addressOf(file) {
  return new Promise((done, fail) => {
    const reader = new FileReader();
    Object.assign(reader, { onload: () => done(`${reader.result}`), onerror: fail });
    reader.readAsDataURL(file);
  });
}

/** By its content, since a browser's `file.type` only repeats the name. @param {File} file */
async function savableType(file) {
  const start = new TextDecoder("latin1").decode(await file.slice(0, 10_000).arrayBuffer());
  const uncommented = start.replace(/<!--.*?-->/gs, "");
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(uncommented))?.[0];
}

/** As it is, if that is small and can be saved; otherwise as a JPEG. @param {File} file */
async function fitted(file) {
  const type = await savableType(file);
  const typed = new Blob([file], { type: type ?? file.type });
  const image = html("img", { src: URL.createObjectURL(typed) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const isSmall = file.size <= MOST_BYTES_KEPT && image.width * image.height <= MOST_PIXELS_KEPT;
  if (type && isSmall) return addressOf(typed);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((side) => Math.ceil(side * scale));
  const canvas = html("canvas", { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(pen, { fillStyle: "#fff", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, width, height);
  pen.drawImage(image, 0, 0, width, height);
  return canvas.toDataURL("image/jpeg", 0.9);
}
