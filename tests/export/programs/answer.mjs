// Answers sentences that come as a JSON list of strings and lists of bytes, as `answers.py` reads them.
import assert from "node:assert";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const model = await (await import(pathToFileURL(process.argv[2]))).load();
const hex = (number) => Math.round(number).toString(16) + " ";
const bytes = (text) => [...Buffer.from(text)].map(hex).join("");
const scored = ({ intent, confidence }) => hex(model.intents.indexOf(intent)) + hex(confidence * 1e6);

assert.deepEqual(model.rank("yes", { top: -1 }), []);
assert.throws(() => model.rank("yes", { among: ["no such"] }), RangeError);
console.log(model.intents.map((intent) => intent + "\t").join(""));
for (const given of JSON.parse(readFileSync(0, "utf8"))) {
  const text = typeof given === "string" ? given : Uint8Array.from(given);
  let line = scored(model.predict(text));
  for (const among of [null, model.intents.filter((_, index) => index % 2)]) {
    line += "rank " + model.rank(text, { top: 2, among }).map(scored).join("");
  }
  for (const command of model.parse(text)) {
    line += "command " + scored(command) + hex(command.start) + hex(command.end);
    for (const { name, value, start, end } of command.slots) {
      line += "slot " + bytes(name) + hex(start) + hex(end);
      line += typeof value === "number" ? "number " + hex(value * 1000) : "text " + bytes(value);
    }
  }
  console.log(line);
}
