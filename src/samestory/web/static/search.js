// After Back, a browser shows what was last typed, which is not what the page's results are for.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.querySelectorAll(".filters, .period")) form.reset();
});
