// The bench's pages work without this. It prints, and hides the fields that a choice has made needless.
document.querySelector("[data-print]")?.addEventListener("click", () => window.print());

// Typing a volume chooses that way of giving it.
for (const way of document.querySelectorAll("[data-by]")) {
  way.addEventListener("input", () => { way.querySelector("[type=radio]").checked = true; });
}

function showWhatApplies() {
  const roles = new Set();
  for (const match of document.querySelectorAll("[data-match]")) {
    const { value } = match.querySelector("select");
    const [role, target] = value.split(":");
    const own = role === "time" && target ? [role, "time-in"] : [role];
    roles.add(role);
    for (const part of match.querySelectorAll("[data-for]")) {
      part.hidden = !part.dataset.for.split(" ").some((name) => own.includes(name));
      if (part.matches("details")) part.open = true;
    }
    for (const part of match.querySelectorAll("[data-while]")) part.hidden = part.dataset.while !== value;
  }
  // A field with an error stays in sight.
  const hide = (part, needless) => { part.hidden = needless && !part.querySelector("[aria-invalid]"); };
  const noMedium = !document.querySelector("#basal").value && !roles.has("basal");
  for (const part of document.querySelectorAll("[data-medium]")) hide(part, noMedium);
  hide(document.querySelector("[data-sterilising]"), !["sterilant", "sterilants", "time"].some((role) => roles.has(role)));
}

if (document.querySelector("[data-match]")) {
  document.addEventListener("change", showWhatApplies);
  showWhatApplies();
}
