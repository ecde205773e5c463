// Building elements and calling the server. Strings only ever become text nodes, never markup.

const SVG = new Set(["svg", "image", "rect"]);

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = SVG.has(name) ? document.createElementNS("http://www.w3.org/2000/svg", name) : document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(key, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(3).filter((child) => child != null && child !== false));
  return element;
}

export async function api(path, method = "GET", body = undefined) {
  const json = body && !(body instanceof FormData);
  const options = { method, body: json ? JSON.stringify(body) : body, headers: json ? { "Content-Type": "application/json" } : {} };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The server does not answer, so this was not saved. Start it again with: inkdigit serve");
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw new Error(answer?.detail ?? response.statusText);
  return answer;
}

export function multipart(...parts) {
  const data = new FormData();
  for (const part of parts) data.append(...part);
  return data;
}

export const fileOf = (base64, name) => new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name);

let toastTimer;
export function toast(message) {
  const element = fill(document.getElementById("toast"), message);
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), 7000);
}

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function picker(title, take, attributes = {}, style = "") {
  const input = h("input", { type: "file", hidden: "", "aria-label": title, ...attributes });
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) take(files);
  });
  return [h(`button${style}`, { type: "button", onclick: () => input.click() }, title), input];
}

export function choice(label, options, properties = {}) {
  return h("select", { "aria-label": label, ...properties }, options.map(([value, text]) => h("option", { value }, text)));
}
