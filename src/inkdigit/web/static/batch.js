// A batch: its progress, its pages and its downloads.

import { api, count, fill, h, toast } from "./dom.js";
import { sheetView } from "./sheet.js";
import { acceptDrops, pickers, sending, upload } from "./uploads.js";

export async function batchView(signal, id, pageId, entryId) {
  const title = h("h1.grow"), reviewLink = h("a.button", { href: `#review/${id}` }), status = h("div.stack"), body = h("div");
  const pages = h("select.grow", { "aria-label": "Page", onchange: () => open(Number(pages.value)) });
  let batch, sheet, timer;

  async function refresh() {
    clearTimeout(timer);
    const coming = sending.get(id) ?? 0;
    batch = await api(`batches/${id}`);
    const flagged = batch.pages.reduce((sum, page) => sum + page.flagged, 0), busy = batch.waiting + coming;
    title.textContent = batch.name;
    fill(reviewLink, flagged ? `Check ${count(flagged, "value")}` : "Nothing to check").classList.toggle("primary", flagged > 0);
    fill(pages, batch.pages.map((page) => h("option", { value: page.id, selected: page.id === pageId && "" },
      `${page.source}${page.page > 1 ? `, page ${page.page}` : ""}${page.flagged ? ` · ${page.flagged} to check` : ""}`)));
    fill(status,
      busy > 0 && h("div", { role: "status" }, h("p.soft", {}, `Reading: ${count(batch.pages.length, "page")} done, ${count(busy, "file")} to go`),
        h("progress", { max: batch.files + coming, value: batch.files - batch.waiting })),
      batch.messages.length > 0 && h("div.card.notice", {}, batch.messages.map((message) => h("p", {}, message))),
    ).hidden = !status.children.length;
    if (!sheet && batch.pages.length) await open(pageId || batch.pages[0].id);
    if (busy && !signal.aborted) timer = setTimeout(refresh, 400);
    if (!busy && rereading) (rereading = false), await open(pageId);
  }

  async function open(page) {
    sheet = await sheetView((pageId = page), entryId, { isForm: Boolean(batch.form), changed: refresh });
    pages.value = page;
    fill(body, sheet.element);
  }

  async function add(files) {
    await Promise.all([upload(id, files), refresh()]);
    await refresh();
  }

  let rereading = false;
  async function readAgain() {
    await api(`batches/${id}/read`, "POST");
    rereading = Boolean(sheet);
    await refresh();
  }

  async function undo() {
    const entry = await api(`batches/${id}/undo`, "POST");
    if (!entry) return toast("There is nothing to undo.");
    if (entry.page !== pageId) await open(entry.page);
    await sheet.reload(entry);
  }

  async function remove() {
    if (!confirm(`Delete "${batch.name}" with its pictures and corrections?`)) return;
    await api(`batches/${id}`, "DELETE");
    location.hash = "";
  }

  const turn = (step) => () => pages.options[pages.selectedIndex + step] && open(Number(pages.options[pages.selectedIndex + step].value));
  const download = (kind, text) => h("a.button", { href: `/api/batches/${id}/download.${kind}` }, text);
  acceptDrops(signal, add);
  await refresh();
  return h("div.stack", {},
    h("div.row", {}, title, reviewLink, download("xlsx", "Download xlsx"), download("csv", "CSV")),
    status,
    h("div.row", {}, h("button", { onclick: turn(-1), "aria-label": "Previous page" }, "‹"), pages, h("button", { onclick: turn(1), "aria-label": "Next page" }, "›")),
    body,
    h("div.row", {}, pickers("Add pages", add), h("button", { onclick: undo }, "Undo"), h("button", { onclick: readAgain }, "Read again"),
      h("span.grow"), h("button.quiet", { onclick: remove }, "Delete batch")));
}
