/** Keeps the visitor's lecture in localStorage, and hands it to each new session. */

const KEY = "headscope.lecture";

/** @typedef {{session?: string, edit?: string, onStorage?: (event: StorageEvent) => void}} Seen */
const shared = /** @type {{headscopeStorage: Seen}} */ (/** @type {unknown} */ (window));
shared.headscopeStorage ??= {};

/**
 * @param {{data: {session: string, edit: string, text: string},
 *   setStateValue: (name: string, value: object) => void}} component
 */
export default function keep({ data: { session, edit, text }, setStateValue }) {
  const seen = shared.headscopeStorage;
  /** @param {object} facts */
  const report = (facts) => setStateValue("stored", { session, at: performance.now(), ...facts });

  // Another tab has changed the lecture, and this one must not write an older one over it.
  if (seen.onStorage) removeEventListener("storage", seen.onStorage);
  seen.onStorage = ({ key, newValue }) => key === KEY && newValue && report({ text: newValue });
  addEventListener("storage", seen.onStorage);

  try {
    if (edit && edit !== seen.edit) {
      seen.edit = edit;
      localStorage.setItem(KEY, text);
    } else if (session !== seen.session) {
      const stored = localStorage.getItem(KEY);
      if (stored) report({ text: stored });
    }
  } catch {
    if (edit) report({ full: true });
  }
  seen.session = session;
}
