// For test_standalone.py: reads packed calls, and prints their answers as JSON.
import { buffer } from "node:stream/consumers";
import { after } from "../../viz/web/base/view.js";
import { linkTo, readLink } from "../../viz/web/hosts/export/links.js";
import { unpack } from "../../viz/web/packing.js";
import { modelForTyped } from "../../viz/web/page/typing.js";

const { name, calls } = unpack(await buffer(process.stdin));
const twins = { after, linkTo, readLink, modelForTyped };
const answers = calls.map((values) => twins[name](...values));
console.log(JSON.stringify(answers, (_, each) => (ArrayBuffer.isView(each) ? [...each] : each)));
