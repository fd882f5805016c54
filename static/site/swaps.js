// Keeps an answer from the server from undoing what the user did while it was on its way.

import { complain } from "./messages.js";

export const FIELDS = "textarea, select, [contenteditable], input:not([type=checkbox], [type=radio], [type=submit])";

const awaited = new Map(); // The latest request for each part of the page that is loading.
const overtaken = new WeakSet();
const warned = new WeakSet();

document.addEventListener("htmx:beforeSend", ({ detail: { xhr, target, requestConfig } }) => {
  const { elt, verb, triggeringEvent } = requestConfig;
  if (triggeringEvent?.type === "change") {
    // The answer would bring back the form as it was sent. The newer change will ask again.
    const outdate = (event) => event.target.hasAttribute("hx-preserve") || overtaken.add(xhr);
    target.addEventListener("input", outdate);
    xhr.addEventListener("loadend", () => target.removeEventListener("input", outdate));
  }
  if (verb !== "get" || target === elt) return;
  if (awaited.has(target)) overtaken.add(awaited.get(target));
  awaited.set(target, xhr);
  xhr.addEventListener("loadend", () => awaited.get(target) === xhr && awaited.delete(target));
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (overtaken.has(detail.xhr)) detail.shouldSwap = false;
});

// The request that is about to replace the element, or without one, any that is about to bring something new.
export function requestFor(element) {
  return [...awaited].find(([target]) => !element || target.contains(element))?.[1];
}

function inUse(field) {
  if (!field.checkVisibility()) return false;
  if (field.closest("dialog") || (field === document.activeElement && field.matches(FIELDS))) return true;
  return field.matches("[type=checkbox], [type=radio]") ? field.checked !== field.defaultChecked : edited(field);
}

const edited = (field) => field.defaultValue !== undefined && field.value !== field.defaultValue;

function refreshOnceUsed() {
  for (const type of ["click", "focusout", "close"]) document.addEventListener(type, refresh, { capture: true, once: true });
}

function refresh() {
  document.querySelector("[data-live]")?.dispatchEvent(new Event("resumed"));
}

// A list that scrolls within a part stays where it was once the part has been replaced.
function keepScrolling(part) {
  const listsIn = (one) => [...one.querySelectorAll("[role=group]")];
  const tops = listsIn(part).map((list) => list.scrollTop);
  queueMicrotask(() => listsIn(document.getElementById(part.id)).forEach((list, at) => (list.scrollTop = tops[at] ?? 0)));
}

// A live refresh leaves a part alone if it is the same, so that focus and selection stay, or if it is being used.
document.addEventListener("htmx:oobBeforeSwap", (event) => {
  const { target, fragment } = event.detail;
  const fresh = fragment.getElementById?.(target.id);
  if (!fresh) return;
  for (const details of target.querySelectorAll("details[id]")) {
    fragment.getElementById(details.id)?.toggleAttribute("open", details.open);
  }
  if (fresh.isEqualNode(target)) return event.preventDefault();
  const field = [target, ...target.querySelectorAll("*")].find((one) => one.matches("input, select, textarea") && inUse(one));
  if (!field && !target.matches(":active")) return keepScrolling(target);
  event.preventDefault();
  refreshOnceUsed();
  const form = field?.closest("form[id]:not(.htmx-request)");
  if (form && !fragment.getElementById(form.id) && !warned.has(form)) {
    warned.add(form);
    complain("Somebody else has acted on this. What you typed is still here: copy it if you need it, and reload.");
  }
});
