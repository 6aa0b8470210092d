const byId = (id) => document.getElementById(id);

// An iPad says that it is a Mac, and only its touch screen gives it away.
const onThisDevice = (url) => (navigator.maxTouchPoints > 1 ? url.replace(/mac$/, "ipad") : url) + location.hash;
if (byId("device")) location.replace(onThisDevice(byId("device").href));
for (const form of document.forms) form.action = onThisDevice(form.action);

const carried = byId("carried");
if (carried && navigator.clipboard) {
  carried.hidden = false;
  for (const button of document.querySelectorAll("[data-carry]")) {
    button.addEventListener("click", () => navigator.clipboard.writeText(carried.dataset.link).catch(() => {}));
  }
}

const resume = byId("resume"), copy = byId("copy");
if (resume) {
  // The app's own menu opens the address that the page has, so that must say the visit is counted.
  history.replaceState(null, "", new URL(resume.value).search + location.hash);
  copy.hidden = false;
  copy.addEventListener("click", () => {
    resume.select();
    // Built-in browsers often refuse the clipboard API, and allow this.
    if (document.execCommand("copy")) copy.textContent = copy.dataset.done;
  });
}

const app = document.querySelector("[data-try]");
if (app && !document.hidden) {
  const timer = setTimeout(() => document.hidden || location.replace(byId("fallback").href), 2500);
  for (const event of ["visibilitychange", "pagehide", "blur", "click"]) addEventListener(event, () => clearTimeout(timer), true);
  location.href = app.href;
}
