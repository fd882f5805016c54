// Keyboard shortcuts. data-key="a" or data-key="g q" clicks an element, or focuses a field.
// j and k move among the elements marked data-row. Ctrl+Enter sends the form that is being typed in.
// Words must never run as shortcuts. A letter that sends or leads away counts only if it is pressed alone. One that
// begins a word, or is no shortcut, goes to a box, and so does what follows it.

import { leaveByKey, mayStillBeTyping } from "./slow_typing.js";
import { FIELDS, requestFor } from "./swaps.js";

const ALONE_MS = 400;
// These send nothing and stay on the page, and words may rightly follow them at once.
const ONLY_SHOWS = `${FIELDS}, [type=radio], [type=checkbox], [data-open], [popovertarget], summary`;
const help = document.getElementById("shortcuts");
const enabled = document.getElementById("shortcuts-on");
const stray = document.getElementById("stray-words");
const waiting = [];
let prefix = "";
let pressedAt = 0;

enabled.checked = localStorage.shortcuts !== "off";
enabled.addEventListener("change", () => (localStorage.shortcuts = enabled.checked ? "on" : "off"));

function usable(selector, scope = document.querySelector("dialog[open]") ?? document) {
  return [...scope.querySelectorAll(selector)].filter((element) => !element.disabled && element.checkVisibility());
}

function moveRow(step) {
  const rows = usable("[data-row]");
  const here = rows.findIndex((row) => (row.closest("tr") ?? row).contains(document.activeElement));
  rows[Math.max(0, Math.min(rows.length - 1, here + step))]?.focus();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.form) {
    event.preventDefault();
    if (event.repeat || mayStillBeTyping()) return;
    return target.form.requestSubmit(target.form.querySelector("button:not([type=button])"));
  }
  if (target.matches(FIELDS)) {
    if (key === "Escape" && !target.closest("dialog")) target.blur();
    return;
  }
  if (!enabled.checked || event.ctrlKey || event.metaKey || event.altKey || key.length > 1) return;
  const pressed = prefix + key;
  const isPrefix = usable("[data-key]").some((element) => element.dataset.key.startsWith(`${pressed} `));
  prefix = isPrefix && !waiting.length ? `${pressed} ` : "";
  if (prefix) return;
  if (!waiting.length && (pressed === "j" || pressed === "k")) return moveRow(pressed === "j" ? 1 : -1);
  if (!waiting.length && pressed === " ") return;
  event.preventDefault();
  pressedAt = performance.now();
  if (!event.repeat && waiting.push(pressed) === 1) actInTurn();
});

function boundTo(pressed) {
  const matches = usable("[data-key]").filter((element) => element.dataset.key === pressed);
  // Where each row of a table has the key, it belongs to the row in focus.
  return matches.find((element) => element.closest("tr")?.contains(document.activeElement) ?? true);
}

// A key that is pressed while its part of the page loads is meant for what is coming, not for what is going.
// The keys after it wait their turn, since they may be the words that it makes room for.
function actInTurn() {
  while (waiting.length) {
    const typing = document.activeElement.matches(FIELDS);
    const match = boundTo(waiting[0]);
    const request = !typing && requestFor(match);
    if (request) return request.addEventListener("loadend", () => setTimeout(actInTurn));
    const mustBeAlone = !typing && match && isStray(waiting[0]) && !match.matches(ONLY_SHOWS);
    const untilAlone = pressedAt + ALONE_MS - performance.now();
    if (mustBeAlone && waiting.length === 1 && untilAlone > 0) return setTimeout(actInTurn, untilAlone);
    const pressed = waiting.shift();
    if (typing) typeOn(pressed);
    else if (!match || (mustBeAlone && waiting.length)) keepStray(pressed);
    else if (match.matches(FIELDS)) match.focus();
    else {
      if (mustBeAlone) leaveByKey();
      match.click();
    }
  }
}

function typeOn(pressed) {
  if (document.activeElement.matches("textarea")) type(document.activeElement, pressed);
}

function keepStray(pressed) {
  if (!isStray(pressed)) return;
  stray.parentElement.hidden = false;
  stray.focus();
  type(stray, pressed);
}

// An open dialog has only its own few keys, none of which does harm.
const isStray = (pressed) => stray && /\p{L}/u.test(pressed) && !document.querySelector("dialog[open]");

function type(box, pressed) {
  box.value += pressed.replace(/^(.) /, "$1");
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

function dismissStray() {
  stray.value = "";
  type(stray, "");
  stray.parentElement.hidden = true;
}

stray?.addEventListener("keydown", ({ key }) => key === "Escape" && dismissStray());
stray?.addEventListener("blur", () => stray.value.length < 2 && dismissStray());
stray?.parentElement.querySelector("button").addEventListener("click", dismissStray);

function labelOf(element) {
  const text = [...element.childNodes].filter((node) => node.nodeName !== "KBD").map((node) => node.textContent);
  return element.dataset.keyLabel ?? element.ariaLabel ?? text.join("").trim();
}

help.addEventListener("opening", () => {
  const shortcuts = new Map(usable("main [data-key]", document).map((element) => [element.dataset.key, labelOf(element)]));
  if (usable("[data-row]", document).length) shortcuts.set("j", "Next row").set("k", "Previous row");
  shortcuts.set("Ctrl Enter", "Send the form");
  for (const element of usable(".top [data-key]", document)) shortcuts.set(element.dataset.key, labelOf(element));
  const make = (tag, ...children) => {
    const element = document.createElement(tag);
    element.append(...children);
    return element;
  };
  help.querySelector("dl").replaceChildren(
    ...[...shortcuts].flatMap(([keys, label]) => [
      make("dt", ...keys.split(" ").flatMap((key) => [" ", make("kbd", key)])),
      make("dd", label),
    ]),
  );
});
