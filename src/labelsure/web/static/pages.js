// Every page works without this script. It adds the keys, watches an image, and saves pasting a link and reloading.

function enter() {
  const signIn = document.getElementById("sign-in");
  if (signIn && location.hash) {
    signIn.elements.link.value = location.hash;
    history.replaceState(null, "", "/");
    signIn.submit();
  }
}

// Replaces only what has changed, so that the focus, a selection and scrolling stay as they are.
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const alike = old.cloneNode().isEqualNode(fresh.cloneNode()) && old.childNodes.length === fresh.childNodes.length;
  if (alike) [...fresh.childNodes].forEach((child, place) => patch(old.childNodes[place], child));
  else old.replaceWith(fresh);
}

async function refresh() {
  const live = document.getElementById("live");
  try {
    const reply = await fetch("?wait=true");
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("live");
    const passing = reply.status === 429 || reply.status >= 500;
    document.getElementById("offline").hidden = !passing;
    if (!passing && (!fresh || fresh.dataset.state !== live.dataset.state)) return location.reload();
    if (!passing && !live.dataset.state) {
      const focused = document.activeElement;
      fresh.querySelectorAll("noscript").forEach((fallback) => fallback.replaceChildren());
      patch(live, fresh);
      if (!focused.isConnected) twin(focused)?.focus({ preventScroll: true });
    }
  } catch {
    document.getElementById("offline").hidden = false;
  }
  setTimeout(refresh, 1000 * live.dataset.seconds);
}

function twin(old) {
  return document.getElementById(old.id) ?? [...document.links].find((link) => link.href === old.href);
}

// No answer is taken until the image is seen.
function watchImage() {
  const image = document.getElementById("image");
  const shown = image.complete && image.naturalWidth > 0;
  document.getElementById("choices").disabled = document.getElementById("enlarge").hidden = !shown;
  document.getElementById("image-loading").hidden = image.complete;
  document.getElementById("image-broken").hidden = shown || !image.complete;
  // It fits the screen's height, unless that would make it too narrow to read.
  if (shown) image.style.maxWidth = `max(18rem, ${(45 * image.naturalWidth) / image.naturalHeight}vh)`;
  image.onload = image.onerror = watchImage;
}

addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea")) return;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toUpperCase())}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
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
  const form = event.target;
  const tooSoon = form.closest(".fresh")?.getAnimations().length;
  if (tooSoon || (form.dataset.confirm && !confirm(form.dataset.confirm))) event.preventDefault();
});

addEventListener("hashchange", enter);
enter();
// Unlike autofocus, this leaves a long task at its start.
if (!document.querySelector("[autofocus]")) document.getElementById("question")?.focus({ preventScroll: true });
if (document.getElementById("image")) watchImage();
if (document.getElementById("live")) setTimeout(refresh, 1000 * document.getElementById("live").dataset.seconds);
