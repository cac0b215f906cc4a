// A file that is chosen or dropped is sent at once, and so are cells pasted anywhere on the page.
const zone = () => document.querySelector("form[data-drop]");

function send() {
  const box = zone().elements.file;
  box.setCustomValidity(box.files.length > 1 && !box.multiple ? "Drop one file at a time here." : "");
  // An exported experiment may be far larger than a spreadsheet, and only its own address takes so much.
  const isExport = box.accept.includes(".explant") && box.files.length === 1 && /\.explant$/i.test(box.files[0].name);
  const usual = zone().getAttribute("action");
  if (isExport) zone().action = "/import";
  zone().requestSubmit();
  zone().action = usual;
}

document.addEventListener("change", ({ target }) => {
  if (target.type === "file" && target.files.length && target.form === zone()) send();
});

// It may have been chosen before this script arrived. After Back or a reload, it is an old one.
const fresh = performance.getEntriesByType("navigation")[0]?.type === "navigate";
if (fresh && zone()?.elements.file.files.length) send();

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!zone() || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone().classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    zone().elements.file.files = event.dataTransfer.files;
    send();
  });
}

document.addEventListener("paste", ({ target, clipboardData }) => {
  const cells = clipboardData.getData("text");
  if (!zone()?.elements.cells || target.closest?.("input, textarea") || !cells.includes("\t")) return;
  zone().elements.cells.value = cells;
  zone().requestSubmit();
});
