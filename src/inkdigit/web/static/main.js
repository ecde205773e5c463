// Chooses the view from the address. A view gets a signal that fires when it is left.

import { batchView } from "./batch.js";
import { fill, toast } from "./dom.js";
import { formsView } from "./forms.js";
import { homeView } from "./home.js";
import { padView } from "./pad.js";
import { reviewView } from "./review.js";

const VIEWS = { "": homeView, batch: batchView, review: reviewView, forms: formsView, pad: padView };
let current = new AbortController();

async function show() {
  current.abort();
  const { signal } = (current = new AbortController());
  const [name, ...numbers] = location.hash.slice(1).split("/");
  const section = ["forms", "pad"].includes(name) ? `#${name}` : "#";
  for (const link of document.querySelectorAll("nav a")) link.classList.toggle("current", link.getAttribute("href") === section);
  const view = await (VIEWS[name] ?? homeView)(signal, ...numbers.map(Number));
  if (signal.aborted) return;
  fill(document.querySelector("main"), view);
  view.querySelector("[autofocus]")?.select();
}

addEventListener("hashchange", show);
addEventListener("unhandledrejection", (event) => toast(event.reason.message));
show();
