import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { createLectureStore, LECTURE } from "../../viz/web/hosts/app/lecture_store.js";
import { fakeStorage, forbidden } from "./storage.mjs";

const open = (storage = fakeStorage()) =>
  createLectureStore(storage, () => assert.fail("it is not full"));

/** The lecture, then each version that Undo reaches. */
function history(lectureStore) {
  const texts = [lectureStore.state().own.text];
  while (lectureStore.state().can_undo) {
    lectureStore.undo();
    texts.push(lectureStore.state().own.text);
  }
  return texts;
}

test("a lecture and its earlier versions outlast the page", () => {
  const storage = fakeStorage();
  for (const text of "abc") open(storage).keep({ text });
  assert.deepEqual(history(open(storage)), ["c", "b", "a", ""]);
});

test("Undo brings back the steps' ids, and does nothing at the beginning", () => {
  const lectureStore = open();
  lectureStore.keep({ text: "a", ids: [4, 2] });
  lectureStore.keep({ text: "b", ids: [2] });
  lectureStore.undo();
  assert.deepEqual(lectureStore.state().own, { text: "a", ids: [4, 2] });
  for (const _ of "123") lectureStore.undo();
  assert.deepEqual(history(lectureStore), [""]);
});

test("twenty changes can be undone", () => {
  const lectureStore = open();
  for (let count = 1; count <= 30; count++) lectureStore.keep({ text: `${count}` });
  assert.equal(history(lectureStore).at(-1), "10");
});

test("typing on in one box is one change, until Undo or another box", () => {
  const lectureStore = open();
  for (const [text, box] of ["aX", "bX", "cY", "dX", "eX", "fY"]) lectureStore.keep({ text }, box);
  lectureStore.undo();
  lectureStore.keep({ text: "g" }, "Y");
  assert.deepEqual(history(lectureStore), ["g", "e", "c", "b", ""]);
});

test("another tab's change is seen with its ids, and is not typed over", () => {
  const storage = fakeStorage();
  const [ours, theirs] = [open(storage), open(storage)];
  ours.keep({ text: "a", ids: [3] }, "X");
  theirs.keep({ text: "b", ids: [5] });
  assert.deepEqual(ours.state().own, { text: "b", ids: [5] });
  ours.keep({ text: "c" }, "X");
  assert.deepEqual(history(ours), ["c", "b", "a", ""]);
});

test("a lecture is saved while it is as in the file", () => {
  const lectureStore = open();
  const steps = [() => lectureStore.keep({ text: "a" }), lectureStore.markSaved];
  const saved = [...steps, () => lectureStore.keep({ text: "b" }), lectureStore.undo].map(
    (step) => {
      step();
      return lectureStore.state().saved;
    },
  );
  assert.deepEqual(saved, [false, true, false, true]);
});

test("earlier versions give way to the lecture", () => {
  const storage = fakeStorage(400 + "[]".length);
  const lectureStore = open(storage);
  for (const letter of "abcdef") lectureStore.keep({ text: letter.repeat(100) });
  assert.deepEqual(history(lectureStore).slice(0, 2), ["f".repeat(100), "e".repeat(100)]);
  for (const letter of "ghi")
    lectureStore.keep({ text: letter.repeat(letter === "i" ? 400 : 100) });
  assert.equal(storage().getItem(LECTURE), "i".repeat(400));
});

for (const [name, storage] of Object.entries({ full: fakeStorage(0), forbidden })) {
  test(`${name} storage is reported, and the page keeps the lecture`, () => {
    const onFull = mock.fn();
    const lectureStore = createLectureStore(storage, onFull);
    for (const text of "ab") lectureStore.keep({ text });
    assert.equal(onFull.mock.callCount(), 2);
    assert.deepEqual(history(lectureStore).slice(0, 2), ["b", "a"]);
  });
}

test("once there is room again, the lecture is stored and shared", () => {
  const storage = fakeStorage(0);
  const lectureStore = createLectureStore(storage, () => {});
  lectureStore.keep({ text: "a" });
  storage().room = Infinity;
  lectureStore.keep({ text: "b" });
  open(storage).keep({ text: "c" });
  assert.deepEqual(history(lectureStore), ["c", "b", "a", ""]);
});
