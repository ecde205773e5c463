// A picture with boxes on it, which can be chosen, and drawn.

import { fill, h } from "./dom.js";

export function picture(href, width, height, { onchoose, ondraw }) {
  const svg = h("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The page" });
  const image = h("image", { href, width, height, preserveAspectRatio: "none" });
  const element = h("div.canvas", {}, svg);

  function point(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    return [Math.round(Math.min(Math.max(x, 0), width)), Math.round(Math.min(Math.max(y, 0), height))];
  }

  const rectangle = ([x, y, width, height], classes, more) => h("rect", { x, y, width, height, class: classes, ...more });

  svg.addEventListener("pointerdown", (down) => {
    if (!element.classList.contains("drawing")) return;
    down.preventDefault();
    const [x0, y0] = point(down), stroke = new AbortController(), { signal } = stroke;
    let box = [x0, y0, 0, 0], outline;
    addEventListener("pointermove", (move) => {
      const [x, y] = point(move);
      box = [Math.min(x, x0), Math.min(y, y0), Math.abs(x - x0), Math.abs(y - y0)];
      outline?.remove();
      svg.append((outline = rectangle(box, "chosen")));
    }, { signal });
    for (const ending of ["pointerup", "pointercancel"]) {
      addEventListener(ending, () => {
        stroke.abort();
        outline?.remove();
        if (ending === "pointerup" && Math.min(box[2], box[3]) > width / 200 + 4) ondraw(box);
      }, { signal });
    }
  });

  return {
    element,
    // Each item has a `box`, and may have `needs_review`.
    show(items, chosen) {
      const classes = (item) => `${item.needs_review ? "flagged" : ""} ${item === chosen ? "chosen" : ""}`;
      fill(svg, image, items.map((item) => rectangle(item.box, classes(item), { onclick: () => onchoose(item) })));
    },
  };
}
