// What is typed in an empty box outlives a reload, a visit to another page and the idle sign-out.
// The fields of its form that are marked data-draft are kept with it.
// Drafts hold customers' details, so they stay in this tab, and go when their writer signs out or another user signs in.

import { inform } from "./messages.js";

const { user } = document.body.dataset;
const read = () => JSON.parse(sessionStorage.drafts ?? "{}");

function change(edit) {
  const drafts = read();
  edit(drafts);
  sessionStorage.drafts = JSON.stringify(drafts);
}

function keyOf(box) {
  const action = box.form?.getAttribute("hx-post") ?? box.form?.getAttribute("action") ?? "";
  return [location.pathname, action.split("?")[0], box.id || box.name].join(" ");
}

// A box that comes with text edits something stored, and an old draft of that could undo a colleague's change.
const boxesIn = (scope) => [...scope.querySelectorAll("textarea")].filter((box) => !box.defaultValue);

const markedIn = (form) => [...(form?.querySelectorAll("[data-draft]") ?? [])];

function draftOf(box) {
  const fields = Object.fromEntries(markedIn(box.form).map(({ name }) => [name, box.form.elements[name].value]));
  return box.value.trim() ? { text: box.value, fields } : undefined;
}

function restoreFields(form, fields = {}) {
  for (const { name } of markedIn(form)) if (name in fields) form.elements[name].value = fields[name];
}

export function restoreDrafts() {
  const drafts = read();
  for (const box of boxesIn(document).filter((one) => !one.value && drafts[keyOf(one)])) {
    box.value = drafts[keyOf(box)].text;
    restoreFields(box.form, drafts[keyOf(box)].fields);
    box.closest("details")?.toggleAttribute("open", true);
    box.closest(".stray")?.removeAttribute("hidden");
  }
}

// On the window, so that it runs after the page has let one field fill in another.
addEventListener("input", ({ target }) => {
  const boxes = target.matches("[data-draft]") ? boxesIn(target.form) : [target];
  for (const box of boxes.filter((one) => user && one.matches("textarea") && !one.defaultValue)) {
    change((drafts) => (drafts[keyOf(box)] = draftOf(box)));
  }
});

document.addEventListener("htmx:beforeSend", ({ detail: { xhr, elt, requestConfig } }) => {
  if (requestConfig.verb === "get" || !elt.matches("form")) return;
  const sent = boxesIn(elt).map((box) => [keyOf(box), box.value]);
  xhr.addEventListener("load", () => {
    // A refresh is the answer to a session that has ended.
    if (xhr.status >= 300 || xhr.getResponseHeader("HX-Refresh")) return;
    change((drafts) => sent.forEach(([key, text]) => drafts[key]?.text === text && delete drafts[key]));
  });
});

// Whether a plain form arrived is known only on the next page.
addEventListener("submit", ({ target, defaultPrevented }) => {
  if (defaultPrevented) return;
  if (target.matches("[data-sign-out]")) return sessionStorage.removeItem("drafts");
  change((drafts) => boxesIn(target).forEach((box) => drafts[keyOf(box)] && (drafts[keyOf(box)].sent = true)));
});

if (user && sessionStorage.writer !== user) {
  sessionStorage.removeItem("drafts");
  sessionStorage.writer = user;
}
const refused = performance.getEntriesByType("navigation")[0].responseStatus >= 400 || document.querySelector(".toast.error");
const arrived = user && !refused;
change((drafts) => {
  for (const [key, draft] of Object.entries(drafts)) draft.sent && arrived ? delete drafts[key] : delete draft.sent;
});

const lastPage = sessionStorage.lastPage;
sessionStorage.lastPage = location.pathname;
if (user && lastPage !== location.pathname && Object.keys(read()).some((key) => key.startsWith(`${lastPage} `))) {
  inform("You left something unsent on the last page. It is kept there.", lastPage);
}
