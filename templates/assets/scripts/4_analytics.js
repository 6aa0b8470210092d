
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
const partLoader = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    partLoader.unobserve(target);
    loadPart(target);
  }
}, { rootMargin: "400px" });

async function loadPart(part) {
  part.ariaBusy = "true";
  const response = await fetch(part.dataset.load).catch(() => null);
  part.ariaBusy = null;
  if (response?.ok) part.outerHTML = await response.text();
}
document.querySelectorAll("[data-load]").forEach((part) => partLoader.observe(part));

// The form for a filter suggests the top lines of its dimension.
const suggestValues = latest(async (form, signal) => {
  const list = form.querySelector("datalist");
  const address = new URL(list.dataset.values, location.href);
  address.searchParams.set("show", form.elements.dimension.value);
  address.searchParams.delete(form.elements.dimension.value);
  list.replaceChildren();
  const part = new DOMParser().parseFromString(await (await fetch(address, { signal })).text(), "text/html");
  list.replaceChildren(...[...part.querySelectorAll(".bars .truncate")].map((line) => new Option("", line.title)));
});
on("click", "#add-filter:not([open]) summary", (summary) => suggestValues(summary.nextElementSibling));
on("change", "#add-filter [name=dimension]", (menu) => suggestValues(menu.form));

on("keydown", ".point", (point, event) => {
  const points = [...point.parentElement.querySelectorAll(".point")];
  const at = points.indexOf(point);
  const next = points[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: points.length - 1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  [point.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
});
