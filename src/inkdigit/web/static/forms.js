// Making a form by drawing and naming fields on a picture of it.

import { api, choice, fileOf, fill, h, multipart, picker, toast } from "./dom.js";
import { picture } from "./picture.js";

export async function formsView() {
  const view = h("div");

  async function list() {
    const names = await api("forms");
    const remove = (name) => confirm(`Delete the form "${name}"?`) && api(`forms?name=${encodeURIComponent(name)}`, "DELETE").then(list);
    return fill(view, h("div.narrow", {},
      h("section.card.drop", {}, h("h1", {}, "Make a form"),
        h("p.soft", {}, "Start from a picture of the form, blank or filled in. Each page of it will then give one row."),
        h("div.row.centred", {}, picker("Choose a picture", draft, { accept: "image/*,.pdf" }, ".primary"))),
      names.length > 0 && [h("h2", {}, "Forms"), h("div.card.list", {}, names.map((name) =>
        h("div", {}, h("span.grow", {}, name), h("button.quiet", { onclick: () => remove(name) }, "Delete"))))]));
  }

  async function draft([file]) {
    fill(view, designer(await api("draft", "POST", multipart(["file", file])), file.name.replace(/(.)\.\w+$/, "$1"), list));
  }

  return list();
}

function designer({ picture: jpeg, size, fields }, firstName, done) {
  const name = h("input.grow", { value: firstName, "aria-label": "Name of the form" }), panel = h("div.card");
  const canvas = picture(`data:image/jpeg;base64,${jpeg}`, ...size, { onchoose: choose, ondraw: add });
  let roster, drawn = 0;
  canvas.element.classList.add("drawing");

  function add(box) {
    fields.push({ name: `new${++drawn}`, box, kind: "number", boxes: 1, sum: [] });
    choose(fields.at(-1));
  }

  function choose(field) {
    canvas.show(fields, field);
    if (!field) return fill(panel, h("p.soft", {}, "Choose a box to name it and give it rules, or drag to draw a new one."));
    const setting = (label, control, store) => {
      control.id = `setting-${label.replaceAll(" ", "-")}`;
      control.addEventListener("input", () => store(control));
      return [h("label", { for: control.id }, label), control];
    };
    const number = (label, key, empty = null) => setting(label, h("input", { type: "number", step: "any", value: field[key] }), ({ value }) => (field[key] = value ? Number(value) : empty));
    const tick = (label, key) => setting(label, h("input", { type: "checkbox", checked: Boolean(field[key]) && "" }), ({ checked }) => (field[key] = checked));
    const kind = choice("Kind", [["number", "Number"], ["mark", "Mark"], ["id", "Id"]]);
    kind.value = field.kind;
    const takeRoster = ([file]) => {
      for (const other of fields) Object.assign(other, { roster: other === field ? file.name : "", roster_column: "" });
      roster = file;
      choose(field);
    };
    fill(panel, h("div.settings", {},
      setting("Name", h("input", { value: field.name }), ({ value }) => (field.name = value)),
      setting("Kind", kind, ({ value }) => (field.kind = value)),
      number("Boxes", "boxes", 1), number("Least", "min"), number("Most", "max"), number("Step", "step"), number("Digits", "digits"),
      setting("Sum of", h("input", { value: field.sum.join(", "), placeholder: "q1, q2" }), ({ value }) => (field.sum = value.split(",").map((term) => term.trim()).filter(Boolean))),
      tick("Required", "required"), tick("Unique", "unique"),
      h("label", {}, "Roster"), h("div.row", {}, picker(field.roster || "Choose a roster", takeRoster, { accept: ".csv,.xlsx,.xls,.ods" })),
      Boolean(field.roster) && setting("Its column", h("input", { value: field.roster_column, placeholder: field.name }), ({ value }) => (field.roster_column = value)),
      h("span"), h("div", {}, h("button.quiet", { onclick: () => (fields.splice(fields.indexOf(field), 1), choose()) }, "Remove this field"))));
    panel.querySelector("input").select();
  }

  async function save() {
    const reference = fileOf(jpeg, "reference.jpg");
    const attachments = [reference, roster].filter(Boolean).map((file) => ["attachment", file]);
    await api("forms", "POST", multipart(["name", name.value], ["form", JSON.stringify({ picture: reference.name, field: fields })], ...attachments));
    toast("Saved. Choose it when you start a batch.");
    await done();
  }

  choose();
  return h("div.stack", {},
    h("div.row", {}, name, h("button", { onclick: () => (fields.splice(0), choose()) }, "Remove all fields"), h("button.primary", { onclick: save }, "Save form")),
    h("div.sides", {}, canvas.element, panel));
}
