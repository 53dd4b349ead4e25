/** Large numbers in words. */

/** @import {Say} from "#web/base/text.js" */

/** Such as "5.9 million", or "590만". @param {number} count @param {Say} say */
export function counted(count, say) {
  /** @type {Intl.NumberFormatOptions} */
  const style = { notation: "compact", compactDisplay: "long", maximumSignificantDigits: 3 };
  return count.toLocaleString(say.language, count < 100_000 ? {} : style);
}

/** Such as "37 kB". @param {number} bytes */
export function memory(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes) / 3), 4);
  const amount = (bytes / 1000 ** power).toLocaleString("en", { maximumSignificantDigits: 3 });
  return `${amount} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}
