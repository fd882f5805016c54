// Signing in and changing credentials replace the session. A second click would arrive with the old one, and the
// browser would throw away the first answer, which holds the new one.
const PATIENCE_MS = 10_000;
let sentAt = -Infinity;

document.addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < PATIENCE_MS) event.preventDefault();
  else sentAt = event.timeStamp;
});
addEventListener("pageshow", () => (sentAt = -Infinity));
