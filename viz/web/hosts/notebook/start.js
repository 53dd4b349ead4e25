/**
 * The one plain script of a notebook's picture. It opens the modules and the numbers that
 * notebook/page.py stored, since an import map has to be in place before any module runs.
 */

(async () => {
  /** @param {string} id */
  function unzipped(id) {
    const text = atob(document.getElementById(id)?.textContent ?? "");
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
  }
  const [code, numbers] = [unzipped("code").json(), unzipped("numbers").arrayBuffer()];
  const { entry, modules, sheet } = await code;
  const imports = Object.fromEntries(
    Object.entries(modules).map(([name, source]) => [
      name,
      `data:text/javascript;charset=utf-8,${encodeURIComponent(source)}`,
    ]),
  );
  const map = { type: "importmap", textContent: JSON.stringify({ imports }) };
  document.head.append(
    Object.assign(document.createElement("style"), { textContent: sheet }),
    Object.assign(document.createElement("script"), map),
  );
  (await import(entry)).start(new Uint8Array(await numbers));
})();
