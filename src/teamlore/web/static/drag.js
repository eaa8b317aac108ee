// Reorder tasks by dragging. A drop fills in the task's own form, so it takes the same way as its buttons.
"use strict";
(() => {
  const rowAt = (event) => event.target.closest?.("[draggable=true][data-task]");
  const dragged = () => document.querySelector(".dragged");
  const clear = (...names) => document.querySelectorAll("[data-task]").forEach((row) => row.classList.remove(...names));

  function side(event, row) {
    const { top, height } = row.getBoundingClientRect();
    return event.clientY < top + height / 2 ? "before" : "after";
  }

  document.addEventListener("dragstart", (event) => rowAt(event)?.classList.add("dragged"));
  document.addEventListener("dragend", () => clear("dragged", "before", "after"));

  document.addEventListener("dragover", (event) => {
    const row = rowAt(event);
    clear("before", "after");
    if (!row || !dragged() || row === dragged()) return;
    event.preventDefault();
    row.classList.add(side(event, row));
  });

  document.addEventListener("drop", (event) => {
    const row = rowAt(event);
    const button = dragged()?.querySelector("[data-dropped]");
    if (!row || !button) return;
    event.preventDefault();
    clear("dragged", "before", "after");
    Object.assign(button, { name: side(event, row), value: row.dataset.task }).click();
  });
})();
