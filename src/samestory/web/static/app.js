// Comforts only: every page works without this file.

const all = (selector) => [...document.querySelectorAll(selector)];

// Filters live in the URL, which is shorter without the empty ones.
for (const form of all(".filters, .period")) {
  form.addEventListener("formdata", ({ formData }) => {
    const entries = [...formData];
    for (const [name] of entries) formData.delete(name);
    for (const [name, value] of entries) if (value) formData.append(name, value);
  });
}

for (const form of all("form[data-busy]")) {
  const button = form.querySelector("button");
  const label = button.textContent;
  form.addEventListener("submit", () => Object.assign(button, { textContent: form.dataset.busy, disabled: true }));
  addEventListener("pageshow", () => Object.assign(button, { textContent: label, disabled: false }));
}

// Compare: pointing at a mark shows its counterpart in the other text.
for (const mark of all("mark[data-key]")) {
  const light = (on) => all(`mark[data-key="${mark.dataset.key}"]`).forEach((twin) => twin.classList.toggle("lit", on));
  mark.addEventListener("pointerenter", () => light(true));
  mark.addEventListener("pointerleave", () => light(false));
}

// After a decision the next item takes its place, and a second click or key is not meant for that.
// The stylesheet says how long, and keeps clicks off meanwhile.
let deciding = false;
const isSettling = () => document.querySelector("main").getAnimations().length > 0;
addEventListener("pageshow", () => (deciding = false));
addEventListener("submit", (event) => {
  if (!event.target.matches('[method="post"]') || event.submitter?.formMethod === "get") return;
  if (isSettling()) event.preventDefault();
  else deciding = true;
});

// Review: the keys work while the focus is within the queue, so they never get in the way.
for (const queue of all("[data-keys]")) {
  queue.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || deciding) return;
    // On a Cyrillic or Arabic layout, the key in the same place counts.
    const key = /^[ -~]+$/.test(event.key) ? event.key.toUpperCase() : event.code.replace("Key", "");
    const items = all(".item");
    const item = event.target.closest(".item");
    if (key === "J" || key === "K") {
      items[items.indexOf(item) + (key === "J" ? 1 : -1)]?.focus();
    } else if (/^[A-Z]$/.test(key) && !event.repeat) {
      (key === "U" ? queue : item)?.querySelector(`[aria-keyshortcuts="${key}"]`)?.click();
    }
  });
}

// An upload's columns: each says what it will be read as.
for (const table of all("[data-table]")) {
  table.addEventListener("change", () => {
    const fields = [...table.querySelectorAll('[name="column"]')];
    table.querySelectorAll(".roles").forEach((roles, column) => {
      const chosen = fields.filter((field) => field.selectedIndex === column + 1);
      roles.textContent = chosen.map((field) => field.labels[0].textContent).join(", ");
    });
  });
}

// Add: files may be dropped anywhere on the page.
for (const input of all(".drop input")) {
  const hover = (on) => input.parentElement.classList.toggle("over", on);
  const check = () => {
    const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
    input.setCustomValidity(bytes > input.dataset.mostBytes ? "This is too large to upload. Use samestory add." : "");
    input.reportValidity();
  };
  input.addEventListener("change", check);
  addEventListener("dragleave", () => hover(false));
  for (const type of ["dragover", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      hover(type === "dragover");
      if (type === "drop") {
        input.files = event.dataTransfer.files;
        check();
      }
    });
  }
}

// An upload's progress. While the server is down, it keeps asking.
for (let job; (job = document.querySelector("#job[data-running]")); ) {
  await new Promise((resume) => setTimeout(resume, 500));
  const answer = await fetch(location.href).catch(() => null);
  const html = await answer?.text().catch(() => null);
  if (!html) {
    job.querySelector("h2").textContent = "The server does not answer…";
    continue;
  }
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("#job[data-running]");
  if (!fresh || answer.redirected) {
    location.replace(answer.url);
    break;
  }
  if (!fresh.isEqualNode(job)) job.replaceWith(fresh);
}
