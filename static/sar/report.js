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

// Words that were typed and not saved must not go when another sentence is opened, or the page is left.
const unsaved = () => document.querySelector("#report form[data-unsaved]");

document.addEventListener("input", ({ target }) => {
  target.closest(".editing, .guarded")?.toggleAttribute("data-unsaved", true);
  if (target.id !== "tick-all") return;
  for (const box of target.form.querySelectorAll("[name=transaction]")) box.checked = target.checked;
});

document.addEventListener("submit", ({ target }) => target.matches(".guarded") && delete target.dataset.unsaved);

window.addEventListener("beforeunload", (event) => unsaved() && event.preventDefault());

document.addEventListener("htmx:beforeRequest", (event) => {
  const { elt, target } = event.detail;
  const form = unsaved();
  if (!form || form.contains(elt) || (elt.id !== "edit" && elt.id !== "reword" && target.id !== "report")) return;
  event.preventDefault();
  const box = form.querySelector("textarea");
  box.setCustomValidity("Save or cancel this edit first.");
  box.reportValidity();
  box.addEventListener("blur", () => box.setCustomValidity(""), { once: true });
  box.addEventListener("keydown", () => box.setCustomValidity(""), { once: true });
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
    for (const id of ["edit", "reword", "insert-fact"]) document.getElementById(id)?.remove();
  } else if (target.id === "report") {
    target.querySelector(".sentence[aria-current]")?.focus({ preventScroll: true });
  }
});
