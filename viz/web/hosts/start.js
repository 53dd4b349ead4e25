/** Starts a self-contained page: unzips the styles and the script that document.py stored. */

import { unzipped } from "#web/base/stored.js";

const { script, sheet } = JSON.parse(new TextDecoder().decode(await unzipped("code")));
document.head.append(
  Object.assign(document.createElement("style"), { textContent: sheet }),
  Object.assign(document.createElement("script"), { textContent: script }),
);
