/** Whether the explorer shows "More detail", which this browser remembers. */

const KEY = "headscope.detail";

export function createDetail() {
  let isOpen = false; // where the browser refuses storage, it lasts until the page is closed
  return {
    isOpen() {
      try {
        return localStorage.getItem(KEY) !== null;
      } catch {
        return isOpen;
      }
    },
    /** @param {boolean} wanted */
    remember(wanted) {
      isOpen = wanted;
      try {
        if (wanted) localStorage.setItem(KEY, "1");
        else localStorage.removeItem(KEY);
      } catch {}
    },
  };
}
