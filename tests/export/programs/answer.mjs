// Answers sentences that come as a JSON list of strings and lists of bytes, as `answers.py` reads them.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const model = await (await import(pathToFileURL(process.argv[2]))).load();
const scored = ({ intent, confidence }) => `${model.intents.indexOf(intent)} ${Math.trunc(confidence * 1e6)} `;

console.log(model.intents.map((intent) => intent + "\t").join(""));
for (const given of JSON.parse(readFileSync(0, "utf8"))) {
  const text = typeof given === "string" ? given : Uint8Array.from(given);
  console.log(scored(model.predict(text)));
}
