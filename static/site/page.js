// Behaviour that every page shares: dialogs, the drawer, tabs, messages and live elements.

import "./downloads.js";
import "./keys.js";
import "./second_clicks.js";
import { restoreDrafts } from "./drafts.js";
import { prepareViewers } from "./graph.js";
import { follow } from "./live.js";
import { prepareMessages } from "./messages.js";

const drawer = document.getElementById("drawer");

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
document.addEventListener("htmx:afterSettle", prepareNew);
function prepareNew() {
  prepareViewers();
  prepareMessages();
  restoreDrafts();
  for (const element of document.querySelectorAll("[data-live]:not([data-connection])")) {
    element.dataset.connection = "opening";
    follow(element);
  }
}

prepareNew();
