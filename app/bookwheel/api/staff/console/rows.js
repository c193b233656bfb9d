// @ts-check
// What lists and events share: each is a row with a heading, which staff add, edit, order and delete.

import { badge, button, card, changed, dialog, entries, entry, field, h, input } from "./dom.js";
import { memory } from "./memory.js";
import { call, editCuration, readCuration } from "./server.js";
import { plural } from "./wording.js";

/**
 * @template {{heading: string}} Row
 * @typedef {object} Kind
 * @property {"lists" | "events"} part
 * @property {string} noun
 * @property {string} none
 * @property {(row: Row) => string} summary
 * @property {(row: Row) => unknown} details
 * @property {(row?: Row) => {controls: unknown[], read: () => Omit<Row, "heading">, settle?: () => Promise<void>}} editor For all but the heading.
 */

const BADGES = { showing: "Showing", crowded_out: "Crowded out", too_few: "Too few titles", scheduled: "Scheduled", ended: "Ended" };

/**
 * @template {{heading: string}} Row
 * @param {Kind<Row>} kind
 */
export async function drawRows(kind) {
  const { part, noun } = kind;
  const [rows, outlook] = await Promise.all([stored(kind), call("outlook")]);
  /** @type {(row: Row, index: number) => Node} */
  const line = (row, index) => {
    const about = { about: row.heading };
    /** @type {Prospect} */
    const { state } = outlook[part][row.heading] ?? {};
    const name = h("h2", h("bdi", row.heading), " ", state && badge(BADGES[state], state === "showing"));
    const draft = memory.drafts[`${part} ${row.heading}`] && h("p", h("strong", "You have unsaved changes. Edit goes on with them."));
    return entry(
      [name, h("p", effect(kind, row, outlook)), draft, kind.details(row)],
      button("Edit", () => edit(kind, row.heading), about),
      index > 0 && button("Put first", () => putFirst(row.heading), about),
      button("Embed", () => showSnippet(noun, row.heading), about),
      button("Delete", () => remove(part, row), about),
    );
  };
  const create = button(memory.drafts[`${part} `] ? `Go on with the new ${noun}` : `New ${noun}`, () => edit(kind), { kind: "primary" });
  return [h("div.actions", create), card(null, entries(rows.map(line), kind.none))];
}

/** @type {<Row extends {heading: string}>(kind: Kind<Row>) => Promise<Row[]>} */
const stored = async ({ part }) => (await readCuration())[part];

/**
 * What patrons get from a row, in a sentence.
 * @param {{part: "lists" | "events"}} kind
 * @param {{heading: string}} row
 * @param {Record<"lists" | "events", Record<string, Prospect>> & {fewest: number}} outlook
 */
function effect({ part }, { heading }, outlook) {
  const { state, titles, unknown } = outlook[part][heading] ?? {};
  const counted = `${plural(titles, "title")}${titles === 200 && part === "events" ? " or more" : ""}`;
  const lacking = unknown?.length ? ` No record has ${unknown.join(" or ")}.` : "";
  return {
    showing: `Visitors see it now, with ${counted} to show.`,
    crowded_out: "Visitors do not get it: a page has room for three lists and events, lists first. Only readers whom those do not suit may.",
    too_few: part === "lists" ? "It will never show, since none of its titles can be offered." : `It will never show among the carousels: it matches ${counted}, and needs ${outlook.fewest} for one audience.${lacking}`,
    scheduled: `It is not due yet. It has ${counted} to show.`,
    ended: "It is no longer shown.",
  }[state];
}

/**
 * Escape and a reload keep the draft; Cancel drops it.
 * @template {{heading: string}} Row
 * @param {Kind<Row>} kind
 */
async function edit(kind, name = "") {
  const { part, noun } = kind;
  const id = `${part} ${name}`;
  const latest = async () => (await stored(kind)).find((row) => row.heading === name);
  const draft = /** @type {{base?: Row, value: Row} | undefined} */ (memory.drafts[id]);
  let base = draft ? draft.base : await latest();
  const start = draft?.value ?? base;
  const heading = input({ name: "heading", required: true, value: start?.heading ?? name });
  const { controls, read, settle } = kind.editor(start);
  const current = () => ({ heading: heading.value.trim(), ...read() });
  const untouched = draft ? "" : JSON.stringify(current());
  delete memory.drafts[id];

  function keep() {
    if (JSON.stringify(current()) !== untouched) memory.drafts[id] = { base, value: current() };
  }
  /** @param {Error & {status?: number}} error */
  async function explain(error) {
    const theirs = error.status === 409 ? await latest() : base;
    if (JSON.stringify(theirs) === JSON.stringify(base)) throw error;
    base = theirs;
    const change = theirs ? `changed this ${noun}. It now has: ${kind.summary(theirs)}` : `renamed or deleted this ${noun}`;
    throw new Error(`Someone else has ${change}. Nothing was saved. Save again to keep your version${theirs ? " in its place" : ""}.`);
  }
  const box = dialog(name ? `Edit ${noun}` : `New ${noun}`, [field("Heading", heading), controls], "Save", async () => {
    await settle?.();
    const saved = current();
    await editCuration({ remove: { [part]: base ? [base] : [] }, add: { [part]: [saved] } }).catch(explain);
    const outcome = await call("outlook").then((outlook) => effect(kind, saved, outlook) ?? "", () => "");
    return `Saved “${saved.heading}”. ${outcome}${name && name !== saved.heading ? ` A page that embeds “${name}” needs the new snippet.` : ""}`;
  });
  const open = new AbortController();
  addEventListener("console-leaving", keep, { signal: open.signal });
  box.addEventListener("close", () => open.abort());
  box.addEventListener("cancel", () => {
    keep();
    if (memory.drafts[id] || draft) changed("Your changes are kept, but not saved.");
  });
}

/** @param {string} heading */
async function putFirst(heading) {
  await editCuration({ first: [heading] });
  changed(`“${heading}” is now first.`);
}

/**
 * @param {string} noun
 * @param {string} heading
 */
function showSnippet(noun, heading) {
  const element = document.createElement("bookwheel-carousels");
  element.setAttribute(noun, heading);
  const value = `<script type="module" async src="${new URL("../../widget.js", import.meta.url)}"></script>\n${element.outerHTML}`;
  const snippet = h("textarea", { readOnly: true, rows: 4, value });
  dialog(`Embed “${heading}”`, field("Paste this into a page", snippet, "on a site that Bookwheel’s origins setting names"), "Copy", async () => {
    snippet.select();
    if (!navigator.clipboard) throw new Error("The text is selected. Copy it with Ctrl+C.");
    await navigator.clipboard.writeText(value);
    return "Copied.";
  });
}

/**
 * @param {string} part
 * @param {{heading: string}} row
 */
function remove(part, row) {
  dialog(`Delete “${row.heading}”?`, h("p", "It leaves every page at once, and cannot be brought back."), "Delete", async () => {
    await editCuration({ remove: { [part]: [row] } });
    return `Deleted “${row.heading}”.`;
  });
}
