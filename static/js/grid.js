// Saves each box of a round's grid as it is typed. Without this, the grid's Save button does the same for them all.
import { Unsent } from "./unsent.js";

const PAUSE_MS = 700;
const RETRY_MS = 2000;
const FIRST_TIMEOUT_MS = 6000;
const MOST_AT_ONCE = 40;
const REFUSALS = {
  403: "your account can't change anything",
  404: "this round is no longer there",
  409: "this round's results have since come from another sheet",
};

const form = document.querySelector("form[data-saves]");
const device = form && new Unsent(form.dataset.round);
const unsaved = new Set();
const held = new Map(); // The boxes that wait for a person, because they are wrong or clash, and why.
const requests = []; // A request is sent again, unchanged, until it is answered. The server does it only once.
let timer;
let timeout = FIRST_TIMEOUT_MS;
let sending = false;
let trouble = "";
let outOfTouch = false;
let pressed = null;

class Refusal extends Error {}

const boxes = () => [...form.querySelectorAll("[data-was]")];
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

function keep(box) {
  const { page, title } = form.dataset;
  device.put(box.name, { value: box.value, was: box.dataset.was, outOf: box.dataset.outOf, label: box.ariaLabel, page, title });
}

function fill(box, text) {
  if (box.options && ![...box.options].some((option) => option.value === text)) box.add(new Option(text, text));
  box.value = text;
  showLoss(box);
}

function showLoss(box) {
  if (box.options) box.closest("tr").classList.toggle("lost", box.value !== "");
}

function know(box, { text, version }) {
  box.dataset.was = version;
  // Whoever empties 5/10 and then types 4 means 4/10.
  if (text.includes("/")) box.dataset.outOf = text.split("/")[1];
}

function tell() {
  const count = `${unsaved.size} ${unsaved.size === 1 ? "value is" : "values are"}`;
  const safe = device.isKept ? "kept on this device" : "only in this page, so keep it open";
  let words = unsaved.size || requests.length ? "Saving…" : "All saved.";
  if (trouble) words = unsaved.size ? `Not saved yet: ${trouble}. ${count} ${safe}.` : `Not saved yet: ${trouble}.`;
  else if (held.size) words = `Not saved: ${[...held].map(([box, why]) => `${box.ariaLabel}. ${why}`).at(-1)}`;
  if (pressed && (trouble || held.size)) words += ` “${pressed.textContent}” waits for that.`;
  const status = form.querySelector("[data-saved]");
  status.textContent = words;
  status.classList.toggle("failed", Boolean(trouble || held.size));
}

function hold(box, why) {
  if (why) held.set(box, why);
  else held.delete(box);
  box.setAttribute("aria-invalid", String(Boolean(why)));
  box.parentElement.querySelector(".choice")?.remove();
}

function settle(box, value) {
  device.remove(box.name, value);
  unsaved.delete(box);
  hold(box, "");
  box.classList.toggle("saved", box.value !== "");
}

// The box's version stays as it was until they choose, so typing on can't replace the other person's value.
function offerChoice(box, theirs) {
  hold(box, `Someone else has made this ${theirs.version || "empty"}. Choose which to keep.`);
  const choice = Object.assign(document.createElement("div"), { className: "choice" });
  const button = (words, keepTheirs) => {
    const made = Object.assign(document.createElement("button"), { type: "button", className: "button small", textContent: words });
    made.onclick = () => {
      const mine = box.value;
      know(box, theirs);
      if (keepTheirs) {
        fill(box, theirs.text);
        settle(box, mine);
      } else {
        hold(box, "");
        keep(box);
      }
      box.focus();
      save();
    };
    return made;
  };
  choice.append(button(`Keep theirs: ${theirs.version || "empty"}`, true), button(`Use mine: ${box.value || "empty"}`, false));
  box.after(choice);
}

function nextRequest() {
  const ready = [...unsaved].filter((box) => !held.has(box)).slice(0, MOST_AT_ONCE);
  if (!ready.length) return undefined;
  const request = { key: newKey(), fields: {}, page: form.dataset.page };
  for (const { name, value, dataset } of ready) {
    Object.assign(request.fields, { [name]: value, [`${name}-was`]: dataset.was, [`${name}-out-of`]: dataset.outOf ?? "" });
  }
  device.put(request.key, request);
  requests.push(request);
  return request;
}

async function ask(options) {
  const response = await fetch(form.dataset.saves, { ...options, signal: AbortSignal.timeout(timeout) });
  if (response.status === 401 || response.redirected) throw new Error("you are logged out. Log in again in another tab");
  if (response.status >= 500) throw new TypeError();
  if (!response.ok) throw new Refusal(REFUSALS[response.status] ?? "Explant refused it");
  const reply = await response.json();
  form.querySelector("[data-tally]").textContent = reply.tally;
  return reply;
}

