// Small conveniences of the queue and the case page.

document.addEventListener("click", ({ target, isTrusted, detail: clicks }) => {
  // Choosing a decision goes straight on to its reason. Arrow keys still move within the group.
  if (target.matches(".choices input") && (clicks || !isTrusted)) {
    target.form.reason.focus();
  }
  if (target.dataset.phrase) {
    target.form.reason.value = `${target.form.reason.value.trim()} ${target.dataset.phrase} `.trimStart();
    target.form.reason.focus();
  }

  const boxes = [...(target.closest("[data-check-all]")?.closest("fieldset").querySelectorAll("input:enabled") ?? [])];
  const checked = !boxes.every((box) => box.checked);
  for (const box of boxes) box.checked = checked;

  if (!target.closest("a") && getSelection().isCollapsed) target.closest(".cases tr")?.querySelector("[data-row]")?.click();
});

document.addEventListener("input", ({ target }) => {
  target.closest(".note")?.classList.add("filled");
  const limit = target.dataset.limitMb;
  if (!limit) return;
  target.setCustomValidity(target.files[0]?.size > limit * 2 ** 20 ? `A file may be at most ${limit} MB.` : "");
  target.reportValidity();
});

document.addEventListener("selected", ({ target }) => target.closest("#details")?.scrollIntoView({ block: "nearest" }));
document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.matches(".pane") && document.activeElement.matches("[role=tab]")) {
    target.closest("#details").scrollIntoView({ block: "nearest" });
  }
});

document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (!detail.successful || !target.matches("form[data-reset]")) return;
  // The user may have typed on since sending, here or elsewhere. Without the focus, their letters would be shortcuts.
  const box = target.elements.text;
  const sent = detail.requestConfig.formData.get("text");
  const more = box?.value.startsWith(sent) ? box.value.slice(sent.length) : box?.value;
  target.reset();
  if (more) return box.setRangeText(more, 0, 0, "end");
  target.classList.remove("filled");
  target.querySelector(":focus")?.blur();
  target.closest("dialog")?.close();
});
