// Starting a batch, the list of batches, and adapting.

import { api, choice, count, h } from "./dom.js";
import { acceptDrops, pickers, upload } from "./uploads.js";

export async function homeView(signal) {
  const [batches, forms] = await Promise.all([api("batches"), api("forms")]);
  const kind = choice("What the pictures show", [
    ["layout:auto", "Pages and tables"], ["layout:number", "One number each"], ["layout:table", "Tables on squared paper"],
    ...forms.map((name) => [`form:${name}`, `Form: ${name}`]),
  ]);
  const decimal = choice("Decimal separator", [["", "7,300 stays text"], ["point", "7,300 is 7300"], ["comma", "7,300 is 7.3"]]);

  async function begin(files) {
    const [, key, value] = kind.value.match(/^(\w+):(.*)$/s);
    const name = files[0].name.replace(/(.)\.\w+$/, "$1").slice(0, 150) + (files.length > 1 ? ` and ${files.length - 1} more` : "");
    const { id } = await api("batches", "POST", { name, [key]: value, decimal: decimal.value || null });
    location.hash = `batch/${id}`;
    await upload(id, files);
  }

  acceptDrops(signal, begin);
  return h("div.narrow", {},
    h("section.card.drop", {},
      h("h1", {}, "Drop photos or PDFs here"),
      h("p.soft", {}, "They are read on this computer, and go nowhere else."),
      h("div.row.centred", {}, kind, decimal),
      h("div.row.centred", {}, pickers("Choose files", begin, ".primary"))),
    batches.length > 0 && [
      h("h2", {}, "Batches"),
      h("div.card.list", {}, batches.map((batch) =>
        h("a", { href: `#batch/${batch.id}` }, h("span.grow", {}, batch.name), h("span.soft", {}, count(batch.pages, "page")),
          batch.flagged ? h("span.pill.flagged", {}, `${batch.flagged} to check`) : h("span.pill", {}, "done")))),
      h("h2", {}, "Learning"),
      await adapting(signal),
    ]);
}

async function adapting(signal) {
  const button = h("button", { onclick: async () => show(await api("adapt", "POST")) }, "Adapt on my corrections");
  const status = h("p.soft.grow", { role: "status" });

  function show({ running, message, adapted }) {
    button.disabled = running;
    const idle = adapted ? "New pages are read with your adapted model." : "Teach the reader this handwriting from what you have checked.";
    status.textContent = running ? "Adapting. This takes a minute or two, and you can go on working." : `${message.replaceAll("\n", "; ")}${message && ". "}${idle}`;
    if (running) setTimeout(async () => signal.aborted || show(await api("adapt")), 1500);
  }

  show(await api("adapt"));
  return h("div.card.row", {}, status, button);
}
