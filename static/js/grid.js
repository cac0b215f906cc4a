// Saves each box of a round's grid as it is typed. Without this, the grid's Save button does the same for them all.
const form = document.querySelector("form[data-saves]");
const PAUSE = 700;
const RETRY = 3000;
const unsaved = new Set();
const refused = new Map();
let timer;
let sending = false;

class Refusal extends Error {}

function tell(words, failed = false) {
  const status = form.querySelector("[data-saved]");
  status.textContent = words;
  status.classList.toggle("failed", failed);
}

async function send(box) {
  const value = box.value;
  // What this page last knew of the row, so that it never writes over what someone else has scored since.
  const was = box.closest("tr").querySelector("[name$=-was]");
  const body = new URLSearchParams({ [box.name]: value, [was.name]: was.value });
  const response = await fetch(form.dataset.saves, { method: "POST", body });
  if (response.status === 403) throw new Refusal("Not saved: your account can't change anything.");
  if (response.status === 401) throw new Refusal("Not saved yet: you are logged out. Keep this page open, and log in in another tab.");
  const { tally, held, error } = await response.json();
  was.value = JSON.stringify({ ...JSON.parse(was.value), ...held });
  if (box.value === value) unsaved.delete(box);
  if (error) refused.set(box, error);
  else refused.delete(box);
  box.setAttribute("aria-invalid", String(Boolean(error)));
  box.classList.toggle("saved", !error && value !== "");
  form.querySelector("[data-tally]").textContent = tally;
}

// One at a time, so that an older value can never arrive after a newer one.
async function save() {
  clearTimeout(timer);
  if (sending) return;
  sending = true;
  try {
    while (unsaved.size) await send([...unsaved][0]);
    const errors = [...refused.values()];
    tell(errors.length ? `Not saved. ${errors.at(-1)}` : "All saved.", errors.length > 0);
  } catch (error) {
    tell(error instanceof Refusal ? error.message : "Not saved yet: Explant isn't answering. Keep this page open, and it will try again.", true);
    timer = setTimeout(save, RETRY);
  } finally {
    sending = false;
  }
}

if (form) {
  form.addEventListener("input", ({ target }) => {
    unsaved.add(target);
    target.classList.remove("saved");
    tell("Saving…");
    clearTimeout(timer);
    timer = setTimeout(save, PAUSE);
  });
  form.addEventListener("change", save);
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input[type=text]")) return;
    event.preventDefault();
    const boxes = [...form.querySelectorAll("input[type=text]")];
    boxes[boxes.indexOf(event.target) + 1]?.focus();
  });
  form.addEventListener("submit", () => {
    unsaved.clear();
    refused.clear();
  });
  // A phone may drop a page that is out of sight.
  document.addEventListener("visibilitychange", () => unsaved.size && save());
  window.addEventListener("beforeunload", (event) => (unsaved.size || refused.size) && event.preventDefault());
}
