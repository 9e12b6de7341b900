// The report's search. Without scripts the report is still whole, and has no search box.

const fold = (text) =>
  text.normalize("NFKD").replace(/\p{Mn}/gu, "").toLowerCase().replaceAll("ı", "i");
const box = document.getElementById("search");
const found = document.getElementById("found");
const PARTS = ".headline, .gloss, .excerpt, bdi, span.tag";
let entries;
let undo = [];

// What is in sight comes first, so that nothing is opened for a word that shows already.
function index() {
  return [...document.querySelectorAll(".entry, .storyline")].map((node) => {
    const all = [...node.querySelectorAll(PARTS)].filter((part) => !part.closest(".others"));
    const parts = [...all.filter((part) => !part.hidden), ...all.filter((part) => part.hidden)];
    return { node, parts, texts: parts.map((part) => fold(part.textContent)) };
  });
}

function set(node, property, value) {
  const before = node[property];
  if (before === value) return;
  node[property] = value;
  undo.push(() => (node[property] = before));
}

// Opens every fold around a node; true if there is one.
function unfold(node) {
  const start = node.closest("summary")?.parentElement ?? node;
  const around = start.parentElement.closest("details");
  if (!around) return false;
  set(around, "open", true);
  unfold(around);
  return true;
}

function reveal(part) {
  if (!unfold(part) && !part.hidden) return;
  set(part, "hidden", false);
  set(part, "className", `${part.className} match`);
}

function search() {
  entries ??= index();
  for (const step of undo.reverse()) step();
  undo = [];
  const words = fold(box.value).split(/\s+/).filter(Boolean);
  const sections = new Set();
  let count = 0;
  for (const { node, parts, texts } of entries) {
    const places = words.map((word) => texts.findIndex((text) => text.includes(word)));
    const missed = places.includes(-1);
    if (node.hidden !== missed) node.hidden = missed;
    if (missed) continue;
    sections.add(node.closest("section"));
    if (node.matches(".entry")) {
      count += 1;
      for (const place of places) reveal(parts[place]);
    } else if (words.length) unfold(node);
  }
  for (const section of document.querySelectorAll("#storylines, #singles")) {
    section.hidden = !sections.has(section);
  }
  found.hidden = !words.length;
  found.textContent = count === 1 ? "1 story matches." : `${count.toLocaleString("en")} stories match.`;
}

// A link within the report leads to its target even if a search or a fold hides that.
function follow(event) {
  const target = document.getElementById(event.target.closest("a[href^='#']")?.hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    box.value = "";
    search();
  }
  unfold(target);
}

if (box) {
  box.parentElement.hidden = false;
  box.addEventListener("input", search);
  document.addEventListener("click", follow);
}
