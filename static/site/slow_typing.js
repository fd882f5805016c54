// Somebody who types slowly can set off a shortcut with a word's first letter, and go on typing on the page that it
// opens, which may be another customer's. So if the keys go on there with no time to read, nothing is sent unasked.

import { complain } from "./messages.js";

const LOADING_MS = 30_000;
const READING_MS = 2_000;

const left = JSON.parse(sessionStorage.leftByKey ?? "null");
const arrivedAt = Date.now();
let inDoubt = left && left.path !== location.pathname && arrivedAt - left.at < LOADING_MS;
sessionStorage.removeItem("leftByKey");

addEventListener("keydown", () => (inDoubt &&= Date.now() - arrivedAt < READING_MS), { once: true });
addEventListener("pointerdown", () => (inDoubt = false));

// Only a page with a box for words can be the one that they were meant for.
export function leaveByKey() {
  if (document.querySelector("main textarea")) {
    sessionStorage.leftByKey = JSON.stringify({ path: location.pathname, at: Date.now() });
  }
}

export function mayStillBeTyping() {
  if (!inDoubt) return false;
  inDoubt = false;
  const title = document.querySelector("h1").innerText;
  complain(`You began to type on another page. This is ${title}. Nothing was sent: to send it, press Ctrl+Enter again.`);
  return true;
}
