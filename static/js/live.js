// A form marked data-live is sent whenever it changes, and the page is updated in place.
let latest = 0;
let sending = false;

// Replace the parts that `selector` names with those of a new page, keeping focus and open sections.
export function swap(html, selector) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const focused = document.activeElement;
  for (const old of document.querySelectorAll(selector)) {
    const fresh = page.getElementById(old.id);
    if (!fresh) continue;
    for (const section of old.querySelectorAll("details[id][open]")) page.getElementById(section.id)?.setAttribute("open", "");
    const typing = old.contains(focused) && focused.matches("input[type=text]") && page.getElementById(focused.id);
    if (typing && focused.value !== focused.defaultValue) typing.value = focused.value;
    old.replaceWith(fresh);
  }
  if (!focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("explant:updated"));
}

document.addEventListener("submit", () => (sending = true));
window.addEventListener("pageshow", () => (sending = false));

document.addEventListener("change", async ({ target }) => {
  const form = target.form;
  if (!form || !("live" in form.dataset) || "quiet" in target.dataset) return;
  const turn = ++latest;
  // Leaving a text box for a button changes the one and presses the other. The press wins.
  if (target.type === "text") await new Promise((resolve) => setTimeout(resolve, 300));
  if (sending || turn !== latest) return;
  const fields = new URLSearchParams(new FormData(form));
  const action = form.getAttribute("action") ?? location.pathname;
  form.setAttribute("aria-busy", "true");
  try {
    const asks = form.method === "get";
    const response = await (asks ? fetch(`${action}?${fields}`) : fetch(action, { method: "POST", body: fields }));
    const html = await response.text();
    if (sending || turn !== latest) return;
    if (asks) history.replaceState(null, "", response.url);
    swap(html, form.dataset.live || "#main");
  } finally {
    form.removeAttribute("aria-busy");
  }
});
