
// Reports: one breakdown of a card at a time, and the chart by keyboard.

on("click", "[data-tabs] .tabs button", (chosen) => {
  const panels = chosen.closest("[data-tabs]").querySelectorAll(".panel");
  [...chosen.parentElement.children].forEach((tab, index) => {
    tab.ariaPressed = String(tab === chosen);
    panels[index].classList.toggle("current", tab === chosen);
  });
});

on("keydown", ".point", (point, event) => {
  const points = [...point.parentElement.querySelectorAll(".point")];
  const at = points.indexOf(point);
  const next = points[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: points.length - 1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  [point.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
});
