// One value: its crop, its reading and its reasons. Enter accepts, and typing corrects.

import { api, h } from "./dom.js";

export const cropOf = (entry) => `/api/entries/${entry.id}/picture`;

export function editor(entry, saved, { large = false, crop = h("img", { src: cropOf(entry) }), more = [] } = {}) {
  const input = h("input", { value: entry.text, "aria-label": "Reading", autofocus: "", autocomplete: "off", maxlength: 200 });
  let busy = false; // a second Enter must not be saved twice
  crop.alt = "As written";

  async function save(text) {
    if (busy) return;
    busy = true;
    try {
      await saved(await api(`entries/${entry.id}`, "PUT", { text }));
    } finally {
      busy = false;
    }
  }

  const onkeydown = (event) => event.key === "Enter" && event.repeat && event.preventDefault();
  return h(`form.card.editor${large ? ".large" : ""}`, { onkeydown, onsubmit: (event) => (event.preventDefault(), save(input.value)) },
    crop,
    input,
    entry.needs_review ? h("p.reason", {}, entry.reasons.join("; ")) : entry.note && h("p.soft", {}, entry.note),
    h("div.row.centred", {},
      h("button.primary", {}, "Accept"),
      entry.suggestion && entry.needs_review && h("button", { type: "button", onclick: () => save(entry.suggestion) }, `Use ${entry.suggestion}`),
      h("button", { type: "button", onclick: () => save("") }, entry.field ? "It is blank" : "No number"),
      more));
}
