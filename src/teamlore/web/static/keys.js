// One key for each action. A key presses the control that names it in data-key: in the focused item, or on the page.
// No key does so inside a form, or on an item that is out of sight.
"use strict";
(() => {
  const ACCEPTING = ["a", "x"];

  function inForm(event, item) {
    const { target, key } = event;
    if (key === "Escape") return (item ?? byId("main")).focus({ preventScroll: true });
    const isLine = target.matches("input:not([type=checkbox]), [data-enter-sends]") && !event.shiftKey;
    if (key !== "Enter" || !(event.ctrlKey || event.metaKey || isLine)) return;
    const form = target.closest("form");
    const button = form?.querySelector("[data-sends]") ?? form?.querySelector("button:not([name])");
    event.preventDefault();
    if (button && !button.disabled && !event.repeat && !item?.matches(".gone")) form.requestSubmit(button);
  }

  function isInSight(item) {
    const { top, bottom } = item.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  }

  function press(event, item) {
    const wanted = event.key === "Enter" && event.target === item ? "o" : event.key;
    const named = all("[data-key]").filter((each) => each.dataset.key === wanted && !each.closest(".gone"));
    const control = named.find((each) => [item, null].includes(each.closest("[data-item]")));
    const isUnseen = control ? item?.contains(control) && !isInSight(item) : !item && named.length;
    if (isUnseen) {
      // The key first shows which item it would act on.
      bringUp(item ?? byId(lastItem) ?? named[0].closest("[data-item]"));
      return pause();
    }
    if (!control) return;
    event.preventDefault();
    const accepts = ACCEPTING.includes(wanted) && control.matches("button:not([aria-disabled]), [type=checkbox]");
    if (accepts && control.getBoundingClientRect().top > innerHeight) {
      // A card's bans, checks and consequences come last, just above its buttons.
      control.scrollIntoView({ block: "end" });
      return pause();
    }
    if (control.matches("textarea, input:not([type=checkbox])")) control.focus();
    else control.click();
  }

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const item = target.closest("[data-item]") ?? document.querySelector("[data-item]:has(h1)");
    if (event.isComposing) return;
    if (isInForm(target)) return inForm(event, item);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key !== "?" && document.querySelector("#keys:popover-open")) return;

    if (key === "j" || key === "k") {
      const items = all("[data-item]");
      const next = item ? items[items.indexOf(item) + (key === "j" ? 1 : -1)] : (byId(lastItem) ?? items[0]);
      if (next) bringUp(next);
    } else if (!event.repeat) {
      press(event, item); // A key that is held down must not settle one item after another.
    }
  });
})();
