// The one way in which a form that changes something is sent: once, in order, and with its refusal brought into view.
//
//   data-in-place  on a form: the answer is merged into this page. Otherwise the browser goes where it leads
//   data-repeats   on a form: a press that comes during the last one counts too
//   data-sends     on the button that uses what was typed. Any other button leaves the draft alone
"use strict";
(() => {
  let fading;
  function say(toast) {
    byId("said").replaceChildren(toast ?? "");
    clearTimeout(fading);
    fading = setTimeout(() => byId("said").matches(":focus-within, :hover") || say(), 15000);
  }
  document.addEventListener("click", ({ target }) => {
    if (!target.closest("#close")) return;
    say();
    (byId(lastItem) ?? byId("main")).focus({ preventScroll: true });
  });

  function setAddress(url) {
    url.searchParams.delete("did"); // A reload must not say it again.
    history.replaceState(null, "", url);
  }

  const itemOf = (id) => byId(`card-${id}`) ?? byId(`task-${id}`);

  function refuse(form, page) {
    const card = form.closest("[data-afresh]");
    if (card && form.matches("[data-in-place]") && page.querySelector("#cards, #refusal.of-record")) return live.showAfresh(card, page);
    const notice = page.querySelector("main [role=alert]:not(#offline)");
    const region = form.closest("#form");
    if (region && page.getElementById("form")) {
      live.swap(region, page.getElementById("form"));
    } else if (form.querySelector(FIELDS)) {
      form.prepend(notice);
    } else {
      say(Object.assign(notice, { className: "toast" }));
    }
    alertTo(notice);
  }

  function settle(form, page, sends) {
    const item = form.closest("[data-item]");
    const ticked = all(`[form="${form.getAttribute("id")}"]:checked`).map((box) => box.closest("[data-item]"));
    const settled = item ? [item] : ticked;
    const near = settled.flatMap((each) => [each, each.nextElementSibling, each.previousElementSibling]);
    const [hadFocus, focused] = [!isInForm(document.activeElement) || form.contains(document.activeElement), document.activeElement.id];
    if (sends) form.reset();
    live.merge(page, settled);
    say(page.querySelector("#said > *"));
    if (form.matches("[data-repeats]")) return void (byId(focused)?.matches(":focus") || byId(item.id)?.focus());
    // Someone who has gone on to type elsewhere is left there.
    if (settled.length && hadFocus) bringUp(near.map((each) => byId(each?.id)).find(Boolean) ?? document.querySelector("[data-item]") ?? byId("main"));
    pause();
  }

  async function send(form, button) {
    const filledIn = () => new URLSearchParams(new FormData(form, button));
    const body = filledIn();
    const { page, ok, url } = await live.get(form.getAttribute("action"), { method: "POST", body });
    if (!page) return;
    form.querySelector(":scope > #refusal")?.remove();
    if (!ok) return refuse(form, page);
    // What was typed while the reply was on its way has not been sent, so the draft stays.
    const sends = button?.matches("[data-sends]") && String(filledIn()) === String(body);
    if (sends) drafts.sent(form, url.searchParams.get("did"));
    drafts.undone(body.get("deed"));
    if (form.matches("[data-in-place]")) {
      document.body.dataset.poll = page.body.dataset.poll; // The answer may be another page of the list.
      setAddress(url);
      return settle(form, page, sends);
    }
    location[url.pathname === location.pathname ? "replace" : "assign"](url);
    await new Promise((resolve) => addEventListener("pageshow", resolve, { once: true })); // Busy until the page is left.
  }

  let queue = Promise.resolve();
  document.addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    if (form.getAttribute("method") !== "post") return drafts.sent(form); // Its text goes into the address.
    event.preventDefault();
    if (form.ariaBusy && !form.matches("[data-repeats]")) return;
    form.ariaBusy = "true";
    const inTurn = async () => {
      // The last answer may have replaced the button with one that goes a step further.
      const button = submitter?.isConnected === false ? byId(submitter.id) : submitter;
      if (button && !button.disabled) await send(button.form, button);
    };
    queue = queue.then(() => live.acting(inTurn)).catch(reportError).finally(() => (form.ariaBusy = null));
  });

  const here = new URL(location);
  const toast = document.querySelector("#said > *");
  if (here.searchParams.has("did")) {
    setAddress(here);
    say(toast);
    const item = toast?.dataset.on.split(" ").map(itemOf).find(Boolean);
    if (item) bringUp(item);
    pause();
  }
  const refusal = document.querySelector("main [role=alert]:not(#offline)");
  if (refusal) alertTo(refusal);
})();
