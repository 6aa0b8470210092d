// What every page has. The scripts in this folder are served as one module, and pages work without them.

// on listens for an event on whatever matches the selector, now or later.
function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  });
}

// latest runs a request once typing pauses, and drops the one before it.
function latest(request) {
  let pending;
  return (subject) => {
    pending?.abort();
    const { signal } = (pending = new AbortController());
    // A part that cannot be fetched stays as it is; sending the form reports the cause.
    setTimeout(() => signal.aborted || request(subject, signal).catch(() => {}), 250);
  };
}

function announce(message) {
  document.getElementById("announcer").textContent = message;
}

document.cookie = `signpost_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=lax`;

// A server on plain http has no navigator.clipboard, and the copy event works everywhere.
on("click", "[data-copy]", (button) => {
  document.addEventListener("copy", (event) => {
    event.clipboardData.setData("text/plain", button.dataset.copy);
    event.preventDefault();
    button.classList.add("copied");
    announce("Copied");
    setTimeout(() => button.classList.remove("copied"), 2000);
  }, { once: true });
  document.execCommand("copy");
});

on("change", "[data-submit-on-change]", (_, event) => event.target.form.requestSubmit());

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
});
on("keydown", ".menu[open]", (menu, event) => {
  if (event.key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// An element with an id and data-refresh is replaced by its newer self, until that comes without the attribute.
async function refresh(element) {
  await new Promise((resolve) => setTimeout(resolve, 2000));
  if (document.hidden || element.contains(document.activeElement)) return refresh(element);
  const response = await fetch(element.dataset.refresh || location.href).catch(() => null);
  if (!response?.ok) return refresh(element);
  const newer = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(element.id);
  if (!newer) return;
  if (newer.isEqualNode(element)) return refresh(element);
  element.replaceWith(newer);
  if ("refresh" in newer.dataset) refresh(newer);
}
document.querySelectorAll("[data-refresh]").forEach(refresh);

// A page that answers a POST takes the address of one that can be reloaded.
const reloadable = document.querySelector("[data-address]");
if (reloadable) history.replaceState(null, "", reloadable.dataset.address);
