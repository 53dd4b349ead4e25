/**
 * The images of the visitor's lecture, as `data:` addresses in IndexedDB. The lecture holds only
 * their names, so neither a message nor a version for Undo carries them.
 */

const STORE = "images";

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const resultOf = (request) =>
  new Promise((done, fail) => {
    request.onsuccess = () => done(request.result);
    request.onerror = () => fail(request.error);
  });

/**
 * @param {() => string} current The lecture's text. @param {() => string} earlier Its versions'.
 * @param {() => void} onFull
 */
export function createImageStore(current, earlier, onFull) {
  /** @type {Map<string, string>} What this page has added, stored or not. */
  const added = new Map();
  /** @type {Promise<IDBDatabase> | undefined} */ let opened;

  /** @param {IDBTransactionMode} mode */
  async function store(mode) {
    opened ??= resultOf(
      Object.assign(indexedDB.open("headscope"), {
        onupgradeneeded: (/** @type {any} */ { target }) => target.result.createObjectStore(STORE),
      }),
    );
    return (await opened).transaction(STORE, mode).objectStore(STORE);
  }

  /** @param {string} name @returns {Promise<string | undefined>} */
  async function get(name) {
    const stored = async () => resultOf((await store("readonly")).get(name));
    return added.get(name) ?? stored().catch(() => undefined);
  }

  /** Also drops those that no version has any more. @param {Record<string, string>} images */
  async function keep(images) {
    for (const [name, address] of Object.entries(images)) added.set(name, address);
    try {
      const kept = await store("readwrite");
      for (const name of await resultOf(kept.getAllKeys())) {
        const isUsed = [current(), earlier()].some((text) => text.includes(`${name}`));
        if (!isUsed && !added.has(`${name}`)) kept.delete(name);
      }
      for (const [name, address] of Object.entries(images)) kept.put(address, name);
      kept.transaction.onabort = onFull;
    } catch {
      onFull();
    }
  }

  /** Those of the lecture as it is now. @returns {Promise<Record<string, string>>} */
  async function all() {
    const names = [...current().matchAll(/^image = "(.+)"$/gm)].map(([, name]) => name);
    const found = await Promise.all(names.map(async (name) => [name, await get(name)]));
    return Object.fromEntries(found.filter(([, address]) => address));
  }

  return { get, keep, all };
}
