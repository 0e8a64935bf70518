// Shows what the model makes of a sentence as it is typed. See ../README.md.
import { load } from "./home.js";

const HUES = [215, 30, 150, 300, 0, 180]; // a slot's name picks one
const hues = new Map();
const $ = (selector, parent = document) => parent.querySelector(selector);
const sentence = $("#sentence");

/** A new element. Strings among `children` stay text, whatever they hold. */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function colored(made, slot) {
  if (!hues.has(slot.name)) hues.set(slot.name, HUES[hues.size % HUES.length]);
  made.style.setProperty("--hue", hues.get(slot.name));
  return made;
}

function percent(confidence) {
  return confidence < 0.005 ? "<1%" : confidence > 0.995 ? ">99%" : `${Math.round(100 * confidence)}%`;
}

/** `text` from `start` to `end`, with each of `parts` replaced by the element that `mark` makes of it. */
function withMarks(text, start, end, parts, mark) {
  const pieces = [];
  for (const part of parts) {
    pieces.push(text.slice(start, part.start), mark(part));
    start = part.end;
  }
  return [...pieces, text.slice(start, end)];
}

/** Draws the marks, which lie behind the text box. The copy of the text also gives the box its height. */
function showMarks(text, commands) {
  const markSlot = (slot) => colored(element("mark", "", text.slice(slot.start, slot.end)), slot);
  const markCommand = ({ start, end, slots }) => element("span", "", ...withMarks(text, start, end, slots, markSlot));
  $("#marked").replaceChildren(...withMarks(text, 0, text.length, commands, markCommand), " ");
}

function rankingRow({ intent, confidence }) {
  const bar = element("span", "bar");
  bar.style.setProperty("--share", confidence);
  return element("li", "", element("span", "name", intent), bar, element("span", "share", percent(confidence)));
}

function slotRow(slot) {
  const said = String(slot.value) === slot.text ? [] : [" ", element("small", "", `from “${slot.text}”`)];
  return colored(element("div", "", element("dt", "", slot.name), element("dd", "", `${slot.value}`, ...said)), slot);
}

function card(title, heading, ranking) {
  const made = $("#card").content.firstElementChild.cloneNode(true);
  $(".intent", made).textContent = title;
  $("h3", made).textContent = ranking.length ? heading : "";
  $(".ranking", made).append(...ranking.map(rankingRow));
  return made;
}

function commandCard(model, text, command) {
  const words = text.slice(command.start, command.end);
  const others = model.rank(words, { top: 3 }).filter(({ intent }) => intent !== command.intent);
  const made = card(command.intent, "Runners-up", others.slice(0, 2));
  $(".confidence", made).textContent = `${percent(command.confidence)} confident`;
  $(".words", made).textContent = words;
  $(".slots", made).append(...command.slots.map(slotRow));
  return made;
}

function refusalCard(model, text) {
  const made = card(text.trim() ? "No command" : "Nothing said yet", "Closest, but not sure enough", model.rank(text));
  made.classList.add("refused");
  return made;
}

/** Microseconds for one `parse`. Browsers coarsen their clocks, so this is the mean over two milliseconds. */
function timeParse(model, text) {
  const start = performance.now();
  let runs = 0;
  for (; performance.now() - start < 2; runs++) model.parse(text);
  return (1000 * (performance.now() - start)) / runs;
}

/** Shows the best of several timings, spread out so that typing stays smooth while the browser optimizes the code. */
async function showTime(model, text) {
  if (!text.trim()) return $("#time").replaceChildren();
  let best = Infinity;
  for (let round = 0; round < 10 && sentence.value === text; round++) {
    best = Math.min(best, timeParse(model, text));
    $("#time").replaceChildren("Answered in ", element("strong", "", `${Number(best.toPrecision(2))} µs`));
    await new Promise((resume) => setTimeout(resume, 20));
  }
}

function show(model) {
  const text = sentence.value;
  const commands = model.parse(text);
  showMarks(text, commands);
  const cards = commands.map((command) => commandCard(model, text, command));
  $("#commands").replaceChildren(...(cards.length ? cards : [refusalCard(model, text)]));
  showTime(model, text);
}

async function start() {
  const response = await fetch("home.wasm");
  if (!response.ok) throw new Error(`home.wasm: ${response.status}`);
  const bytes = await response.arrayBuffer();
  const model = await load(bytes);
  const kilobytes = Math.round(bytes.byteLength / 1000);
  const size = kilobytes < 1000 ? `${kilobytes} KB` : `${(kilobytes / 1000).toFixed(1)} MB`;
  $("#about").textContent = `${model.intents.length} intents in ${size}, running in this page. Nothing you type leaves it.`;

  function say(text) {
    sentence.value = text;
    show(model);
    sentence.scrollIntoView({ block: "nearest" });
  }
  for (const button of document.querySelectorAll("#examples button")) {
    button.addEventListener("click", () => say(button.textContent));
  }
  sentence.addEventListener("input", () => show(model));
  sentence.disabled = false;
  say($("#first").textContent);
}

start().catch((error) => ($("#about").textContent = `The model did not load (${error.message}).`));
