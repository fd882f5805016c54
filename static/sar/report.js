// Choosing and editing a sentence. Moving the focus to one shows its evidence, so j and k read through a report.

let editWhenShown = false;

function choose(sentence) {
  document.querySelector(".sentence[aria-current]")?.removeAttribute("aria-current");
  sentence.ariaCurrent = "true";
  history.replaceState(null, "", sentence.href);
}

document.addEventListener("click", ({ target, detail }) => {
  const sentence = target.closest(".sentence");
  if (!sentence) return;
  editWhenShown = detail === 2;
  choose(sentence);
});

document.addEventListener("keyup", ({ key, target }) => {
  if ((key === "j" || key === "k") && target.matches(".sentence:not([aria-current])")) target.click();
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.id === "evidence") {
    target.parentElement.scrollTop = 0;
    if (editWhenShown) document.getElementById("edit")?.click();
    editWhenShown = false;
  } else if (target.matches(".editing")) {
    document.getElementById("edit")?.remove();
  } else if (target.id === "report") {
    target.querySelector(".sentence[aria-current]")?.focus({ preventScroll: true });
  }
});
