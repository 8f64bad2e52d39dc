// Every page works without this script. It adds the keys, and saves pasting a link and reloading.

function enter() {
  const door = document.getElementById("door");
  if (door && location.hash) {
    door.elements.link.value = location.hash;
    history.replaceState(null, "", "/");
    door.submit();
  }
}

async function refresh() {
  const live = document.getElementById("live");
  try {
    const reply = await fetch("?wait=true");
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("live");
    const passing = reply.status === 429 || reply.status >= 500;
    document.getElementById("offline").hidden = !passing;
    if (!passing && (!fresh || fresh.dataset.state !== live.dataset.state)) return location.reload();
    const inUse = live.matches(":has(:focus-visible, :active)") || String(getSelection());
    if (!passing && !live.dataset.state && !inUse) {
      const { scrollLeft, scrollTop } = document.getElementById("workers");
      live.replaceWith(fresh);
      document.getElementById("workers").scroll(scrollLeft, scrollTop);
    }
  } catch {
    document.getElementById("offline").hidden = false;
  }
  setTimeout(refresh, 1000 * live.dataset.seconds);
}

addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea")) return;
  document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toUpperCase())}"]`)?.click();
});

addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  // The second half of a double click can land on the next task.
  if (event.detail > 1) return event.preventDefault();
  if ("back" in button.dataset) history.back();
  if (button.dataset.copy) {
    const field = document.getElementById(button.dataset.copy);
    field.select();
    await navigator.clipboard.writeText(field.value);
    button.textContent = "Copied";
  }
});

addEventListener("submit", (event) => {
  if (event.target.dataset.confirm && !confirm(event.target.dataset.confirm)) event.preventDefault();
});

addEventListener("hashchange", enter);
enter();
if (document.getElementById("live")) setTimeout(refresh, 1000 * document.getElementById("live").dataset.seconds);
