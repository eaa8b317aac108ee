// One key for each action. A key presses the control that names it in data-key: in the focused item, or on the page.
"use strict";
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const item = target.closest("[data-item]") ?? document.querySelector("[data-item]:has(h1)");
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
  if (key !== "?" && document.querySelector("#keys:popover-open")) return;

  if (key === "j" || key === "k") {
    const items = [...document.querySelectorAll("[data-item]")];
    items[item ? items.indexOf(item) + (key === "j" ? 1 : -1) : 0]?.focus();
    return;
  }
  // A key that is held down must not settle one item after another.
  if (event.repeat) return;
  const wanted = key === "Enter" && target === item ? "o" : key;
  const named = [...document.querySelectorAll("[data-key]")].filter((each) => each.dataset.key === wanted);
  const control = named.find((each) => [item, null].includes(each.closest("[data-item]")));
  // With no item in focus, the key shows which one it would act on.
  if (!control) return void (item || named[0]?.closest("[data-item]").focus());
  event.preventDefault();
  if (control.matches("textarea, input:not([type=checkbox])")) control.focus();
  else control.click();
  if (control.matches("summary")) control.parentElement.querySelector("input:not([type=hidden])").focus();
});
