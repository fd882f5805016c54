// Small conveniences of the queue and the case page.

const typedIn = (box) => box.dispatchEvent(new Event("input", { bubbles: true }));

document.addEventListener("click", ({ target, isTrusted, detail: clicks }) => {
  // Choosing a decision goes straight on to its reason. Arrow keys still move within the group.
  if (target.matches(".choices input") && (clicks || !isTrusted)) {
    target.form.reason.focus({ preventScroll: true });
    target.closest("#deciding").scrollIntoView({ block: "nearest" });
  }
  if (target.dataset.phrase) {
    target.form.reason.value = `${target.form.reason.value.trim()} ${target.dataset.phrase} `.trimStart();
    typedIn(target.form.reason);
    target.form.reason.focus();
  }

  if (!target.closest("a") && getSelection().isCollapsed) target.closest(".cases tr")?.querySelector("[data-row]")?.click();
});

document.addEventListener("input", ({ target }) => {
  target.closest(".note")?.classList.add("filled");
  // The catalogue says what part the customer plays in each crime.
  const role = target.matches("[name=typology]") && target.form.elements.role;
  if (role) role.value = target.selectedOptions[0].dataset.role ?? "";
  const limit = target.dataset.limitMb;
  if (!limit) return;
  target.setCustomValidity([...target.files].some((file) => file.size > limit * 2 ** 20) ? `A file may be at most ${limit} MB.` : "");
  target.reportValidity();
});

document.addEventListener("selected", ({ target }) => target.closest("#details")?.scrollIntoView({ block: "nearest" }));
document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.matches(".pane") && document.activeElement.matches("[role=tab]")) {
    target.closest("#details").scrollIntoView({ block: "nearest" });
  }
});

document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (detail.successful && target.dataset.done) Object.assign(target, { textContent: target.dataset.done, disabled: true });
  if (detail.successful) target.closest("[data-clear]")?.reset();
  if (!detail.successful || !target.matches("form[data-reset]")) return;
  // The user may have typed on since sending, here or elsewhere. Without the focus, their letters would be shortcuts.
  const box = target.elements.text;
  const sent = detail.requestConfig.formData.get("text");
  const more = box?.value.startsWith(sent) ? box.value.slice(sent.length) : box?.value;
  target.reset();
  if (more) {
    box.setRangeText(more, 0, 0, "end");
    return typedIn(box);
  }
  target.classList.remove("filled");
  target.querySelector("#account-choices")?.replaceChildren();
  target.querySelector(":focus")?.blur();
  target.closest("dialog")?.close();
});
