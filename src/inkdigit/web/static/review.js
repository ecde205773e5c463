// The queue of flagged values, made for the keyboard.

import { api, fill, h, toast } from "./dom.js";
import { cropOf, editor } from "./editor.js";

export async function reviewView(signal, batch) {
  const view = h("div.narrow.stack");
  let skip = 0, ahead = {};

  async function next(first) {
    const queue = await api(`batches/${batch}/queue?skip=${skip}`);
    const entry = first ?? queue.next[0], following = queue.next[1];
    const crop = entry && ahead.id === entry.id ? ahead.crop : undefined;
    ahead = following ? { id: following.id, crop: h("img", { src: cropOf(following) }) } : {};
    const undoButton = h("button", { type: "button", onclick: undo }, "Undo");
    const heading = h("div.row", {}, h("h1.grow", {}, queue.left ? `${queue.left} to check` : "Nothing to check"), h("a.button", { href: `#batch/${batch}` }, "Back to the pages"));
    if (!entry) {
      return fill(view, heading, h("div.card.editor.large", {}, h("p", {}, "Every flagged value has been checked."),
        h("div.row.centred", {}, h("a.button.primary", { href: `/api/batches/${batch}/download.xlsx` }, "Download xlsx"), undoButton)));
    }
    const more = [h("button", { type: "button", onclick: () => move(1) }, "Skip"), undoButton];
    const cell = entry.table != null && `row ${entry.row + 1}, column ${entry.column + 1}`;
    const origin = [entry.field, cell, entry.source, entry.page_number > 1 && `page ${entry.page_number}`].filter(Boolean).join(" · ");
    fill(view, heading,
      editor(entry, (saved) => next(saved.needs_review ? saved : undefined), { large: true, crop, more }),
      h("div.row.soft", {}, h("a.grow", { href: `#batch/${batch}/${entry.page}/${entry.id}` }, origin),
        h("span.keys", {}, h("kbd", {}, "Enter"), " accept  ", h("kbd", {}, "↓"), " skip  ", h("kbd", {}, "Ctrl Z"), " undo")));
    view.querySelector("input").select();
  }

  function move(step) {
    skip = Math.max(skip + step, 0);
    return next();
  }

  async function undo() {
    const entry = await api(`batches/${batch}/undo`, "POST");
    return entry ? next(entry) : toast("There is nothing to undo.");
  }

  addEventListener("keydown", (event) => {
    const input = view.querySelector("input"), typing = input && input.value !== input.defaultValue;
    const undoing = event.key === "z" && (event.ctrlKey || event.metaKey) && !typing;
    const action = undoing ? undo : { ArrowDown: () => move(1), ArrowUp: () => move(-1) }[event.key];
    if (action) event.preventDefault(), action();
  }, { signal });

  await next();
  return view;
}