async function send({ key, fields }) {
  const reply = await ask({ method: "POST", body: new URLSearchParams({ "request-key": key, ...fields }), keepalive: true });
  for (const box of boxes().filter(({ name }) => name in fields && name in reply.held)) {
    const isLatest = box.value === fields[box.name];
    if (!unsaved.has(box)) continue;
    if (reply.clashes.includes(box.name)) {
      if (isLatest) offerChoice(box, reply.held[box.name]);
    } else if (box.name in reply.errors) {
      if (isLatest) hold(box, reply.errors[box.name]);
    } else if (isLatest) {
      const isNoChange = fields[box.name].trim() === fields[`${box.name}-was`].split(" ")[0];
      know(box, reply.held[box.name]);
      if (isNoChange || box !== document.activeElement) fill(box, reply.held[box.name].text);
      box.dataset.held = reply.held[box.name].text;
      settle(box, fields[box.name]);
    } else if (fields[box.name].trim() !== fields[`${box.name}-was`].split(" ")[0]) {
      know(box, reply.held[box.name]);
      keep(box);
    }
  }
}

// A reply that came late may be out of date, and others may have scored meanwhile.
async function catchUp() {
  const reply = await ask({});
  for (const box of boxes().filter((each) => !unsaved.has(each))) {
    const now = reply.held[box.name] ?? { text: "", version: "" };
    if (now.version === box.dataset.was) continue;
    know(box, now);
    fill(box, now.text);
  }
  outOfTouch = false;
}

// One request at a time, so that an older value can never arrive after a newer one.
async function save() {
  clearTimeout(timer);
  if (sending) return;
  sending = true;
  try {
    for (let request; (request = requests[0] ?? nextRequest()) || outOfTouch; ) {
      if (request) await send(request);
      else await catchUp();
      if (request) device.remove(requests.shift().key);
    }
    trouble = "";
    timeout = FIRST_TIMEOUT_MS;
  } catch (error) {
    trouble = error instanceof Refusal || error.name === "Error" ? error.message : "Explant isn't answering";
    outOfTouch = true;
    if (error.name === "TimeoutError") timeout *= 1.5;
    if (!(error instanceof Refusal)) timer = setTimeout(save, RETRY_MS);
  }
  sending = false;
  tell();
  if (pressed && !trouble && !unsaved.size) press(pressed);
}

// The button goes alone: every box is saved, and the whole form would carry the version that the page began with.
function press(button) {
  const alone = form.parentElement.querySelector("form[data-press]");
  alone.elements.action.value = button.value;
  pressed = null;
  alone.submit();
}

function typed(box) {
  unsaved.add(box);
  keep(box);
  box.classList.remove("saved");
  delete box.dataset.held;
  hold(box, "");
  showLoss(box);
}

function restore() {
  // The server sends back what it refused, and a person may have typed before this script arrived.
  for (const box of boxes()) if (box.value !== box.dataset.stored) typed(box);
  for (const [name, entry] of device.all()) {
    const box = form.elements.namedItem(name);
    if (entry.fields) {
      requests.push(entry);
      outOfTouch = true;
    } else if (box && !unsaved.has(box)) {
      box.dataset.was = entry.was;
      if (entry.outOf) box.dataset.outOf = entry.outOf;
      fill(box, entry.value);
      typed(box);
    }
  }
  if (!unsaved.size && !requests.length) return;
  tell();
  save();
}

if (form) {
  form.addEventListener("input", ({ target }) => {
    if (!("was" in target.dataset)) return;
    pressed = null;
    typed(target);
    tell();
    clearTimeout(timer);
    timer = setTimeout(save, PAUSE_MS);
  });
  form.addEventListener("change", save);
  // A box that is left shows how its value was taken: 4 typed over 5/10 is 4/10.
  form.addEventListener("focusout", ({ target }) => target.dataset.held && !unsaved.has(target) && fill(target, target.dataset.held));
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input[type=text]")) return;
    event.preventDefault();
    const results = [...form.querySelectorAll("input.result")];
    results.find((box) => event.target.compareDocumentPosition(box) & Node.DOCUMENT_POSITION_FOLLOWING)?.focus();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    pressed = event.submitter?.value === "save" ? null : event.submitter;
    save();
  });
  // A phone may drop a page that is out of sight.
  document.addEventListener("visibilitychange", () => unsaved.size && save());
  window.addEventListener("online", save);
  window.addEventListener("beforeunload", (event) => unsaved.size && !device.isKept && event.preventDefault());
  restore();
  // Back may show the page as it was long ago.
  const catchUpNow = () => ((outOfTouch = true), save());
  window.addEventListener("pageshow", ({ persisted }) => persisted && catchUpNow());
  if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") catchUpNow();
}
