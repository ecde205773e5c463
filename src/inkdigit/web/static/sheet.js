// One page: its picture beside its values.

import { api, fill, h } from "./dom.js";
import { editor } from "./editor.js";
import { picture } from "./picture.js";

export async function sheetView(id, chosenId, { isForm, changed }) {
  let page = await api(`pages/${id}`);
  const values = h("div.card.scroll"), panel = h("div");
  const canvas = picture(`/api/pages/${id}/picture`, page.width, page.height, { onchoose: choose, ondraw: add });
  const drawButton = h("button", { "aria-pressed": "false", onclick: () => drawing() }, "Add a missed number");

  function drawing(on) {
    drawButton.setAttribute("aria-pressed", canvas.element.classList.toggle("drawing", on));
  }

  async function add(box) {
    drawing(false);
    await reload(await api(`pages/${id}/entries`, "POST", { box }));
  }

  async function reload(entry) {
    page = await api(`pages/${id}`);
    choose(entry);
    await changed();
  }

  function choose(entry) {
    const shown = page.entries.filter((other) => other.text || other.needs_review || other.field);
    const chosen = shown.find((other) => other.id === entry?.id);
    const value = (item) => h("button.value", {
      class: ["value", item.needs_review ? "flagged" : item.confirmed && "confirmed", item === chosen && "chosen"].filter(Boolean).join(" "),
      title: item.reasons.join("; ") || null, "aria-label": item.text ? null : item.needs_review ? "Unreadable" : "Blank", onclick: () => choose(item),
    }, item.text || (item.needs_review ? "?" : ""));
    canvas.show(shown, chosen);
    fill(values, shown.length || page.tables.length ? arranged(page, shown, value) : h("p.soft", {}, "No numbers were found on this page."));
    fill(panel, chosen ? editor(chosen, reload) : h("p.soft", {}, "Choose a value to see its box and to change it."));
    panel.querySelector("input")?.select();
  }

  choose({ id: chosenId });
  const element = h("div.sides", {}, canvas.element, h("div.stack", {}, values, panel, !isForm && h("div.row", {}, drawButton)));
  return { element, reload };
}

function arranged(page, entries, value) {
  const fields = entries.filter((entry) => entry.field);
  if (fields.length) return h("table", {}, fields.map((entry) => h("tr", {}, h("th", {}, entry.field), h("td", {}, value(entry)))));
  const cells = Map.groupBy(entries, (entry) => [entry.table, entry.row, entry.column].join());
  const words = new Map(page.words.map(([table, row, column, png]) => [[table, row, column].join(), png]));
  const upTo = (length, make) => Array.from({ length }, (_, index) => make(index));
  const cell = (place) => cells.get(place)?.map(value) ?? (words.has(place) && h("img", { src: `data:image/png;base64,${words.get(place)}`, alt: "Words" }));
  const lines = Map.groupBy(entries.filter((entry) => entry.table == null), (entry) => entry.line);
  return [
    page.tables.map(({ rows, columns }, table) =>
      h("table", {}, upTo(rows, (row) => h("tr", {}, upTo(columns, (column) => h("td", {}, cell([table, row, column].join()))))))),
    [...lines.values()].map((line) => h("div.row.line", {}, line.map(value))),
  ];
}
