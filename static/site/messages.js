// The short messages at the foot of the page.

const TOAST_SECONDS = 6;
const toasts = document.getElementById("messages");

function expire(toast) {
  toast.dataset.shown = "";
  toast.addEventListener("click", () => toast.remove());
  if (!toast.matches(".error")) setTimeout(() => toast.remove(), TOAST_SECONDS * 1000);
}

export function prepareMessages() {
  toasts.querySelectorAll(".toast:not([data-shown])").forEach(expire);
}

export function complain(text) {
  const toast = Object.assign(document.createElement("p"), { className: "toast error", textContent: text });
  document.querySelector(".toast.error")?.remove();
  // An open dialog covers the page's own messages.
  toast.role = "alert";
  (document.querySelector("dialog[open]") ?? toasts).append(toast);
  expire(toast);
}

// On the request itself, since an event from a button that a live refresh has replaced would never get here.
document.addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
  xhr.addEventListener("error", () => complain("SentryDesk cannot be reached. Check the connection and try again."));
  xhr.addEventListener("load", () => {
    if (xhr.status < 400 || xhr.status === 422) return;
    const plain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
    complain(plain ? xhr.responseText : `That did not work (error ${xhr.status}). Reload the page and try again.`);
  });
});
