
// The editor: the live panes, rows of rules and variants, UTM templates and uploads.

// showError puts the message of an error page into a place, and clears the place after a success.
async function showError(place, response) {
  place.hidden = response.ok;
  if (response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  place.textContent = page.querySelector("#problem")?.textContent ?? "That did not work. Is the file too large?";
}

function edited(element) {
  element.dispatchEvent(new Event("input", { bubbles: true }));
}

on("input", "[data-draft]", latest(async (form, signal) => {
  const response = await fetch(form.dataset.draft, { method: "POST", body: fieldsOf(form), signal });
  if (response.ok) document.getElementById("draft").innerHTML = await response.text();
}));

on("input", "#qr", latest(async (form, signal) => {
  const address = `${form.action}?${new URLSearchParams(new FormData(form))}&format=svg`;
  const response = await fetch(address, { signal });
  await showError(form.querySelector(":scope > .field-error"), response);
  if (response.ok) form.querySelector("img").src = address;
}));

// A browser cannot point at a mistake inside a closed section.
document.addEventListener("invalid", (event) => {
  for (let section; (section = event.target.closest("details:not([open])")); ) section.open = true;
}, true);

function clearRow(row) {
  row.querySelectorAll(".field-error").forEach((error) => error.remove());
  for (const input of row.querySelectorAll("input")) {
    if (input.type === "checkbox") input.checked = false;
    else input.value = "";
    input.removeAttribute("aria-invalid");
    input.removeAttribute("aria-describedby");
  }
}

// The number in a field's name is its row's place in the list.
function renumber(list) {
  list.querySelectorAll(".row").forEach((row, index) => {
    for (const element of row.querySelectorAll("*")) {
      for (const name of ["name", "id", "for", "aria-describedby"]) {
        if (element.hasAttribute(name)) element.setAttribute(name, element.getAttribute(name).replace(/\[\d+\]/, `[${index}]`));
      }
    }
  });
  edited(list);
}

on("click", "[data-add-row]", (button) => {
  const list = button.closest("[data-rows]");
  const row = list.querySelector(".row").cloneNode(true);
  clearRow(row);
  button.parentElement.before(row);
  renumber(list);
  row.querySelector("input").focus();
});

on("click", "[data-remove-row]", (button) => {
  const list = button.closest("[data-rows]");
  const row = button.closest(".row");
  if (list.querySelectorAll(".row").length > 1) row.remove();
  else clearRow(row);
  renumber(list);
  list.querySelector("[data-add-row]").focus();
});

on("click", "[data-raise-row]", (button) => {
  const row = button.closest(".row");
  row.after(row.previousElementSibling);
  renumber(row.parentElement);
});

on("click", "[data-utm]", (button) => {
  for (const name of ["source", "medium", "campaign", "term", "content"]) button.form.elements[`utm.${name}`].value = button.dataset[name];
  edited(button);
});

const typedTags = (form) => form.elements.tags.value.split(",").map((tag) => tag.trim()).filter(Boolean);

function markTags() {
  for (const pick of document.querySelectorAll("[data-tag]")) pick.ariaPressed = String(typedTags(pick.form).includes(pick.dataset.tag));
}
markTags();
on("input", "[name=tags]", markTags);

on("click", "[data-tag]", ({ form, dataset: { tag } }) => {
  const tags = new Set(typedTags(form));
  if (!tags.delete(tag)) tags.add(tag);
  form.elements.tags.value = [...tags].join(", ");
  edited(form.elements.tags);
});

// Leaving the page asks first while a long form holds typed work, which it does from the start if it was refused.
// The editor's tabs are pages too, and so is the answer to any other form on it.
let unsavedForm = document.querySelector("[data-unsaved]");
on("input", "[data-draft], [data-keep-edits]", (form) => (unsavedForm = form));
on("submit", "form", (form) => {
  if (form === unsavedForm || form.closest(".dialog")) unsavedForm = null;
});
addEventListener("beforeunload", (event) => {
  if (unsavedForm) event.preventDefault();
});

on("change", "[data-upload]", async (input) => {
  const [file] = input.files;
  if (!file) return;
  const body = new FormData();
  body.append("csrf", document.querySelector("[name=csrf]").value);
  body.append("ws", document.body.dataset.workspace);
  body.append("image", file);
  const response = await fetch("/-/links/images", { method: "POST", body }).catch(() => Response.error());
  await showError(input.nextElementSibling, response);
  if (!response.ok) return;
  const image = await response.json();
  const target = document.getElementById(input.dataset.upload);
  if (target instanceof HTMLSelectElement) target.add(new Option(file.name, image.id, false, true));
  else target.value = image.url;
  edited(target);
});
