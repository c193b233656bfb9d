// Controls that look things up in the catalog as staff type.

import { badge, button, entry, field, fill, h, input } from "./dom.js";
import { call } from "./server.js";
import { plural } from "./wording.js";

const PAUSE_MS = 150;
let datalists = 0;

/** Gives `show` the answer for what is typed, and never that for an earlier text. */
function asTyped(box, path, show, fail = () => {}) {
  let timer;
  box.addEventListener("input", () => {
    const text = box.value;
    const ifCurrent = (action) => (result) => text === box.value && action(result);
    const ask = () => call(path + new URLSearchParams({ q: text })).then(ifCurrent(show), ifCurrent(fail));
    clearTimeout(timer);
    timer = setTimeout(ask, PAUSE_MS);
  });
}

/** @param {Title} title */
export const titleLine = ({ id, title, byline, year, medium, withheld }) => [
  h("strong", { dir: "auto" }, title, withheld && [" ", badge(withheld === "blocked" ? "Blocked" : "Withdrawn")]),
  h("small", [byline, year, medium !== "book" && medium, `id ${id}`].filter(Boolean).map((part, i) => [i > 0 && " · ", h("bdi", `${part}`)])),
];

export function titleSearch(verb, pick, label = "Find a title") {
  const box = input({ type: "search", onkeydown: (event) => event.key === "Enter" && leave(event) });
  const [tally, found] = [h("p.muted.tally", { role: "status" }), h("ul.entries.found")];
  function leave(event) {
    event.preventDefault();
    found.querySelector("button")?.focus();
  }
  function choose(title) {
    box.value = "";
    show([]);
    box.focus();
    return pick(title);
  }
  function show(titles) {
    fill(tally, box.value.trim() && (titles.length ? `${plural(titles.length, "title")} found` : "No title found"));
    fill(found, titles.map((title) => entry(titleLine(title), button(verb, () => choose(title), { about: title.title }))));
  }
  asTyped(box, "titles?", show, (error) => fill(tally, error.message));
  return h("div", field(label, box, "by title, author or id"), tally, found);
}

/** A box that suggests the catalog's genres, subjects or authors, and the list of suggestions. */
export function headingBox(kind, properties = {}) {
  const options = h("datalist", { id: `headings-${datalists++}` });
  const box = input({ list: options.id, ...properties });
  asTyped(box, kind ? `headings?kind=${kind}&` : "headings?", (names) => fill(options, names.map((name) => new Option(name))));
  return [box, options];
}

export const chip = (text, remove) => h("li", h("bdi", text), h("button", { type: "button", "aria-label": `Remove ${text}`, onclick: remove }, "×"));

/** Several genres or subjects. `values()` includes one that is typed and not yet added. */
export function headingChips(label, kind, initial) {
  const [names, chips] = [new Set(initial), h("ul.chips")];
  const [box, options] = headingBox(kind, { onkeydown: (event) => event.key === "Enter" && add(event) });
  function add(event) {
    event?.preventDefault();
    if (box.value.trim()) names.add(box.value.trim());
    box.value = "";
    draw();
  }
  function draw() {
    const remove = (name) => () => {
      names.delete(name);
      draw();
      box.focus();
    };
    fill(chips, [...names].map((name) => chip(name, remove(name))));
  }
  draw();
  return {
    element: h("div", h("div.inline", field(label, box), button("Add", add, { about: kind })), options, chips),
    values: () => [...new Set([...names, box.value.trim()])].filter(Boolean),
  };
}
