// What is typed in a form with data-draft is kept under that name, until it is sent or discarded.
// The browser has it at once, also while the server is away. The server's copy outlives a change of port.
"use strict";
const drafts = (() => {
  const PREFIX = `draft ${document.body.dataset.root} `;
  const MONTH = 30 * 24 * 3600 * 1000; // How long the server remembers that a draft has gone.
  const onServer = JSON.parse(document.body.dataset.drafts);
  const memory = {}; // For a browser that refuses storage.
  const property = (field) => (field.type === "checkbox" ? "checked" : "value");
  const served = (field) => (field.type === "checkbox" ? field.defaultChecked : field.defaultValue);
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function stored() {
    try {
      const ours = Object.entries(localStorage).filter(([key]) => key.startsWith(PREFIX));
      return ours.map(([key, text]) => [key.slice(PREFIX.length), JSON.parse(text)]).filter(([, draft]) => draft.at);
    } catch {
      return [];
    }
  }

  function latest() {
    const copies = [...Object.entries(onServer), ...stored(), ...Object.entries(memory)];
    return Object.fromEntries(copies.sort(([, one], [, other]) => one.at - other.at));
  }

  const read = (name) => ({ ...latest()[name]?.fields });

  let sharing;
  function write(name, fields) {
    memory[name] = { at: Math.max(Date.now(), (latest()[name]?.at ?? 0) + 1), fields };
    try {
      localStorage.setItem(PREFIX + name, JSON.stringify(memory[name]));
    } catch {}
    clearTimeout(sharing);
    sharing = setTimeout(share, 200);
  }

  async function share(keepalive = false) {
    const isNews = ([name, { at }]) => at > (onServer[name]?.at ?? Date.now() - MONTH);
    const news = Object.fromEntries(Object.entries(latest()).filter(isNews));
    if (!document.body.dataset.keep || !Object.keys(news).length) return;
    const body = new URLSearchParams({ drafts: JSON.stringify(news) });
    const response = await fetch(document.body.dataset.keep, { method: "POST", body, keepalive }).catch(() => null);
    if (response?.ok) Object.assign(onServer, news);
  }
  addEventListener("pagehide", () => share(true));

  document.addEventListener("input", ({ target: field }) => {
    const name = field.form?.dataset.draft;
    if (!name) return;
    const draft = read(name);
    const about = (field.closest("[data-item]") ?? byId("main")).querySelector("h1, h2").textContent;
    const entry = { typed: field[property(field)], over: draft[field.name]?.over ?? served(field), about };
    if (entry.typed === entry.over) delete draft[field.name];
    else draft[field.name] = entry;
    write(name, draft);
  });

  function restoreField(field, { typed, over }) {
    // A draft must not silently cover what someone has saved since, such as a new ban.
    if (![typed, over].includes(served(field)) && !field.parentElement.querySelector(".overtaken")) {
      const textContent = `This is your draft. Since you typed it, what is saved has become: ${served(field) || "nothing"}`;
      field.after(make("p", { className: "notice overtaken", textContent }));
    }
    field[property(field)] = typed;
    field.closest("details")?.setAttribute("open", "");
    field.form.querySelector("[data-discard]")?.removeAttribute("hidden");
  }

  function restore(root) {
    for (const form of all("form[data-draft]", root)) {
      const draft = read(form.dataset.draft);
      for (const field of all(FIELDS, form)) if (draft[field.name]) restoreField(field, draft[field.name]);
    }
  }

  // A form may never come back, as when a teammate has answered the question. Its text can still be read here.
  function listUnsent() {
    const list = document.querySelector("#unsent ul");
    if (!list) return;
    const onShow = all("form[data-draft]").filter((form) => form.querySelector(FIELDS)).map((form) => form.dataset.draft);
    const rows = Object.entries(latest()).filter(([name]) => !onShow.includes(name)).flatMap(unsentRow);
    // Rows that are put in again would lose the text that is selected in them.
    if (rows.map((row) => row.textContent).join("") !== list.textContent) list.replaceChildren(...rows);
    byId("unsent").hidden = !rows.length;
  }

  function unsentRow([name, { fields }]) {
    const texts = Object.values(fields).filter(({ typed }) => typed.trim?.());
    if (!texts.length) return [];
    const row = make("li");
    row.append(
      make("p", { className: "name", textContent: texts[0].about }),
      ...texts.map(({ typed }) => make("p", { className: "quoted", textContent: typed })),
      make("button", { textContent: "Discard the draft", onclick: () => discard(name) }),
    );
    return [row];
  }

  // Undo hands back the text that was sent.
  function sent(form, deed) {
    const name = form.dataset.draft;
    if (!name) return;
    try {
      if (deed) sessionStorage.setItem(`sent ${deed}`, JSON.stringify({ name, draft: read(name) }));
    } catch {}
    write(name, {});
  }

  function undone(deed) {
    try {
      const last = JSON.parse(sessionStorage.getItem(`sent ${deed}`));
      if (last) write(last.name, { ...last.draft, ...read(last.name) });
    } catch {}
  }

  function discard(name) {
    write(name, {});
    location.reload();
  }
  document.addEventListener("click", ({ target }) => target.matches("[data-discard]") && discard(target.form.dataset.draft));

  const has = (root) => all("form[data-draft]", root).some((form) => Object.keys(read(form.dataset.draft)).length);

  restore(document);
  listUnsent();
  share();
  return { restore, listUnsent, sent, undone, has };
})();
