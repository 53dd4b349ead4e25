/** The script of an output that shows any picture but the explorer. */

import { createMap } from "#web/explorer/map.js";
import { showOutput } from "#web/hosts/notebook/output.js";
import { createPicture } from "#web/page/picture.js";

await showOutput({ createMap, createPicture });
