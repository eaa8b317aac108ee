// One key for each action. A key presses the control that names it in data-key: in the focused item, or on the page.
"use strict";
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const item = target.closest("[data-item]");
  if (event.isComposing) return;

  if (target.matches("textarea, input:not([type=checkbox])")) {
    const sends = event.ctrlKey || event.metaKey || (target.matches("[data-enter-sends]") && !event.shiftKey);
    if (key === "Enter" && sends) {
      event.preventDefault();
      target.form.querySelector("button").click();
    } else if (key === "Escape") {
      (item ?? document.getElementById("main")).focus({ preventScroll: true });
    }
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;

  if (key === "j" || key === "k") {
    const items = [...document.querySelectorAll("[data-item]")];
    items[item ? items.indexOf(item) + (key === "j" ? 1 : -1) : 0]?.focus();
    return;
  }
  // A key that is held down must not settle one item after another.
  if (event.repeat) return;
  const wanted = key === "Enter" && target === item ? "o" : key;
  const control = [...document.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key === wanted && [item, null].includes(each.closest("[data-item]")),
  );
  if (!control) return;
  event.preventDefault();
  if (control.matches("textarea, input")) control.focus();
  else control.click();
  if (control.matches("summary")) control.parentElement.querySelector("input:not([type=hidden])").focus();
});
