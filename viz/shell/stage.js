/**
 * The stage as a Streamlit component. Its data is a version, a revision, then packed panels.
 * Given a version alone, it only loads the scripts.
 */

// A revision begins with the serial number of the last ask that it answers.
const [VERSION_END, REVISION_END, SERIAL_END] = [12, 44, 13];

/**
 * @typedef {typeof import("../stage/stage.js")} Module
 * @typedef {object} Mounted
 * @property {ReturnType<Module["mount"]>} stage
 * @property {HTMLElement} element
 * @property {string} revision
 * @property {object} moved All since that revision, as Streamlit may skip a report.
 * @property {[number, object][]} asks Those not yet answered, each with its serial number.
 * @property {(name: string, value: object) => void} report
 */

// On the window, since Streamlit may load this file again.
const shared =
  /** @type {{headscope: {module?: Promise<Module>, mounted?: Mounted, serial?: number}}} */ (
    /** @type {unknown} */ (window)
  );
shared.headscope ??= {};

/** @param {string} tag @param {object} properties */
function fetchInto(tag, properties) {
  return new Promise((onload, onerror) => {
    document.head.append(
      Object.assign(document.createElement(tag), properties, { onload, onerror }),
    );
  });
}

/** @param {string} version @returns {Promise<Module>} */
async function load(version) {
  const folder = `${location.pathname.replace(/\/$/, "")}/assets/${version}`;
  const [module] = await Promise.all([
    import(new URL(`${folder}/stage/stage.js`, location.origin).href),
    fetchInto("script", { src: `${folder}/plotly.min.js` }),
    fetchInto("link", { rel: "stylesheet", href: `${folder}/styles.css` }),
  ]);
  return module;
}

/** @param {{data: Uint8Array, parentElement: HTMLElement, setStateValue: Mounted["report"]}} component */
export default function show({ data, parentElement: element, setStateValue: report }) {
  const state = shared.headscope;
  const preamble = new TextDecoder().decode(data.subarray(0, REVISION_END));
  const revision = preamble.slice(VERSION_END);

  state.module ??= load(preamble.slice(0, VERSION_END));
  if (!revision) return undefined;
  void state.module.then(({ mount }) => {
    if (!element.isConnected) return;
    if (state.mounted?.element !== element) {
      state.mounted?.stage.destroy();
      const stage = mount(element, {
        onMove: (moved) => send(moved),
        onAsk: (asked) => send({}, asked),
      });
      state.mounted = { stage, element, revision: "", report, moved: {}, asks: [] };
    }
    const { mounted } = state;
    mounted.report = report;
    if (mounted.revision === revision) return;
    const asks = mounted.asks.filter(([serial]) => serial > Number(revision.slice(0, SERIAL_END)));
    Object.assign(mounted, { revision, moved: {}, asks });
    mounted.stage.draw(data.subarray(REVISION_END));
  });

  /** @param {object} moved @param {object} [asked] */
  function send(moved, asked) {
    const { mounted } = state;
    if (!mounted) return;
    mounted.moved = { ...mounted.moved, ...moved };
    state.serial = Math.max(Date.now(), (state.serial ?? 0) + 1);
    if (asked) mounted.asks = [...mounted.asks, [state.serial, asked]];
    mounted.report("report", {
      revision: mounted.revision,
      moved: mounted.moved,
      asks: mounted.asks,
    });
  }

  return () => {
    if (state.mounted?.element !== element) return;
    state.mounted.stage.destroy();
    state.mounted = undefined;
  };
}
