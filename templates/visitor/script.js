const byId = (id) => document.getElementById(id);

// An iPad says that it is a Mac, and a large Android tablet that it runs Linux. A Mac has no touch screen,
// but a Linux laptop may, so that also needs to lack a mouse or to have a phone's processor.
function device() {
  if (navigator.maxTouchPoints < 2) return "desktop";
  if (navigator.userAgent.includes("Macintosh")) return "ipad";
  return /arm|aarch/.test(navigator.platform) || matchMedia("(pointer: coarse)").matches ? "android" : "desktop";
}
const onThisDevice = (url) => url.replace(/desktop$/, device()) + location.hash;
if (byId("device")) location.replace(onThisDevice(byId("device").href));
for (const form of document.forms) form.action = onThisDevice(form.action);

const carried = byId("carried");
if (carried && navigator.clipboard) {
  carried.hidden = false;
  for (const button of document.querySelectorAll("[data-carry]")) {
    button.addEventListener("click", () => navigator.clipboard.writeText(carried.dataset.link).catch(() => {}));
  }
}

const app = byId("app");
// "Open in browser" in any app's menu, like a reload, takes the page's address, so that must say the visit is counted.
if (app) history.replaceState(null, "", new URL(app.dataset.address).search + location.hash);

const copy = byId("copy");
if (copy) {
  copy.hidden = false;
  copy.addEventListener("click", () => {
    byId("resume").select();
    // Built-in browsers often refuse the clipboard API, and allow this.
    if (document.execCommand("copy")) copy.textContent = copy.dataset.done;
  });
}

// Whoever comes back from the fallback must not be sent there again.
const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
if (app?.hasAttribute("data-try") && !document.hidden && !cameBack) {
  const timer = setTimeout(() => document.hidden || location.replace(byId("fallback").href), 2500);
  for (const event of ["visibilitychange", "pagehide", "blur", "click"]) addEventListener(event, () => clearTimeout(timer), true);
  location.href = app.href;
}
