// Keep the page up to date, without losing what the person has typed or swapping what they are about to accept.
//
//   data-poll      on the body: the address to ask for news
//   data-live      a region that is replaced by the server's newer one
//   data-cards     a list of records, each replaced only at the person's word
//   data-load      a slow part, fetched once from that address
//   data-in-place  a form that is sent without leaving the page
"use strict";
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const byId = (id) => document.getElementById(id);
  const served = new WeakMap(all("[data-live]").map((region) => [region, region.innerHTML]));
  let acts = 0; // News that was asked for before the person's latest act is out of date.
  let acting = false;

  async function get(address, options) {
    try {
      const response = await fetch(address, options);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const ours = Boolean(page.getElementById("main"));
      byId("offline").hidden = ours;
      return ours ? { page, ok: response.ok } : {};
    } catch {
      byId("offline").hidden = false;
      return {};
    }
  }

  const fields = (root) => all("textarea, input:not([type=hidden])", root);
  const isTyped = (field) => (field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue);

  function swap(old, fresh) {
    const focused = old.contains(document.activeElement) && document.activeElement;
    const typed = fields(old).filter(isTyped);
    old.replaceWith(fresh);
    for (const field of typed) Object.assign(byId(field.id) ?? {}, { value: field.value, checked: field.checked });
    if (!focused) return;
    const twin = byId(focused.id) ?? all("a", fresh).find((link) => link.href === focused.href);
    (twin && !twin.disabled ? twin : byId(focused.closest("[data-item]")?.id))?.focus({ preventScroll: !acting });
  }

  // The notice lies over the card's first line, so that nothing moves under the pointer.
  function setAside(card, text) {
    card.querySelector(".aside")?.remove();
    if (!text) return null;
    return card.appendChild(Object.assign(document.createElement("p"), { className: "notice aside", role: "status", textContent: text }));
  }

  function markChanged(card) {
    if (card.querySelector(".aside button")) return;
    const button = Object.assign(document.createElement("button"), { textContent: "Show the change" });
    setAside(card, "This has changed. ").append(button);
    button.addEventListener("click", async () => {
      const { page } = await get(card.dataset.afresh);
      if (page) showAfresh(card, page);
    });
  }

  function showAfresh(card, page) {
    const fresh = page.getElementById(card.id);
    if (!fresh) return say(page.getElementById("refusal"));
    swap(card, fresh);
    if (!fresh.contains(document.activeElement)) fresh.focus();
    loadParts();
  }

  function setGone(card, gone) {
    if (card.classList.contains("gone") === gone) return;
    card.classList.toggle("gone", gone);
    for (const button of all("form button", card)) button.disabled = gone;
    setAside(card, gone && "This was settled elsewhere.");
  }

  function mergeCards(list, freshList, settled) {
    const fresh = new Map([...freshList.children].map((card) => [card.id, card]));
    const paged = freshList.ownerDocument.querySelector(".pager"); // A card may only have moved to the next page.
    for (const card of [...list.children]) {
      const twin = fresh.get(card.id);
      fresh.delete(card.id);
      if (card === settled && twin) {
        card.replaceWith(twin);
      } else if (card === settled || (settled && !twin && !fields(card).some(isTyped))) {
        card.remove();
      } else if (settled && twin?.dataset.version === card.dataset.version && twin.dataset.need !== card.dataset.need) {
        swap(card, twin);
      } else {
        setGone(card, !twin && !paged);
        if (twin && twin.dataset.version !== card.dataset.version) markChanged(card);
      }
    }
    list.append(...fresh.values());
  }

  function merge(page, settled) {
    if (byId("cards") && page.getElementById("cards")) mergeCards(byId("cards"), page.getElementById("cards"), settled);
    for (const region of all("[data-live]")) {
      const fresh = page.getElementById(region.id);
      if (!fresh || fresh.innerHTML === served.get(region) || region.querySelector(".dragged")) continue;
      served.set(fresh, fresh.innerHTML);
      swap(region, fresh);
    }
    const waiting = byId("waiting").textContent.trim();
    document.title = (waiting ? `(${waiting}) ` : "") + document.title.replace(/^\(.*?\) /, "");
    loadParts();
  }

  function loadParts() {
    const parts = all("[data-load]:not([aria-busy])");
    for (const part of parts) part.ariaBusy = "true";
    for (const address of new Set(parts.map((part) => part.dataset.load))) {
      get(address).then(({ page }) => {
        for (const part of parts.filter((each) => each.dataset.load === address)) {
          const fresh = page?.getElementById(part.id) ?? page?.getElementById("refusal")?.cloneNode(true);
          if (fresh) part.replaceWith(fresh);
          else part.ariaBusy = "false";
        }
        byId(location.hash.slice(1))?.scrollIntoView(); // What has come in may have pushed it down.
      });
    }
  }

  let fading;
  function say(message) {
    message?.setAttribute("class", "toast");
    byId("said").replaceChildren(message ?? "");
    clearTimeout(fading);
    fading = setTimeout(() => byId("said").replaceChildren(), 8000);
  }

  async function act(form, submitter) {
    const card = form.closest("[data-version]");
    const body = new URLSearchParams(new FormData(form, submitter));
    const { page, ok } = await get(form.getAttribute("action"), { method: "POST", body });
    if (!page) return;
    if (!ok) return card ? showAfresh(card, page) : say(page.getElementById("refusal"));
    const near = card ? [card, card.nextElementSibling, card.previousElementSibling] : [];
    for (const box of all(`[form="${form.getAttribute("id")}"]:checked`)) box.closest("[data-version]").remove();
    form.reset();
    merge(page, card);
    say(page.querySelector("#said p"));
    if (card) (near.map((each) => byId(each?.id)).find(Boolean) ?? document.querySelector("[data-item]") ?? byId("main")).focus();
  }

  document.addEventListener("submit", async (event) => {
    if (!event.target.matches("[data-in-place]")) return;
    event.preventDefault();
    if (acting) return;
    acting = true;
    acts += 1;
    await act(event.target, event.submitter).finally(() => (acting = false));
  });

  // The second click of a double click would land on the next record, which has moved up unread.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("[data-version] button")) event.preventDefault();
  });

  let timer;
  async function poll() {
    const [asked, started] = [acting ? -1 : acts, performance.now()];
    const { page, ok } = await get(document.body.dataset.poll);
    if (ok && asked === acts) merge(page);
    clearTimeout(timer);
    timer = setTimeout(poll, Math.max(document.hidden ? 20000 : 2000, 10 * (performance.now() - started)));
  }
  timer = setTimeout(poll, 2000);
  document.addEventListener("visibilitychange", () => document.hidden || poll());

  const here = new URL(location);
  if (here.searchParams.has("did")) {
    for (const name of ["did", "on"]) here.searchParams.delete(name);
    history.replaceState(null, "", here);
    say(document.querySelector("#said p"));
  }
  loadParts();
})();
