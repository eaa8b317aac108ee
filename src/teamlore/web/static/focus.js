// Where the focus goes, and the pause that keeps a verdict off what the person has not had time to see.
"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const FIELDS = "textarea, input:not([type=hidden])";
const isInForm = (element) => element.matches(FIELDS) || Boolean(element.closest("form")?.querySelector(`:is(${FIELDS}):not([form])`));

let lastItem = ""; // A notice takes the focus only for a while.
document.addEventListener("focusin", ({ target }) => (lastItem = target.closest("[data-item]")?.id ?? lastItem));

// A card may be taller than the window, and is read from its top.
function bringUp(element) {
  element.focus({ preventScroll: true });
  const { top, bottom } = element.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) element.scrollIntoView({ block: bottom - top > innerHeight * 0.7 ? "start" : "nearest" });
}

// The difference follows a refusal, so there must be room below it.
function alertTo(notice) {
  notice.tabIndex = -1;
  notice.focus({ preventScroll: true });
  if (!notice.closest("#said, #offline")) notice.scrollIntoView({ block: "start" });
  pause(document, 1000);
}

let pausing;
function pause(root = document, milliseconds = 500) {
  for (const button of all("[data-version] form button, #ticked button, #undo button", root)) button.ariaDisabled = "true";
  const until = Math.max(performance.now() + milliseconds, pausing?.until ?? 0);
  clearTimeout(pausing?.timer);
  const resume = () => all("button[aria-disabled]").forEach((button) => (button.ariaDisabled = null));
  pausing = { until, timer: setTimeout(resume, until - performance.now()) };
}

// Keys press buttons too. Each press that comes too soon starts the pause again, so a run of them settles one item.
document.addEventListener("click", (event) => {
  const isSecondClick = event.detail > 1 && event.target.closest("[data-version] form button");
  if (!isSecondClick && !event.target.closest("button[aria-disabled]")) return;
  event.preventDefault();
  pause();
});

// What is typed next belongs in the field that has just been revealed. Anywhere else its letters would be shortcuts.
document.addEventListener("click", (event) => {
  const details = event.target.closest("summary")?.parentElement;
  if (!details?.querySelector(FIELDS) || details.open) return;
  event.preventDefault();
  details.open = true;
  details.querySelector(FIELDS).focus();
});
document.addEventListener("change", ({ target }) => target.checked && byId(target.dataset.reveals)?.focus());
