// What is typed in a form with data-draft is kept in the browser, under that name, until it is sent or discarded.
"use strict";
const drafts = (() => {
  const memory = new Map(); // For a browser that refuses storage.
  const keyOf = (form) => `draft ${document.body.dataset.root} ${form.dataset.draft}`;
  const property = (field) => (field.type === "checkbox" ? "checked" : "value");
  const served = (field) => (field.type === "checkbox" ? field.defaultChecked : field.defaultValue);

  function read(key) {
    try {
      return memory.get(key) ?? JSON.parse(localStorage.getItem(key)) ?? {};
    } catch {
      return {};
    }
  }

  function write(key, draft) {
    try {
      memory.delete(key);
      if (Object.keys(draft).length) localStorage.setItem(key, JSON.stringify(draft));
      else localStorage.removeItem(key);
    } catch {
      memory.set(key, draft);
    }
  }

  document.addEventListener("input", ({ target: field }) => {
    if (!field.form?.dataset.draft) return;
    const draft = read(keyOf(field.form));
    const entry = { typed: field[property(field)], over: draft[field.name]?.over ?? served(field) };
    if (entry.typed === entry.over) delete draft[field.name];
    else draft[field.name] = entry;
    write(keyOf(field.form), draft);
  });

  function restoreField(field, { typed, over }) {
    // A draft must not silently cover what someone has saved since, such as a new ban.
    if (![typed, over].includes(served(field)) && !field.parentElement.querySelector(".overtaken")) {
      const textContent = `This is your draft. Since you typed it, what is saved has become: ${served(field) || "nothing"}`;
      field.after(Object.assign(document.createElement("p"), { className: "notice overtaken", textContent }));
    }
    field[property(field)] = typed;
    field.closest("details")?.setAttribute("open", "");
    field.form.querySelector("[data-discard]")?.removeAttribute("hidden");
  }

  function restore(root) {
    for (const form of all("form[data-draft]", root)) {
      const draft = read(keyOf(form));
      for (const field of all(FIELDS, form)) if (draft[field.name]) restoreField(field, draft[field.name]);
    }
  }

  // Undo hands back the text of the last thing that was sent.
  const SENT = "sent";
  function sent(form, deed) {
    const key = keyOf(form);
    try {
      sessionStorage.setItem(SENT, JSON.stringify({ deed, key, draft: read(key) }));
    } catch {}
    write(key, {});
  }

  function undone(deed) {
    try {
      const last = JSON.parse(sessionStorage.getItem(SENT));
      if (last?.deed === deed) write(last.key, { ...last.draft, ...read(last.key) });
    } catch {}
  }

  document.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-discard]")) return;
    write(keyOf(target.form), {});
    location.reload();
  });

  restore(document);
  return { restore, sent, undone, has: (root) => all("form[data-draft]", root).some((form) => Object.keys(read(keyOf(form))).length) };
})();
