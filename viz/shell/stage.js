/** The explorer as a Streamlit component. Its data is a revision, then the packed run. */

const REVISION_LENGTH = 32;

/**
 * @typedef {typeof import("./explorer.js")} Module
 * @typedef {object} Mounted
 * @property {ReturnType<Module["mount"]>} explorer
 * @property {HTMLElement} element
 * @property {string} revision
 * @property {object} changes All since that revision, as Streamlit may skip a report.
 * @property {(name: string, value: object) => void} report
 */

// On the window, since Streamlit may load this file again each time that the page is opened.
const shared = /** @type {{headscope: {module?: Promise<Module>, mounted?: Mounted}}} */ (
  /** @type {unknown} */ (window)
);
shared.headscope ??= {};

/** @param {string} name */
const address = (name) => new URL(`explorer/${name}`, document.baseURI).href;

/** @param {string} tag @param {object} properties */
function fetchInto(tag, properties) {
  return new Promise((onload, onerror) => {
    document.head.append(
      Object.assign(document.createElement(tag), properties, { onload, onerror }),
    );
  });
}

/** @returns {Promise<Module>} */
async function load() {
  await Promise.all([
    fetchInto("script", { src: address("plotly.min.js") }),
    fetchInto("link", { rel: "stylesheet", href: address("explorer.css") }),
  ]);
  return import(address("explorer.js"));
}

/** @param {{data: Uint8Array, parentElement: HTMLElement, setStateValue: Mounted["report"]}} component */
export default function show({ data, parentElement: element, setStateValue: report }) {
  const state = shared.headscope;
  const revision = new TextDecoder().decode(data.subarray(0, REVISION_LENGTH));
  const packed = data.subarray(REVISION_LENGTH);

  state.module ??= load();
  void state.module.then(({ mount }) => {
    if (!element.isConnected) return;
    const { mounted } = state;
    if (mounted?.element === element) {
      mounted.report = report;
      if (mounted.revision === revision) return;
      Object.assign(mounted, { revision, changes: {} });
      mounted.explorer.update(packed);
      return;
    }
    mounted?.explorer.destroy();
    const explorer = mount(element, packed, (changes) => {
      current.changes = { ...current.changes, ...changes };
      current.report("report", { revision: current.revision, changes: current.changes });
    });
    const current = { explorer, element, revision, report, changes: {} };
    state.mounted = current;
  });

  return () => {
    state.mounted?.explorer.destroy();
    state.mounted = undefined;
  };
}
