// The import form. Its preview comes into the page, so that the file stays chosen for the import that follows.

function importNotice(tone, text) {
  return Object.assign(document.createElement("p"), { className: `notice ${tone}`, textContent: text });
}

// The server reads the other fields before it streams the file, and the columns' menus stand below that.
on("formdata", "#import-form", (_, { formData }) => {
  const file = formData.get("file");
  formData.delete("file");
  formData.append("file", file);
});

on("submit", "#import-form", async (form, event) => {
  const slot = document.getElementById("import-preview");
  if (!slot) return;
  event.preventDefault();
  const previewing = "importPreview" in event.submitter.dataset;
  const waiting = importNotice("", previewing ? "Reading the file…" : "Sending the file…");
  slot.querySelector(":scope > .notice")?.remove();
  // Above the menus, the notice would move them while they are in use.
  previewing ? slot.append(waiting) : slot.prepend(waiting);
  const address = previewing ? event.submitter.formAction : form.action;
  const response = await fetch(address, { method: "POST", body: new FormData(form) }).catch(() => null);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  const report = page.getElementById("import-report");
  if (report && !page.getElementById("import-form")) return location.assign(response.url);
  if (!waiting.isConnected) return;
  renewSubmission(form);
  waiting.remove();
  if (!report) {
    const message = page.querySelector("[role=alert], .field-error, .solo p")?.textContent;
    return slot.prepend(importNotice("error", message ?? "The file could not be sent. Choose it again, and try once more."));
  }
  const focused = document.activeElement.id;
  slot.replaceChildren(report);
  document.getElementById(focused)?.focus({ preventScroll: true });
  if ("refresh" in report.dataset) refresh(report);
});

function previewImport(form) {
  renewSubmission(form);
  if (form.elements.file.value) form.requestSubmit(form.querySelector("[data-import-preview]"));
}

on("change", "#import-form", (form, event) => {
  const slot = document.getElementById("import-preview");
  const shown = slot?.hasChildNodes();
  // Another file or sheet has other columns.
  if (["file", "sheet"].includes(event.target.name)) slot?.replaceChildren();
  if (shown) previewImport(form);
});

on("change", "#columns select", (menu) => {
  const { field } = menu.selectedOptions[0].dataset;
  // The column that had the field goes back to the server's judgement, which asks again if it matters.
  for (const other of document.querySelectorAll("#columns select")) {
    if (field && other !== menu && other.selectedOptions[0]?.dataset.field === field) other.value = "";
  }
  previewImport(menu.form);
});
