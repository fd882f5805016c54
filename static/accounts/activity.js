// Marks the requests that follow a click or a key press. The others do not keep a session alive.
document.addEventListener("htmx:configRequest", (event) => {
  if (navigator.userActivation?.isActive) event.detail.headers["X-User-Activity"] = "1";
});
