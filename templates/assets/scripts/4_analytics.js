
// Reports: one breakdown of a card at a time, and the chart by keyboard.

function showTab(chosen) {
  for (const tab of chosen.parentElement.children) {
    tab.ariaPressed = String(tab === chosen);
    document.getElementById(tab.getAttribute("aria-controls")).classList.toggle("current", tab === chosen);
  }
}

// A card keeps its tab from page to page, since every filter leads to a new one.
on("click", "[data-tabs] .tabs button", (chosen) => {
  showTab(chosen);
  sessionStorage.setItem(`tab ${chosen.closest("[data-tabs]").ariaLabel}`, chosen.getAttribute("aria-controls"));
});
for (const card of document.querySelectorAll("[data-tabs]")) {
  const remembered = card.querySelector(`[aria-controls="${sessionStorage.getItem(`tab ${card.ariaLabel}`)}"]`);
  if (remembered && !card.querySelector(`[id="${CSS.escape(location.hash.slice(1))}"]`)) showTab(remembered);
}

// A part that cannot be fetched keeps its link, which leads to the cause.
const partLoader = new IntersectionObserver(async (entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    partLoader.unobserve(target);
    const response = await fetch(target.dataset.load).catch(() => null);
    if (response?.ok) target.outerHTML = await response.text();
  }
}, { rootMargin: "400px" });
document.querySelectorAll("[data-load]").forEach((part) => partLoader.observe(part));

on("keydown", ".point", (point, event) => {
  const points = [...point.parentElement.querySelectorAll(".point")];
  const at = points.indexOf(point);
  const next = points[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: points.length - 1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  [point.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
});
