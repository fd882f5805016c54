// Behaviour that every page shares: dialogs, the drawer, tabs, messages and live elements.

import "./keys.js";
import { prepareViewers } from "./graph.js";
import { follow } from "./live.js";

const TOAST_SECONDS = 6;
const toasts = document.getElementById("messages");
const drawer = document.getElementById("drawer");

function expire(toast) {
  toast.dataset.shown = "";
  toast.addEventListener("click", () => toast.remove());
  if (!toast.matches(".error")) setTimeout(() => toast.remove(), TOAST_SECONDS * 1000);
}

function complain(text) {
  const toast = Object.assign(document.createElement("p"), { className: "toast error", textContent: text });
  document.querySelector(".toast.error")?.remove();
  // An open dialog covers the page's own messages.
  toast.role = "alert";
  (document.querySelector("dialog[open]") ?? toasts).append(toast);
  expire(toast);
}

function selectTab(chosen) {
  for (const tab of chosen.closest("[role=tablist]").querySelectorAll("[role=tab]")) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  chosen.focus({ preventScroll: true });
  chosen.dispatchEvent(new Event("selected", { bubbles: true }));
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-open]");
  if (opener) {
    const dialog = document.getElementById(opener.dataset.open);
    dialog.dispatchEvent(new Event("opening"));
    dialog.showModal();
  }
  target.closest("[data-close]")?.closest("dialog").close();
  const tab = target.closest("[role=tab]");
  if (tab) selectTab(tab);
});

document.addEventListener("keydown", ({ target, key }) => {
  if (!target.matches("[role=tab]")) return;
  if (key === "ArrowRight") target.nextElementSibling?.click();
  if (key === "ArrowLeft") target.previousElementSibling?.click();
});

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target.id !== "drawer-body") return;
  if (!drawer.open) drawer.showModal();
  drawer.scrollTop = 0;
});
document.addEventListener("htmx:sendError", () => complain("SentryDesk cannot be reached. Check the connection and try again."));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const plain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  complain(plain ? xhr.responseText : `That did not work (error ${xhr.status}). Reload the page and try again.`);
});

document.addEventListener("htmx:afterSettle", prepareNew);
function prepareNew() {
  prepareViewers();
  toasts.querySelectorAll(".toast:not([data-shown])").forEach(expire);
  for (const element of document.querySelectorAll("[data-live]:not([data-connection])")) {
    element.dataset.connection = "opening";
    follow(element);
  }
}

prepareNew();
