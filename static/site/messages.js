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

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const withdraw = (selector, scope = document) => scope.querySelectorAll(selector).forEach((toast) => toast.remove());

export function inform(text, href) {
  const toast = make("p", { className: "toast info", textContent: `${text} ` });
  toast.append(make("a", { href, textContent: "Return to it" }));
  toasts.append(toast);
  expire(toast);
}

export function complain(text, cause = "") {
  const toast = make("p", { className: `toast error ${cause}`, textContent: text, role: "alert" });
  withdraw(".toast.error");
  // An open dialog covers the page's own messages.
  (document.querySelector("dialog[open]") ?? toasts).append(toast);
  expire(toast);
}

// On the request itself, since an event from a button that a live refresh has replaced would never get here.
document.addEventListener("htmx:beforeSend", ({ detail: { xhr, requestConfig } }) => {
  // What the user does next ends an error. What the page asks for by itself ends only one of its own.
  const usersOwn = requestConfig.verb !== "get" || requestConfig.triggeringEvent?.isTrusted;
  xhr.addEventListener("error", () => complain("SentryDesk cannot be reached. Check the connection and try again.", "passing"));
  xhr.addEventListener("load", () => {
    if (xhr.status < 400 || xhr.status === 422) return withdraw(usersOwn ? ".toast.error" : ".toast.passing");
    const plain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
    const text = plain ? xhr.responseText : `That did not work (error ${xhr.status}). Reload the page and try again.`;
    complain(text, usersOwn ? "" : "passing");
  });
});
// A page's standing warnings say why it would refuse. Once they are gone, so is the cause of its refusal.
document.addEventListener("htmx:oobBeforeSwap", ({ detail: { target, fragment } }) => {
  const lifted = target.id === "warnings" && target.children.length && !fragment.querySelector("#warnings > *");
  if (lifted) withdraw(".toast.error");
});
document.addEventListener("close", ({ target }) => withdraw(".toast.error", target), { capture: true });
