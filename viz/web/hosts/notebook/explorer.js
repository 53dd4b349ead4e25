/** The script of an output that shows the explorer. It leaves out the other pictures, to stay small. */

import { createExplorer } from "#web/explorer/explorer.js";
import { showOutput } from "#web/hosts/notebook/output.js";

await showOutput({ createExplorer });
