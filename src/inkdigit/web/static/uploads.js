// Getting files in: by dropping them anywhere, choosing them, or with a phone's camera.

import { api, multipart, picker, toast } from "./dom.js";

export function acceptDrops(signal, take) {
  const dragging = (on) => document.body.classList.toggle("dragging", on);
  addEventListener("dragover", (event) => (event.preventDefault(), dragging(true)), { signal });
  addEventListener("dragleave", () => dragging(false), { signal });
  addEventListener("drop", (event) => {
    event.preventDefault();
    dragging(false);
    if (event.dataTransfer.files.length) take([...event.dataTransfer.files]);
  }, { signal });
}

export function pickers(title, take, style) {
  return [
    picker(title, take, { multiple: "", accept: "image/*,.pdf,.tif,.tiff,.heic" }, style),
    picker("Take a photo", take, { accept: "image/*", capture: "environment" }, ".camera"),
  ];
}

// Files that are still on their way, by batch.
export const sending = new Map();

export async function upload(batch, files) {
  const note = (change) => sending.set(batch, (sending.get(batch) ?? 0) + change);
  const problems = [];
  note(files.length);
  for (const file of files) {
    try {
      if (!(await api(`batches/${batch}/files`, "POST", multipart(["file", file]))).added) problems.push(`${file.name} is in this batch already.`);
    } catch (error) {
      problems.push(`${file.name}: ${error.message}`);
    }
    note(-1);
  }
  if (problems.length) toast(problems.slice(0, 4).join(" ") + (problems.length > 4 ? ` And ${problems.length - 4} more.` : ""));
}

addEventListener("beforeunload", (event) => [...sending.values()].some(Boolean) && event.preventDefault());
