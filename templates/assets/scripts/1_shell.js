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
  if (document.hidden || element.contains(document.activeElement) || element.querySelector("details[open]")) return refresh(element);
  const response = await fetch(element.dataset.refresh || location.href).catch(() => null);
  if (!response?.ok) return refresh(element);
  const newer = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(element.id);
  if (!newer) return;
  // Every answer has a new submission id, which is no change.
  const shown = element.querySelector("[name=submission]")?.value;
  const comparable = newer.cloneNode(true);
  for (const field of comparable.querySelectorAll("[name=submission]")) field.value = shown;
  if (comparable.isEqualNode(element)) return refresh(element);
  element.replaceWith(newer);
  if ("refresh" in newer.dataset) refresh(newer);
}
document.querySelectorAll("[data-refresh]").forEach(refresh);

// showAddress puts the page's workspace into its address. Links, images and requests inherit it from there
// as their Referer, so they stay in this workspace when another tab switches.
function showAddress(address) {
  const url = new URL(address, location.href);
  url.searchParams.set("ws", document.body.dataset.workspace);
  history.replaceState(null, "", url);
}

if (document.body.dataset.workspace) {
  // A page that answers a form takes an address that can be reloaded: its own choice, or that of the form's page.
  const formPage = "answersForm" in document.body.dataset && document.referrer.startsWith(`${location.origin}/`) && document.referrer;
  showAddress(document.querySelector("[data-address]")?.dataset.address || formPage || location.href);
}

// The server answers a repeated submission with its first answer, so a form that is used anew needs another id.
function renewSubmission(scope) {
  for (const field of scope.querySelectorAll("[name=submission]")) field.value = crypto.getRandomValues(new BigUint64Array(2)).join("-");
}
on("input", "form:has([type=file][name])", renewSubmission);

// fieldsOf returns a form's fields for a request that changes nothing, or is safe to repeat as it is.
function fieldsOf(form) {
  const fields = new URLSearchParams(new FormData(form));
  fields.delete("submission");
  return fields;
}
