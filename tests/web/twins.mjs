// For test_standalone.py: reads packed calls, and prints their answers as JSON.
import { buffer } from "node:stream/consumers";
import { after } from "../../viz/web/base/view.js";
import { linkTo, readLink } from "../../viz/web/hosts/export/links.js";
import { unpack } from "../../viz/web/packing.js";

const { name, calls } = unpack(await buffer(process.stdin));
const answers = calls.map((values) => ({ after, linkTo, readLink })[name](...values));
console.log(JSON.stringify(answers, (_, each) => (ArrayBuffer.isView(each) ? [...each] : each)));
