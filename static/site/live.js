// An element with data-live="/ws/..." gets a "live" event for each message, with the message as its detail.
// Given data-after="SEQUENCE", a dropped connection resumes after the last event seen, and fires "resumed".

const FORBIDDEN = 4403;

export function follow(element, failures = 0) {
  if (!element.isConnected) return;
  const url = new URL(element.dataset.live, location.href.replace(/^http/, "ws"));
  if (element.dataset.after) url.searchParams.set("after", element.dataset.after);
  const socket = new WebSocket(url);
  socket.onopen = () => {
    if (failures) element.dispatchEvent(new Event("resumed"));
    failures = 0;
    element.dataset.connection = "open";
  };
  socket.onmessage = ({ data }) => {
    if (!element.isConnected) return socket.close();
    const detail = JSON.parse(data);
    if (detail.sequence) element.dataset.after = detail.sequence;
    element.dispatchEvent(new CustomEvent("live", { detail, bubbles: true }));
  };
  socket.onclose = ({ code }) => {
    element.dataset.connection = "lost";
    if (code === FORBIDDEN) location.reload();
    else setTimeout(follow, Math.min(15000, 500 * 2 ** failures), element, failures + 1);
  };
}
