// A form marked data-download is sent from here, so that a refusal shows on the page and its filters stay as typed.

import { complain } from "./messages.js";

async function download(form) {
  const request = { method: "POST", body: new FormData(form), headers: { "X-Download": "1" }, redirect: "manual" };
  const answer = await fetch(form.getAttribute("action") || location.pathname, request);
  if (answer.type === "opaqueredirect") return location.reload(); // to sign in again
  if (!answer.ok) {
    const plain = answer.headers.get("Content-Type")?.startsWith("text/plain");
    return complain(plain ? await answer.text() : `That did not work (error ${answer.status}). Reload the page and try again.`);
  }
  document.querySelector(".toast.error")?.remove();
  const [, name] = answer.headers.get("Content-Disposition").match(/filename="(.+)"/);
  const href = URL.createObjectURL(await answer.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-download]")) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  download(form)
    .catch(() => complain("SentryDesk cannot be reached. Check the connection and try again."))
    .finally(() => (form.ariaBusy = null));
});
