// On a phone the settings' navigation scrolls sideways, and starts at the current screen.
for (const current of document.querySelectorAll(".settings .subnav [aria-current]")) {
  current.parentElement.scrollLeft = current.offsetLeft - (current.parentElement.clientWidth - current.offsetWidth) / 2;
}

for (const zones of document.querySelectorAll("#time-zones")) {
  zones.append(...Intl.supportedValuesOf("timeZone").map((name) => new Option(name)));
  zones.closest("form").elements.timeZone.setAttribute("list", zones.id);
}

// A preview comes into the page, so that the file stays chosen for the import that follows.
on("submit", "#import-form", async (form, event) => {
  const slot = document.getElementById("import-preview");
  const notice = (tone, text) => Object.assign(document.createElement("p"), { className: `notice ${tone}`, textContent: text });
  if (!("importPreview" in event.submitter.dataset)) return slot.prepend(notice("", "Sending the file…"));
  event.preventDefault();
  const waiting = notice("", "Reading the file…");
  slot.replaceChildren(waiting);
  const html = await fetch(event.submitter.formAction, { method: "POST", body: new FormData(form) })
    .then((response) => response.text())
    .catch(() => "");
  renewSubmission(form);
  if (!waiting.isConnected) return;
  const page = new DOMParser().parseFromString(html, "text/html");
  const report = page.getElementById("import-report");
  const refusal = page.querySelector("[role=alert], .field-error, .solo p")?.textContent;
  slot.replaceChildren(report ?? notice("error", refusal ?? "The file could not be sent. Choose it again, and try once more."));
  if (report && "refresh" in report.dataset) refresh(report);
});
on("change", "#import-form", () => document.getElementById("import-preview").replaceChildren());
