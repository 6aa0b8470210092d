// On a phone the settings' navigation scrolls sideways, and starts at the current screen.
for (const current of document.querySelectorAll(".settings .subnav [aria-current]")) {
  current.parentElement.scrollLeft = current.offsetLeft - (current.parentElement.clientWidth - current.offsetWidth) / 2;
}

for (const zones of document.querySelectorAll("#time-zones")) {
  zones.append(...Intl.supportedValuesOf("timeZone").map((name) => new Option(name)));
  zones.closest("form").elements.timeZone.setAttribute("list", zones.id);
}
