// The sample catalog around the widget. A real catalog needs none of this: see docs/embedding.md.

/** @import { Carousels } from "../../widget/element.js" */
/** @typedef {{user_id: string, label: string, description: string}} SampleReader */

/** @type {typeof import("../../widget/element.js")} */
const { cover, make, sheet } = await import(new URL("../../widget.js", import.meta.url).href);

const VISITOR = {
  user_id: "",
  label: "A visitor",
  description: "Not signed in. Everyone sees these rows.",
};
const SHOWN_LOANS = 8;
const STATUS_MS = 6_000;
const TIMEOUT_MS = 10_000;
const REMEMBERED = "bookwheel-demo-reader";
const NO_ANSWER = "The demo does not answer. Is it still running?";
const WHY = {
  prediction: "The model ranks it high, going by what has been borrowed.",
  collection: "It belongs in this row, and comes from the library’s shelves.",
  diversity: "It is unlike the other titles in its row.",
  serendipity: "It is unlike what this reader usually borrows.",
  novelty: "The library added it in the last six months.",
  long_tail: "Few people, or none, have borrowed it in two years.",
};

/** @param {string} selector */
const $ = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const form = /** @type {HTMLFormElement} */ ($("#choices"));
const dialog = /** @type {HTMLDialogElement} */ ($("dialog"));
/** @type {SampleReader[]} */
const readers = [VISITOR];
/** @type {SampleReader} */
let reader = VISITOR;
let shelves = carousels({});
/** @type {Item[]} */
let loans = [];
let statusTimer = 0;

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function call(path, options) {
  const reply = await fetch(path, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
  const body = await reply?.json().catch(() => null);
  if (!reply?.ok) throw new Error(body?.detail ?? NO_ANSWER);
  return body;
}

/** @param {string} rest */
function readerPath(rest) {
  return `demo/readers/${encodeURIComponent(reader.user_id)}/${rest}`;
}

/**
 * A widget for the present reader.
 * @param {Record<string, string>} attributes
 */
function carousels(attributes) {
  const element = /** @type {Carousels} */ (document.createElement("bookwheel-carousels"));
  const tokens = { "token-url": readerPath("token"), "account-token-url": readerPath("token?purpose=account") };
  const all = { lang: form.locale.value, ...(reader === VISITOR ? {} : tokens), ...attributes };
  for (const [name, value] of Object.entries(all)) element.setAttribute(name, value);
  return element;
}

/** @param {string} message */
function announce(message) {
  $("#status").textContent = message;
  clearTimeout(statusTimer);
  statusTimer = setTimeout(() => $("#status").replaceChildren(), STATUS_MS);
}

/** @param {Item} item */
function jacket(item) {
  const host = make("span", { class: "jacket", role: "img", "aria-label": item.title });
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheet];
  root.append(cover(item));
  return host;
}

/** Nothing of the last reader stays while the next one's page loads. */
function switchReader() {
  reader = readers.find(({ user_id }) => user_id === form.reader.value) ?? VISITOR;
  localStorage.setItem(REMEMBERED, reader.user_id);
  $("#hint").hidden = reader === VISITOR;
  $("#reader-name").textContent = reader.label;
  $("#reader-note").textContent = reader.description;
  showLoans([]);
  shelves = carousels({ picker: "" });
  // Loans change when one is borrowed, and when the reader takes one out.
  shelves.addEventListener("bookwheel-load", loadLoans);
  $("#shelves").replaceChildren(shelves);
  applyChoices();
}

function applyChoices() {
  shelves.setAttribute("strategy", form.strategy.value);
  shelves.lang = form.locale.value;
  shelves.toggleAttribute("explain", form.explain.checked);
  $("#strategy-note").textContent = form.strategy.selectedOptions[0].dataset.note;

  const query = new URLSearchParams(form.row.value);
  $("#chosen").replaceChildren(carousels({ ...Object.fromEntries(query), "heading-level": "3" }));
  $("#feed").setAttribute("href", `row.atom?${query}`);
}

