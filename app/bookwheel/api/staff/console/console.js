// Signing in, and which view is on show.

import { alikes } from "./alikes.js";
import { blocked } from "./blocked.js";
import { button, card, field, fill, form, h, input, notify } from "./dom.js";
import { events } from "./events.js";
import { experiments } from "./experiments.js";
import { headings } from "./headings.js";
import { lists } from "./lists.js";
import { memory, signOut as forget } from "./memory.js";
import { preview } from "./preview.js";
import { report } from "./report.js";
import { sensitive } from "./sensitive.js";
import { call } from "./server.js";
import { status } from "./status.js";

/** Each has a `name`, a line `about` it, and `draw`, which takes what follows the slash in the address. */
const VIEWS = new Map(Object.entries({ status, report, preview, lists, events, blocked, alikes, headings, sensitive, experiments }));

const [main, nav, signOut] = ["main", "nav", "#sign-out"].map((selector) => document.querySelector(selector));
let turn = 0; // so that a slow view never covers a later one

function signIn(reason) {
  turn++;
  memory.key = "";
  nav.hidden = signOut.hidden = true;
  const key = input({ type: "password", required: true, autocomplete: "current-password" });
  async function enter() {
    if (!/^[!-~]+$/.test(key.value.trim())) throw new Error("That is not a key. Paste it just as it was printed.");
    memory.key = key.value.trim();
    await call("experiments").catch((error) => {
      memory.key = "";
      throw error.status === 401 ? new Error("This key is unknown or has been revoked.") : error;
    });
    nav.hidden = signOut.hidden = false;
    await show();
  }
  const help = h("p.muted", "No key yet? Whoever runs Bookwheel makes one with ", h("code", "bookwheel keys add NAME --role staff"));
  const lead = h("p.muted", reason ?? "Shape the carousels in your catalog, and see how they do.");
  fill(main, h("div.card.sign-in", h("h1", "Staff console"), lead, form(field("Staff key", key), "Sign in", enter), help));
  key.focus();
}

async function show(message = "") {
  if (nav.hidden) return;
  const mine = ++turn;
  const [asked, detail] = location.hash.slice(1).split("/");
  const id = VIEWS.has(asked) ? asked : "status";
  const view = VIEWS.get(id);
  for (const link of nav.children) link.ariaCurrent = link.hash === `#${id}` ? "page" : null;
  main.ariaBusy = "true";
  let content;
  try {
    content = await view.draw(detail);
  } catch (error) {
    if (error.status === 401) return signIn("Your key has been revoked. Sign in with another.");
    content = card(null, h("p.complaint", { role: "alert" }, error.message), button("Try again", () => show()));
  } finally {
    main.ariaBusy = null;
  }
  if (mine !== turn) return;
  const heading = h("h1", { tabIndex: -1 }, view.name);
  document.title = `${view.name} · Bookwheel`;
  fill(main, h("div.lead", heading, h("p.muted", view.about)), content);
  heading.focus({ preventScroll: Boolean(message) });
  notify(message);
}

fill(nav, [...VIEWS].map(([id, view]) => h("a", { href: `#${id}` }, view.name)));
signOut.onclick = forget;
addEventListener("hashchange", () => show());
addEventListener("console-changed", (event) => show(event.detail));
nav.hidden = signOut.hidden = !memory.key;
if (memory.key) show();
else signIn();
