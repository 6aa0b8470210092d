const device = document.getElementById("device");
if (device) location.replace(navigator.maxTouchPoints > 1 ? device.href.replace(/mac$/, "ipad") : device.href);
const app = document.querySelector("#app[data-try]");
if (app) {
  const timer = setTimeout(() => document.hidden || location.replace(document.getElementById("fallback").href), 2500);
  for (const event of ["visibilitychange", "pagehide", "blur"]) addEventListener(event, () => clearTimeout(timer), true);
  location.href = app.href;
}