async function loadLoans() {
  const whose = reader;
  const found = whose === VISITOR ? [] : await call(readerPath("loans"));
  if (whose === reader) showLoans(found);
}

/** @param {Item[]} found */
function showLoans(found) {
  if (found.length && String(found.map(({ id }) => id)) === String(loans.map(({ id }) => id))) return;
  loans = found;
  $("#history").hidden = !loans.length;
  $("#loan-count").textContent = `Borrowed lately (${loans.length} in all)`;
  $("#loans").replaceChildren(
    ...loans.slice(0, SHOWN_LOANS).map((item) => {
      const open = make("button", { type: "button", title: item.title }, jacket(item));
      open.onclick = () => showRecord(item);
      return make("li", {}, open);
    }),
  );
}

/**
 * @param {Item} item
 * @param {string | false} [why]
 */
function showRecord(item, why) {
  const series = item.series && [item.series, item.series_number].filter(Boolean).join(" ");
  const facts = [item.first_published, series, item.genres, item.subjects].flat();
  $("#record-cover").replaceChildren(jacket(item));
  $("#record-title").textContent = item.title;
  $("#record-title").lang = item.language ?? "";
  $("#record-byline").textContent = item.byline ?? "";
  $("#record-facts").textContent = facts.filter(Boolean).join(" · ");
  $("#record-why").replaceChildren(...(why ? [make("b", {}, "Why it is here. "), why] : []));
  $("#record-problem").replaceChildren();

  const borrowed = loans.some(({ id }) => id === item.id);
  const obstacle = reader === VISITOR ? "Choose a reader to borrow" : borrowed && "Borrowed";
  $("#borrow").textContent = obstacle || "Borrow this book";
  $("#borrow").toggleAttribute("disabled", Boolean(obstacle));
  $("#borrow").onclick = () => borrow(item);

  $("#similar").replaceChildren(carousels({ "similar-to": item.id, rows: "3", "heading-level": "3" }));
  if (!dialog.open) dialog.showModal();
  $("#record-title").focus();
}

/** @param {Item} item */
async function borrow(item) {
  try {
    await call(readerPath(`loans/${encodeURIComponent(item.id)}`), { method: "PUT" });
  } catch (error) {
    const problem = `“${item.title}” was not borrowed. ${/** @type {Error} */ (error).message}`;
    if (dialog.open) $("#record-problem").textContent = problem;
    else announce(problem);
    return;
  }
  dialog.close();
  await Promise.allSettled([shelves.refresh(), loadLoans()]);
  $("#loans button")?.focus();
  const isFresh = shelves.getAttribute("state") === "ready";
  announce(`Borrowed “${item.title}”. ${isFresh ? "The rows have changed with it." : NO_ANSWER}`);
}

form.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.name === "reader") switchReader();
  else applyChoices();
});
$("select[name=row]").addEventListener("change", applyChoices);
$("#close").onclick = () => dialog.close();
document.addEventListener("bookwheel-select", (event) => {
  event.preventDefault();
  const item = /** @type {CustomEvent<Item>} */ (event).detail;
  // Without loans, a surprise can only be one within its row.
  const by = item.picked_by === "serendipity" && !loans.length ? "diversity" : item.picked_by;
  showRecord(item, event.target === shelves && WHY[by]);
});
document.addEventListener("bookwheel-error", () => announce(NO_ANSWER));
addEventListener("unhandledrejection", ({ reason }) => announce(reason.message));

readers.unshift(...(await call("demo/readers")));
const remembered = readers.find(({ user_id }) => user_id === localStorage.getItem(REMEMBERED));
$("#readers").append(
  ...readers.map((each) => {
    const radio = make("input", { type: "radio", name: "reader", checked: each === (remembered ?? readers[0]) });
    radio.value = each.user_id;
    return make("label", {}, radio, each.label);
  }),
);
switchReader();
const linked = new URLSearchParams(location.search).get("title");
if (linked) {
  const [item] = await Promise.all([call(`demo/titles/${encodeURIComponent(linked)}`), loadLoans()]);
  showRecord(item);
}
