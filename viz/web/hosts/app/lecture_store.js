/** The visitor's lecture and its earlier versions, in the browser's storage, which tabs share. */

/** @typedef {{text: string, ids?: number[]}} Own */

export const LECTURE = "headscope.lecture"; // as a file would hold it
export const EARLIER = "headscope.earlier"; // written last
const [IDS, IN_A_FILE] = ["headscope.ids", "headscope.saved"];
const MOST_UNDONE = 20;

/** @param {() => Storage} storage Throws where it is forbidden. @param {() => void} onFull */
export function createLectureStore(storage, onFull) {
  /** @type {Map<string, string>} */ const unstored = new Map();
  let lastTyped = { box: "", text: "" };

  /** @param {string} key */
  function read(key) {
    try {
      return unstored.get(key) ?? storage().getItem(key) ?? "";
    } catch {
      return "";
    }
  }

  /** What does not fit is kept for as long as the page is open. @param {string} key @param {string} text */
  function write(key, text) {
    try {
      storage().setItem(key, text);
      unstored.delete(key);
    } catch {
      unstored.set(key, text);
    }
    return !unstored.has(key);
  }

  /** @returns {Own[]} */
  const earlier = () => JSON.parse(read(EARLIER) || "[]");
  const current = () => ({ text: read(LECTURE), ids: JSON.parse(read(IDS) || "[]") });

  /** The lecture has first claim on the room. @param {Own} own @param {Own[]} versions */
  function store(own, versions) {
    write(EARLIER, "");
    write(IDS, JSON.stringify(own.ids ?? []));
    if (!write(LECTURE, own.text)) onFull();
    let count = MOST_UNDONE;
    while (!write(EARLIER, JSON.stringify(versions.slice(-count))) && count > 1) count >>= 1;
  }

  return {
    read,
    write,
    state() {
      const own = current();
      return { own, can_undo: read(EARLIER).length > 2, saved: read(IN_A_FILE) === own.text };
    },
    /** Typing on in one `box` is one change. @param {Own} own */
    keep(own, box = "") {
      const typesOn = box && box === lastTyped.box && current().text === lastTyped.text;
      store(own, typesOn ? earlier() : [...earlier(), current()]);
      lastTyped = { box, text: own.text };
    },
    undo() {
      const versions = earlier();
      store(versions.pop() ?? current(), versions);
      lastTyped.box = "";
    },
    markSaved: () => write(IN_A_FILE, current().text),
  };
}
