// Adds and removes the rows of a table in the policy form.
document.addEventListener("click", ({ target }) => {
  const rows = target.closest(".rows");
  if (target.matches("[data-add-row]")) {
    const body = rows.querySelector("tbody");
    body.append(rows.querySelector("template").content.cloneNode(true));
    body.lastElementChild.querySelector("input, select, textarea").focus();
  } else if (target.matches("[data-remove-row]")) {
    target.closest("tr").remove();
    rows.querySelector("[data-add-row]").focus({ preventScroll: true });
  }
});
