// What has been typed in a grid and isn't on the server yet. It stays on this device, through a reload or a closed tab.
const PREFIX = "explant-unsent ";

// One round's entries, each under a name of its own, so that two tabs can't wipe each other's.
export class Unsent {
  isKept = true;

  constructor(round) {
    this.prefix = `${PREFIX}${round} `;
  }

  all() {
    return stored().filter(([key]) => key.startsWith(this.prefix)).map(([key, entry]) => [key.slice(this.prefix.length), entry]);
  }

  put(name, entry) {
    try {
      localStorage.setItem(this.prefix + name, JSON.stringify(entry));
    } catch {
      this.isKept = false; // The browser's storage is full or forbidden.
    }
  }

  // With `value`, only if another tab hasn't put a newer one there.
  remove(name, value) {
    const [, entry] = stored().find(([key]) => key === this.prefix + name) ?? [];
    if (entry && (value === undefined || entry.value === value)) localStorage.removeItem(this.prefix + name);
  }
}

function stored() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).map((key) => [key, JSON.parse(localStorage.getItem(key))]);
  } catch {
    return [];
  }
}

// Any other page says what is still waiting, since only its own grid can send it.
export function remind() {
  const here = document.querySelector("form[data-saves]")?.dataset.page;
  const waiting = stored().filter(([, entry]) => "value" in entry && entry.page !== here);
  for (const page of new Set(waiting.map(([, entry]) => entry.page))) {
    const own = waiting.filter(([, entry]) => entry.page === page);
    const notice = Object.assign(document.createElement("p"), { className: "notice fair no-print", role: "status" });
    const link = Object.assign(document.createElement("a"), { href: `${page}#grid`, textContent: "Open the round to save" });
    const discard = Object.assign(document.createElement("button"), { className: "link", textContent: "discard" });
    const values = own.map(([, entry]) => `${entry.label}: ${entry.value || "empty"}`).join("\n");
    discard.onclick = () => {
      if (!confirm(`Discard these for good?\n${values}`)) return;
      for (const [key, entry] of stored()) if (entry.page === page) localStorage.removeItem(key);
      notice.remove();
    };
    const count = own.length === 1 ? "1 value" : `${own.length} values`;
    notice.append(`Only this device has ${count} typed in ${own[0][1].title}. `, link, ", or ", discard, ".");
    document.querySelector("#main").prepend(notice);
  }
}
