
// The list of links: pasting a URL, searching, selecting many, and starring one without losing the place.

// A URL that is pasted anywhere on the page goes into the field that shortens it.
on("paste", "body", (_, event) => {
  const field = document.querySelector(".quick [name=url]");
  if (!field || event.target.matches("input")) return;
  event.preventDefault();
  field.value = event.clipboardData.getData("text/plain");
  field.focus();
});

on("input", ".search input", latest(async ({ form }, signal) => {
  const address = `${form.action}?${new URLSearchParams(new FormData(form))}`;
  const response = await fetch(address, { signal });
  const results = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("results");
  if (!results) return;
  document.getElementById("results").replaceWith(results);
  showAddress(address);
  announce(`Links shown: ${results.querySelectorAll(".links > li").length}`);
}));

function showSelection(list, changed) {
  const all = list.querySelector("[data-select-all]");
  if (!all) return;
  const boxes = [...list.querySelectorAll("[name=id]")];
  if (changed === all) for (const box of boxes) box.checked = all.checked;
  const count = boxes.filter((box) => box.checked).length;
  all.checked = count === boxes.length;
  all.indeterminate = count > 0 && !all.checked;
  list.querySelector("[data-selected]").textContent = count ? `${count} selected` : "Select all";
}
on("change", ".list", (list, event) => showSelection(list, event.target));
for (const list of document.querySelectorAll(".list")) showSelection(list);

on("click", ".star", async (star, event) => {
  event.preventDefault();
  const body = new URLSearchParams({ csrf: star.form.elements.csrf.value, ws: document.body.dataset.workspace, starred: star.value });
  const response = await fetch(star.formAction, { method: "POST", body, redirect: "manual" }).catch(() => null);
  // Sent the ordinary way, the form shows what went wrong.
  if (response?.type !== "opaqueredirect") return star.form.requestSubmit(star);
  star.ariaPressed = body.get("starred");
  star.value = String(body.get("starred") !== "true");
});
