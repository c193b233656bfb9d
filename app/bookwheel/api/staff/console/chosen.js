// @ts-check
// The titles that staff have chosen so far, which they add, order and annotate.

import { button, entry, field, fill, h, input } from "./dom.js";
import { remember } from "./memory.js";
import { titleLine, titleSearch } from "./pickers.js";
import { call } from "./server.js";
import { plural } from "./wording.js";

const SPACED_ISBN = /\b97[89]( ?\d){10}\b/g;

/**
 * A search box and the list. `titles` and `notes` are changed in place.
 * @param {Title[]} titles
 * @param {{onchange?: () => void, notes?: Map<string, string>}} options
 */
export function titlePicker(titles, { onchange, notes }) {
  const chosen = h("ol.entries.chosen", { "aria-label": "Chosen titles" });
  const search = titleSearch("Add", add);
  let dragged = -1;

  /** @param {Title} title */
  function add(title) {
    remember([title]);
    if (!titles.some(({ id }) => id === title.id)) titles.push(title);
    update();
  }
  /** @type {(from: number, to: number) => void} */
  function move(from, to) {
    titles.splice(to, 0, ...titles.splice(from, 1));
    update();
    chosen.children[to].querySelector("button").focus();
  }
  /** @param {number} index */
  function remove(index) {
    titles.splice(index, 1);
    update();
    search.querySelector("input").focus();
  }
  /** @type {(title: Title, index: number) => Node} */
  function line(title, index) {
    const about = { about: title.title };
    // It stays at the top too, or the next Enter would fall on Remove.
    const up = button("Move up", () => index > 0 && move(index, index - 1), about);
    up.ariaDisabled = String(index === 0);
    const handle = h("div.handle", { draggable: true, ondragstart: () => (dragged = index), ondragend: () => (dragged = -1) }, titleLine(title));
    const item = entry([handle, notes && noteBox(title, notes)], up, button("Remove", () => remove(index), about));
    item.ondragover = () => dragged < 0; // false allows the drop
    item.ondrop = () => {
      if (dragged >= 0) move(dragged, index);
      dragged = -1;
    };
    return item;
  }
  function update() {
    fill(chosen, titles.map(line));
    onchange?.();
  }
  fill(chosen, titles.map(line));
  return { search, chosen, add };
}

/** @type {(title: Title, notes: Map<string, string>) => Node} */
function noteBox({ id, title }, notes) {
  const box = input({ maxLength: 200, value: notes.get(id) ?? "", placeholder: "A note for patrons", "aria-label": `Note on ${title}` });
  box.oninput = () => notes.set(id, box.value.trim());
  return box;
}

/**
 * Adds many titles at once. What is not found stays in the box.
 * @param {(title: Title) => void} add
 */
export function pasteBox(add) {
  const [box, tally] = [h("textarea", { rows: 3, name: "pasted" }), h("p.muted.tally", { role: "status" })];
  async function lookUp() {
    /** @type {string[]} */
    const codes = [...new Set(box.value.replace(SPACED_ISBN, (/** @type {string} */ isbn) => isbn.replaceAll(" ", "")).split(/[\s,;]+/))].filter(Boolean);
    /** @type {(Title | null)[]} */
    const found = await call("lookups", "POST", codes);
    for (const title of found) if (title) add(title);
    const missing = codes.filter((_, index) => !found[index]);
    box.value = missing.join("\n");
    return `Found ${plural(codes.length - missing.length, "title")}.${missing.length ? " Those left in the box are not in the catalog." : ""}`;
  }
  const go = button("Add these", async () => fill(tally, await lookUp().catch((error) => error.message)));
  const element = h("details", h("summary", "Paste ISBNs or ids"), h("div.inline", field("ISBNs or ids", box, "one to a line"), go), tally);
  /** Before saving, so that nothing in the box is lost. */
  async function settle() {
    if (box.value.trim()) await lookUp();
    if (!box.value.trim()) return;
    element.open = true;
    throw Object.assign(new Error("These are not in the catalog. Mend or delete them, and save again."), { field: "pasted" });
  }
  return { element, settle };
}
