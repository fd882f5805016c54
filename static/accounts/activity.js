// Marks the requests that follow a click or a key press. The others do not keep a session alive.
document.addEventListener("htmx:configRequest", (event) => {
  if (navigator.userActivation?.isActive) event.detail.headers["X-User-Activity"] = "1";
});

// Typing is activity too, or a long form would be lost to the idle limit.
let reportedAt = Date.now();
document.addEventListener("input", () => {
  if (Date.now() - reportedAt < 60_000) return;
  reportedAt = Date.now();
  fetch("/accounts/", { method: "HEAD", headers: { "HX-Request": "true", "X-User-Activity": "1" } }).catch(() => {});
});
