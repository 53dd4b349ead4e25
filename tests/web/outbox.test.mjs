import assert from "node:assert/strict";
import { test } from "node:test";
import { createLectureStore } from "../../viz/web/hosts/app/lecture_store.js";
import { createOutbox } from "../../viz/web/hosts/app/outbox.js";
import { fakeStorage, forbidden } from "./storage.mjs";

/** Keeps nothing, like the real one. `look` adds to the View, and `write` to the lecture. */
function server({ view = "", own, stale, asks }) {
  assert.ok(asks.length >= 1 && asks.length <= 200);
  const events = asks.map(([serial, { command, look, write }]) => {
    assert.equal(command, undefined);
    if (look) [view, stale] = [view + look, true];
    if (write) own = { text: own.text + write };
    return { serial, own: write && own };
  });
  return { serial: asks.at(-1)[0], state: { view }, events, screen: stale ? { view } : null };
}

function page(storage = fakeStorage()) {
  const seen = {
    posted: [],
    events: [],
    settled: [],
    lectureStore: createLectureStore(storage, () => {}),
  };
  const box = createOutbox(
    seen.lectureStore,
    (message) => seen.posted.push(structuredClone(message)),
    (event) => seen.events.push(event.serial),
    (reply, last) => seen.settled.push({ ...reply, last }),
  );
  const drain = () => {
    while (seen.posted.length) box.receive(server(seen.posted.shift()));
  };
  return { ...seen, box, drain };
}

function seeded(seed) {
  return (below) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * below);
  };
}

function simulate(seed, storage, mayUndo) {
  const [random, replies, versions] = [seeded(seed), [], [""]];
  const { box, drain, posted, events, settled, lectureStore } = page(storage);
  let [view, asked] = ["", 0];
  const ask = (changes) => {
    asked++;
    box.ask(changes);
  };
  const moves = [
    () => {
      view += `${asked},`;
      ask({ look: `${asked},` });
    },
    () => {
      versions.push(`${versions.at(-1)}${asked},`);
      ask({ write: `${asked},` });
    },
    () => {
      if (!mayUndo) return;
      if (versions.length > 1) versions.pop();
      ask({ command: "undo" });
    },
    () => ask({}),
    () => posted.splice(random(posted.length), 1), // a message is skipped
    () => box.send(), // the connection is back
    ...Array(3).fill(() => replies.push(...posted.splice(-1 - random(2), 1).map(server))),
    // A reply arrives, perhaps late and perhaps again.
    ...Array(4).fill(() => {
      const [reply, before] = [replies.at(-1 - random(3)), settled.length];
      if (reply) box.receive(reply);
      if (settled.length > before) assert.equal(reply.serial, asked, "an old screen was drawn");
    }),
  ];
  ask({});
  for (let step = 0; step < 80; step++) moves[random(moves.length)]();
  box.send();
  drain();

  const once = Array.from({ length: asked }, (_, at) => at + 1);
  assert.deepEqual(events, once, `seed ${seed}`);
  assert.equal(lectureStore.state().own.text, versions.at(-1), `seed ${seed}`);
  assert.equal(settled.at(-1).serial, asked, `seed ${seed}`);
  assert.equal(settled.findLast(({ screen }) => screen).screen.view, view, `seed ${seed}`);
}

for (const [name, storage, mayUndo] of [
  ["roomy", fakeStorage, true],
  ["full", () => fakeStorage(30), false], // it keeps fewer versions to go back to
  ["forbidden", () => forbidden, false],
]) {
  test(`every ask counts once and in order, with a bad connection and ${name} storage`, () => {
    for (let seed = 1; seed <= 200; seed++) simulate(seed * 7919, storage(), mayUndo);
  });
}

test("what two tabs write survives once and in order, however late their replies are", () => {
  for (let seed = 1; seed <= 200; seed++) {
    const [random, storage] = [seeded(seed * 7919), fakeStorage()];
    const tabs = ["a", "b"].map((name) => ({ ...page(storage), name, replies: [], written: [] }));
    const moves = [
      ({ box, name, written }) => {
        written.push(`${name}${written.length}`);
        box.ask({ write: `${written.at(-1)},` });
      },
      ({ box }) => box.ask({}), // it hears of the other tab's change
      ({ posted, replies }) => replies.push(...posted.splice(0, 1).map(server)),
      ({ box, replies }) => replies.length && box.receive(replies.shift()),
    ];
    for (let step = 0; step < 60; step++) moves[random(moves.length)](tabs[random(2)]);
    for (const { box, replies } of tabs) for (const reply of replies) box.receive(reply);
    for (const { drain } of tabs) drain();

    const stored = tabs[0].lectureStore.state().own.text.split(",");
    for (const { name, written } of tabs) {
      const own = stored.filter((each) => each.startsWith(name));
      assert.deepEqual(own, written, `seed ${seed}`);
    }
  }
});

test("the reply to the address is drawn, unless something was asked first", () => {
  const first = { serial: 0, state: { view: "a" }, events: [], screen: {} };
  const [idle, hasty] = [page(), page()];
  hasty.box.ask({ look: "b" });
  for (const { box } of [idle, hasty, idle]) box.receive(first);
  assert.deepEqual(idle.settled, [{ ...first, last: { command: "visit" } }]);
  assert.deepEqual(hasty.settled, []);
  idle.box.ask({ look: "b" });
  assert.deepEqual(server(idle.posted[0]).state, { view: "ab" });
});

test("the same message is sent again until it is answered", () => {
  const { box, posted, drain } = page();
  box.ask({ write: "a" });
  box.send();
  assert.deepEqual(posted, [posted[0], posted[0]]);
  drain();
  box.send();
  assert.deepEqual(posted, []);
});

test("a screen that is already drawn is not asked for again", () => {
  const { box, settled, drain } = page();
  for (const changes of [{ look: "a" }, { write: "b" }]) {
    box.ask(changes);
    drain();
  }
  assert.deepEqual(
    settled.map(({ screen }) => screen),
    [{ view: "a" }, null],
  );
});

test("more asks than fit in a message go in several", () => {
  const { box, settled, drain } = page();
  box.ask(...Array(450).fill({ look: "a" }));
  drain();
  assert.deepEqual(
    settled.map(({ state }) => state.view),
    ["a".repeat(450)],
  );
});

test("abandoned asks are handed over, and their late reply is ignored", () => {
  const { box, lectureStore, events, drain } = page();
  box.ask({ write: "a" }, { command: "undo" });
  assert.deepEqual(box.abandon(), [{ write: "a" }, { command: "undo" }]);
  drain();
  assert.deepEqual([events, lectureStore.state().own.text], [[], ""]);
});

test("an event's box and its file reach the lecture store", () => {
  const { box, lectureStore } = page();
  box.ask({}, {});
  const events = [1, 2].map((serial) => ({
    serial,
    own: { text: `${serial}` },
    box: "X",
    saved: true,
  }));
  box.receive({ serial: 2, state: {}, events, screen: null });
  assert.deepEqual(lectureStore.state(), {
    own: { text: "2", ids: [] },
    can_undo: true,
    saved: true,
  });
  lectureStore.undo();
  assert.equal(lectureStore.state().own.text, "");
});
