// Sliders on the Explore page. Predictions follow each move; live.js redraws the charts when it ends.
import { swap } from "./live.js";

let busy = false;
let moved = false;

async function predict(form) {
  moved = true;
  if (busy) return;
  busy = true;
  try {
    while (moved) {
      moved = false;
      const response = await fetch(`${form.dataset.predict}?${new URLSearchParams(new FormData(form))}`);
      swap(await response.text(), "#prediction");
    }
  } finally {
    busy = false;
  }
}

document.addEventListener("input", ({ target }) => {
  if (!target.form?.dataset.predict) return;
  const slider = target.closest(".slider");
  if (!slider) return;
  const [range, box] = slider.querySelectorAll("input");
  if (target === range) box.value = JSON.parse(range.dataset.doses)[range.value];
  else range.value = JSON.parse(range.dataset.doses).findLastIndex((dose) => dose <= Number(box.value.replace(",", ".")));
  range.setAttribute("aria-valuetext", box.value);
  if (target === range) predict(target.form);
});
