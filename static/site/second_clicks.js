// A second click sends nothing. By then the page may show another button in that place, or the next row's.

function sends(control) {
  return control.matches("[hx-post]") || (control.type === "submit" && control.form?.matches("[hx-post], [method=post]"));
}

function ignoreSecondClick(event) {
  const control = event.target.closest("button, a");
  if (event.detail < 2 || !control || !sends(control)) return;
  event.preventDefault();
  event.stopPropagation();
}

document.addEventListener("click", ignoreSecondClick, { capture: true });

// htmx would queue it behind the request that is on its way. An element with hx-sync has its own rule.
document.addEventListener("htmx:confirm", (event) => {
  const { elt, verb } = event.detail;
  if (verb !== "get" && elt.matches(".htmx-request:not([hx-sync])")) event.preventDefault();
});
