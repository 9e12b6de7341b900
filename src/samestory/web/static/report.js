// The report's search. Without scripts the report is still whole, and has no search box.

const fold = (text) =>
  text.normalize("NFKD").replace(/\p{Mn}/gu, "").toLowerCase().replaceAll("ı", "i");
const box = document.getElementById("search");
const found = document.getElementById("found");
const stories = [...document.querySelectorAll(".story, .singles > li")];
let texts;

function search() {
  texts ??= stories.map((story) =>
    fold([...story.querySelectorAll(".headline, .excerpt, bdi, .tag")].map((part) => part.textContent).join("\n")),
  );
  const words = fold(box.value).split(/\s+/).filter(Boolean);
  stories.forEach((story, place) => {
    story.hidden = !words.every((word) => texts[place].includes(word));
  });
  const count = stories.filter((story) => !story.hidden).length;
  found.hidden = !words.length;
  found.textContent = count === 1 ? "1 story matches." : `${count.toLocaleString("en")} stories match.`;
}

if (box) {
  box.parentElement.hidden = false;
  box.addEventListener("input", search);
}
