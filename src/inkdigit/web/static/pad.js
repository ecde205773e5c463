// Draw a number, and see how it is read.

import { api, fileOf, fill, h, multipart } from "./dom.js";

const NAMES = { "": "blank", "?": "not a number" };

export function padView() {
  const canvas = h("canvas", { width: 900, height: 300, "aria-label": "Write a number here" }), pen = canvas.getContext("2d");
  const guesses = h("div.card.list", { role: "status" });
  let strokes = 0; // an answer about an earlier drawing is dropped
  Object.assign(pen, { lineWidth: 11, lineCap: "round", lineJoin: "round", strokeStyle: "#1d2a52", fillStyle: "#fff" });

  function clear() {
    strokes++;
    pen.fillRect(0, 0, canvas.width, canvas.height);
    fill(guesses, h("p.soft", {}, "The reading and its alternatives appear here."));
  }

  function trace(event) {
    const scale = canvas.width / canvas.clientWidth;
    pen.lineTo(event.offsetX * scale, event.offsetY * scale);
    pen.stroke();
  }

  async function read() {
    // toBlob waits for the browser to be idle, which can take a second.
    const mine = ++strokes, png = fileOf(canvas.toDataURL().split(",")[1], "pad.png");
    const texts = await api("alternatives", "POST", multipart(["file", png]));
    if (mine !== strokes) return;
    fill(guesses, texts.filter(([, probability], index) => !index || probability >= 0.001).map(([text, probability]) =>
      h("div", {}, h("span.guess", {}, NAMES[text] ?? text), h("progress.grow", { value: probability }), h("span.soft", {}, `${(100 * probability).toFixed(1)}%`))));
  }

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pen.beginPath();
    trace(event);
    trace(event); // a point needs two
  });
  canvas.addEventListener("pointermove", (event) => canvas.hasPointerCapture(event.pointerId) && trace(event));
  canvas.addEventListener("pointerup", read);
  clear();
  return h("div.narrow.stack", {}, h("div.row", {}, h("h1.grow", {}, "Write a number"), h("button", { onclick: clear }, "Clear")), canvas, guesses);
}
