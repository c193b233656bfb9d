// The sample catalog around the widget. A real catalog needs none of this: see docs/embedding.md.

import { cover, make, sheet } from "../../widget.js";

const VISITOR = {
  user_id: "",
  label: "A visitor",
  description: "Not signed in. Everyone sees these rows.",
};
const SHOWN_LOANS = 8;
const STATUS_MS = 6_000;
const WHY = {
  prediction: "The model ranks it high, going by what has been borrowed.",
  collection: "It belongs in this row, and comes from the library’s shelves.",
  diversity: "It is unlike the other titles in its row.",
  serendipity: "It is unlike what this reader usually borrows.",
  novelty: "The library added it in the last six months.",
  long_tail: "Few people, or none, have borrowed it in two years.",
};

const $ = (selector) => document.querySelector(selector);
const form = $("#choices");
const dialog = $("dialog");
const readers = [...(await call("demo/readers")), VISITOR];
let shelves = make("bookwheel-carousels", {});
let loans = [];
let statusTimer;

async function call(path, options) {
  const reply = await fetch(path, options);
  if (!reply.ok) throw new Error((await reply.json()).detail);
  return reply.status === 204 ? null : reply.json();
}

function reader() {
  return readers.find(({ user_id }) => user_id === form.reader.value);
}

function readerPath(rest) {
  return `demo/readers/${encodeURIComponent(reader().user_id)}/${rest}`;
}

function announce(message) {
  $("#status").textContent = message;
  clearTimeout(statusTimer);
  statusTimer = setTimeout(() => $("#status").replaceChildren(), STATUS_MS);
}

function jacket(item) {
  const host = make("span", { class: "jacket" });
  host.attachShadow({ mode: "open" }).adoptedStyleSheets = [sheet];
  host.shadowRoot.append(cover(item));
  return host;
}

function applyChoices() {
  if (reader() !== VISITOR) {
    shelves.setAttribute("token-url", readerPath("token"));
  } else if (shelves.hasAttribute("token-url")) {
    // An element that was a child's would stay so.
    shelves = make("bookwheel-carousels", {});
    $("#shelves bookwheel-carousels").replaceWith(shelves);
  }
  shelves.setAttribute("strategy", form.strategy.value);
  shelves.lang = form.locale.value;
  shelves.toggleAttribute("explain", form.explain.checked);
  $("#strategy-note").textContent = form.strategy.selectedOptions[0].dataset.note;
  $("#hint").hidden = reader() === VISITOR;
  $("#reader-name").textContent = reader().label;
  $("#reader-note").textContent = reader().description;
  return showLoans();
}

async function showLoans() {
  const whose = reader();
  const found = whose === VISITOR ? [] : await call(readerPath("loans"));
  if (whose !== reader()) return;
  loans = found;
  $("#history").hidden = !loans.length;
  $("#loan-count").textContent = `Borrowed lately (${loans.length} in all)`;
  $("#loans").replaceChildren(
    ...loans.slice(0, SHOWN_LOANS).map((item) => {
      const open = make(
        "button",
        { type: "button", title: item.title, "aria-label": item.title },
        jacket(item),
      );
      open.onclick = () => showRecord(item);
      return make("li", {}, open);
    }),
  );
}

function showRecord(item, why) {
  const series = item.series && [item.series, item.series_number].filter(Boolean).join(" ");
  const facts = [item.first_published, series, ...item.genres, ...item.subjects];
  $("#record-cover").replaceChildren(jacket(item));
  $("#record-title").textContent = item.title;
  $("#record-title").lang = item.language ?? "";
  $("#record-byline").textContent = item.byline;
  $("#record-facts").textContent = facts.filter(Boolean).join(" · ");
  $("#record-why").replaceChildren(...(why ? [make("b", {}, "Why it is here. "), why] : []));

  const borrowed = loans.some(({ id }) => id === item.id);
  const obstacle = reader() === VISITOR ? "Choose a reader to borrow" : borrowed && "Borrowed";
  $("#borrow").textContent = obstacle || "Borrow this book";
  $("#borrow").disabled = Boolean(obstacle);
  $("#borrow").onclick = () => borrow(item);

  const attributes = { "similar-to": item.id, lang: form.locale.value, "heading-level": 3 };
  if (reader() !== VISITOR) attributes["token-url"] = readerPath("token");
  $("#similar").replaceChildren(make("bookwheel-carousels", attributes));
  if (!dialog.open) dialog.showModal();
  $("#record-title").focus();
}

async function borrow(item) {
  dialog.close();
  await call(readerPath(`loans/${encodeURIComponent(item.id)}`), { method: "PUT" });
  await Promise.all([shelves.refresh(), showLoans()]);
  $("#loans button").focus();
  announce(`Borrowed “${item.title}”. The rows have changed with it.`);
}

$("#readers").append(
  ...readers.map(({ user_id, label }, position) => {
    const radio = make("input", { type: "radio", name: "reader", checked: position === 0 });
    radio.value = user_id;
    return make("label", {}, radio, label);
  }),
);
form.addEventListener("change", applyChoices);
$("#close").onclick = () => dialog.close();
document.addEventListener("bookwheel-select", (event) => {
  event.preventDefault();
  showRecord(event.detail, event.target === shelves && WHY[event.detail.picked_by]);
});
document.addEventListener("bookwheel-error", () =>
  announce("The demo does not answer. Is it still running?"),
);
addEventListener("unhandledrejection", ({ reason }) => announce(reason.message));

$("#shelves").append(shelves);
await applyChoices();
const linked = new URLSearchParams(location.search).get("title");
if (linked) showRecord(await call(`demo/titles/${encodeURIComponent(linked)}`));
