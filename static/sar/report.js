// Choosing and editing a sentence. Moving the focus to one shows its evidence, so j and k read through a report.

let editWhenShown = false;

function choose(sentence) {
  document.querySelector(".sentence[aria-current]")?.removeAttribute("aria-current");
  sentence.ariaCurrent = "true";
  history.replaceState(null, "", sentence.href);
}

function onClick(event) {
  const sentence = event.target.closest(".sentence");
  if (!sentence) return;
  if (event.detail < 2) return choose(sentence);
  // The first click of the two has already asked for the evidence, which brings the Edit button.
  event.preventDefault();
  event.stopPropagation();
  editWhenShown = document.querySelector(".sentence.htmx-request") !== null;
  if (!editWhenShown) document.getElementById("edit")?.click();
}

document.addEventListener("click", onClick, { capture: true });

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
