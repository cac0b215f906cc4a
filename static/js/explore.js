// Sliders on the Explore page. Predictions follow each move; live.js redraws the charts when it ends.
import { preview } from "./live.js";

document.addEventListener("input", ({ target }) => {
  if (!target.form?.dataset.predict) return;
  const slider = target.closest(".slider");
  if (!slider) return;
  const [range, box] = slider.querySelectorAll("input");
  if (target === range) box.value = JSON.parse(range.dataset.doses)[range.value];
  else range.value = JSON.parse(range.dataset.doses).findLastIndex((dose) => dose <= Number(box.value.replace(",", ".")));
  range.setAttribute("aria-valuetext", box.value);
  if (target === range) preview(target.form, target.form.dataset.predict, "#prediction");
});
