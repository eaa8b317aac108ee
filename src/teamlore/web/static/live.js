// Keep the page up to date, without losing what the person has typed or swapping what they are about to accept.
//
//   data-poll      on the body: the address to ask for news
//   data-live      a region that is replaced by the server's newer one
//   data-cards     a list of records, each replaced only at the person's word
//   data-load      a slow part, fetched once from that address
"use strict";
const live = (() => {
  const served = new WeakMap(all("[data-live]").map((region) => [region, region.innerHTML]));
  let acts = 0; // Odd while the person's act is under way. News that was asked for before it ended is out of date.

  async function get(address, options) {
    const response = await fetch(address, options).catch(() => null);
    const text = await response?.text().catch(() => "");
    const page = new DOMParser().parseFromString(text ?? "", "text/html");
    const isOurs = Boolean(page.getElementById("main"));
    setOffline(!isOurs, Boolean(options));
    return isOurs ? { page, ok: response.ok, url: new URL(response.url) } : {};
  }

  // Only the failure of something that was sent may interrupt typing.
  function setOffline(isOffline, wasSent) {
    const notice = byId("offline");
    const isNews = isOffline && notice.hidden && !isInForm(document.activeElement);
    if (!isOffline && document.activeElement === notice) (byId(lastItem) ?? byId("main")).focus({ preventScroll: true });
    notice.hidden = !isOffline;
    if (isNews || (isOffline && wasSent)) alertTo(notice);
  }

  function swap(old, fresh) {
    const focused = old.contains(document.activeElement) && document.activeElement;
    old.replaceWith(fresh);
    drafts.restore(fresh);
    if (!focused) return;
    const twin = byId(focused.id) ?? all("a", fresh).find((link) => link.href === focused.href);
    (twin && !twin.disabled ? twin : byId(focused.closest("[data-item]")?.id))?.focus({ preventScroll: acts % 2 === 0 });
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
    if (fresh) swap(card, fresh);
    else setGone(card, page.getElementById("refusal").textContent);
    alertTo((fresh ?? card).querySelector("[role=alert], .change, .aside") ?? fresh);
    loadParts();
  }

  function setGone(card, why) {
    if (!why && !card.classList.contains("gone")) return;
    card.classList.toggle("gone", Boolean(why));
    for (const box of all(".tick input", card)) box.checked = false;
    setAside(card, why);
  }

  function compare(card, twin) {
    setGone(card, "");
    if (twin.dataset.version !== card.dataset.version) markChanged(card);
  }

  // A card leaves a list when it is settled, deleted or damaged, and also when it only moves to the next page.
  async function findOut(card) {
    if (card.classList.contains("gone")) return;
    const asked = acts;
    const { page } = await get(card.dataset.afresh);
    if (!page || asked !== acts) return;
    const twin = page.getElementById(card.id);
    if (twin?.dataset.need) compare(card, twin);
    else setGone(card, twin ? "This was settled elsewhere." : page.getElementById("refusal").textContent);
  }

  function mergeCards(list, freshCards, settled) {
    const fresh = new Map(freshCards.map((card) => [card.id, card]));
    for (const card of [...list.children]) {
      const twin = fresh.get(card.id);
      const hasNewNeed = twin?.dataset.version === card.dataset.version && twin.dataset.need !== card.dataset.need;
      fresh.delete(card.id);
      if (twin && (settled.includes(card) || (settled.length && hasNewNeed))) swap(card, twin);
      else if (twin) compare(card, twin);
      else if (settled.includes(card) || (settled.length && !drafts.has(card))) card.remove();
      else findOut(card);
    }
    for (const card of fresh.values()) {
      drafts.restore(list.appendChild(card));
      pause(card);
    }
  }

  function merge(page, settled = []) {
    if (byId("cards")) mergeCards(byId("cards"), all("#cards > *", page), settled);
    for (const region of all("[data-live]")) {
      const fresh = page.getElementById(region.id);
      if (!fresh || fresh.innerHTML === served.get(region) || region.querySelector(".dragged")) continue;
      served.set(fresh, fresh.innerHTML);
      swap(region, fresh);
    }
    const waiting = byId("waiting").textContent.trim();
    document.title = (waiting ? `(${waiting}) ` : "") + document.title.replace(/^\(.*?\) /, "");
    drafts.listUnsent();
    loadParts();
  }

  function loadParts() {
    const parts = all("[data-load]:not([aria-busy])");
    for (const part of parts) part.ariaBusy = "true";
    for (const address of new Set(parts.map((part) => part.dataset.load))) {
      get(address).then(({ page, ok }) => {
        for (const part of parts.filter((each) => each.dataset.load === address)) {
          const fresh = page?.getElementById(ok ? part.id : "refusal")?.cloneNode(true);
          if (fresh) part.replaceWith(fresh);
          else part.ariaBusy = "false";
          if (fresh?.isConnected && !ok) alertTo(fresh);
        }
        if (address.includes("part=similar")) return;
        byId(location.hash.slice(1))?.scrollIntoView(); // What has come in may have pushed it down.
        loadParts();
      });
    }
  }

  let timer;
  async function poll() {
    const [asked, started] = [acts, performance.now()];
    const { page, ok } = await get(document.body.dataset.poll);
    if (page && asked === acts && acts % 2 === 0) {
      if (ok) merge(page);
      else all("#cards > *").forEach(findOut);
    }
    clearTimeout(timer);
    timer = setTimeout(poll, Math.max(document.hidden ? 20000 : 2000, 10 * (performance.now() - started)));
  }
  timer = setTimeout(poll, 2000);
  document.addEventListener("visibilitychange", () => document.hidden || poll());

  async function acting(act) {
    acts += 1;
    await act().finally(() => (acts += 1));
  }

  byId("port").textContent = location.port; // What is typed while the server is away is kept by port.
  loadParts();
  return { get, swap, merge, showAfresh, acting };
})();
