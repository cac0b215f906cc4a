// A file that is chosen or dropped is sent at once, and so are cells pasted anywhere on the page.
const zone = () => document.querySelector("form[data-drop]");

document.addEventListener("change", ({ target }) => {
  if (target.type === "file" && target.files.length && target.form === zone()) target.form.requestSubmit();
});

// It may have been chosen before this script arrived. After Back or a reload, it is an old one.
const fresh = performance.getEntriesByType("navigation")[0]?.type === "navigate";
if (fresh && zone()?.elements.file.files.length) zone().requestSubmit();

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!zone() || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone().classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    const first = new DataTransfer();
    first.items.add(event.dataTransfer.files[0]);
    zone().elements.file.files = first.files;
    zone().requestSubmit();
  });
}

document.addEventListener("paste", ({ target, clipboardData }) => {
  const cells = clipboardData.getData("text");
  if (!zone()?.elements.cells || target.closest?.("input, textarea") || !cells.includes("\t")) return;
  zone().elements.cells.value = cells;
  zone().requestSubmit();
});
