// The count of unread notices at the top of every page. A failure is left for the user's own next step to report.

const badge = document.getElementById("unread");

async function update() {
  if (document.hidden) return;
  const answer = await fetch(badge.dataset.source, { redirect: "manual" });
  const { unread } = await answer.json();
  badge.textContent = unread;
  badge.hidden = !unread;
}

const quietly = () => update().catch(() => {});
document.addEventListener("visibilitychange", quietly);
setInterval(quietly, 30_000);
quietly();
