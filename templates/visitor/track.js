// Keeps a short link's click id in a cookie of this site, and puts it into the site's forms.
// With data-consent="wait" it does neither until signpost.consent(true). It sends nothing anywhere.
(() => {
  const name = "sp_click";
  const { consent, domain, days = 90 } = document.currentScript.dataset;
  const find = (text) => text.match(/(?:^|[?&; ])sp_click=([\w-]{1,100})/)?.[1];
  let allowed = consent === undefined;
  let id = find(location.search) || find(document.cookie) || "";

  const clickId = () => (allowed ? id : "");

  function store(seconds) {
    document.cookie = `${name}=${seconds ? id : ""}; max-age=${seconds}; path=/; samesite=lax` +
      (domain ? `; domain=${domain}` : "") + (location.protocol === "https:" ? "; secure" : "");
  }

  function fill(form) {
    const own = form.querySelector(`[name=${name}]`);
    // Another site's form gets the id only if it has the field.
    const target = new URL(form.getAttribute("action") || "", location.href);
    if (own) own.value = clickId();
    else if (clickId() && target.origin === location.origin) {
      form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value: id }));
    }
  }

  function apply() {
    if (clickId() && id !== find(document.cookie)) store(days * 86400);
    document.querySelectorAll("form").forEach(fill);
  }

  window.signpost = {
    clickId,
    consent(given = true) {
      if (!(allowed = given)) store(0);
      apply();
    },
  };
  apply();
  addEventListener("DOMContentLoaded", apply);
  addEventListener("submit", (event) => fill(event.target), true);
})();
