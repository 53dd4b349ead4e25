/**
 * Every ask waits here until it is answered, so each is applied once and in order.
 * messages.py is the other end. Nothing here touches the page.
 */

/** @import {Changes, Panel} from "#web/panels/renderer.js" */
/** @import {Screen} from "#web/page/page.js" */
/** @import {Own} from "./lecture_store.js" */
/**
 * @typedef {ReturnType<typeof import("./lecture_store.js").createLectureStore>} LectureStore
 *
 * @typedef {object} Event What one ask caused, besides a new state.
 * @property {number} serial
 * @property {string} [note] Why it was not done as asked.
 * @property {Own} [own] The lecture after it.
 * @property {string} [box] The box that was typed in.
 * @property {boolean} [saved] The lecture is now as it is in a file.
 * @property {Record<string, string>} [images] That came with it, by name.
 * @property {string} [refused] Why a box's text was not saved.
 * @property {import("#web/page/compose.js").Body} [thumbnail]
 * @property {string} [added]
 * @property {Uint8Array<ArrayBuffer>} [file]
 * @property {string} [name]
 * @property {Panel[]} [menu] For the popover that is open.
 * @property {Panel[]} [dialog] For the model menu, which it opens; empty closes it.
 * @property {Changes} [layer] For the explorer.
 *
 * @typedef {object} Reply
 * @property {number} serial Of the last ask that it answers.
 * @property {object} state
 * @property {string} address
 * @property {Event[]} events
 * @property {(Screen & {language: string}) | null} screen None if the page has it already.
 */

const MOST_ASKS = 200;

/**
 * @param {LectureStore} lectureStore @param {(message: object) => void} post
 * @param {(event: Event, asked?: Changes) => void} onEvent
 * @param {(reply: Reply, last: Changes) => void} onSettled Called when nothing more is awaited.
 * @param {object} state
 */
export function createOutbox(lectureStore, post, onEvent, onSettled, state = {}) {
  /** @type {[number, Changes][]} */ let asks = [];
  /** @type {string | undefined} */ let address;
  // The server's first reply, to the address alone, has the serial number 0.
  let [serial, answered, posted, stale] = [0, -1, 0, true];

  const storedLecture = () => JSON.stringify(lectureStore.state().own);
  let knownLecture = storedLecture();

  /** If another tab has changed the lecture, a reply that is on its way would undo that change.
   * So the waiting asks get new numbers, which such a reply does not answer. */
  function followOtherTabs() {
    const stored = storedLecture();
    const mustAskAgain = stored !== knownLecture && asks.length > 0;
    knownLecture = stored;
    if (mustAskAgain) {
      answered = serial;
      asks = asks.map(([, changes]) => [++serial, changes]);
    }
    return mustAskAgain;
  }

  function send() {
    followOtherTabs();
    // The lecture store undoes, and it can only do so once it has every earlier change.
    if (asks[0]?.[1].command === "undo") {
      lectureStore.undo();
      knownLecture = storedLecture();
      asks[0][1] = {};
    }
    const undoAt = asks.findIndex(([, changes]) => changes.command === "undo");
    // Two that carry files could pass the size of a message, and close the connection.
    const afterFile = asks.findIndex(([, { images, data }]) => images || data) + 1 || Infinity;
    const batch = asks.slice(0, Math.min(MOST_ASKS, afterFile, undoAt < 0 ? Infinity : undoAt));
    if (!batch.length) return;
    posted = batch[batch.length - 1][0];
    post({ ...state, ...lectureStore.state(), stale, asks: batch });
  }

  return {
    /** Also safe to call after a lost connection: the same message gets the same reply. */
    send,
    /** That of the state from which the unanswered asks go on. */
    address: () => address,
    /** @param {Changes[]} wanted */
    ask(...wanted) {
      answered = Math.max(answered, 0);
      followOtherTabs();
      for (const changes of wanted) asks.push([++serial, changes]);
      send();
    },
    /** Gives up the unanswered asks, for the next page to ask again. */
    abandon() {
      answered = serial;
      return asks.splice(0).map(([, changes]) => changes);
    },
    /** @param {Reply} reply */
    receive(reply) {
      if (reply.serial <= answered) return;
      if (followOtherTabs()) return send();
      const events = reply.events.filter((event) => event.serial > answered);
      const asked = new Map(asks);
      const last = asked.get(reply.serial) ?? { command: "visit" };
      [answered, state, address] = [reply.serial, reply.state, reply.address];
      asks = asks.filter(([number]) => number > answered);
      for (const event of events) {
        if (event.own) {
          lectureStore.keep(event.own, event.box);
          knownLecture = storedLecture();
        }
        if (event.saved) lectureStore.markSaved();
        onEvent(event, asked.get(event.serial));
      }
      // A screen that lacks a later ask would take back what was typed or clicked since.
      stale = asks.length > 0 && (stale || reply.screen !== null);
      if (!asks.length) onSettled(reply, last);
      else if (posted <= answered) send();
    },
  };
}
