// A form that unfolds takes the focus at once, or the next letters typed would be shortcuts. Once sent, it folds.

document.addEventListener("click", (event) => {
  const details = event.target.closest("[data-unfolds] > summary")?.parentElement;
  // Its key must reach the form also where that is open already. The summary itself folds it.
  if (!details || (details.open && event.isTrusted)) return;
  event.preventDefault();
  details.open = true;
  details.querySelector("input, textarea").focus();
});

document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (detail.successful) target.closest("[data-unfolds]")?.removeAttribute("open");
});
