// @ts-check

import { button, card, changed, entries, entry, fill, h } from "./dom.js";
import { titleOf } from "./memory.js";
import { titleLine, titleSearch } from "./pickers.js";
import { editCuration, readCuration, readRelatives } from "./server.js";
import { plural } from "./wording.js";

export const blocked = {
  name: "Blocked titles",
  about: "A blocked title stays in your catalog, but no carousel offers it or is named after it, in any edition.",
  async draw() {
    /** @type {string[]} */
    const ids = (await readCuration()).blocked.reverse();
    return [card(null, titleSearch("Block", block)), card("Blocked now", entries(ids.map(titleOf).map(line), "No title is blocked."))];
  },
};

/** @type {(title: Title, index: number) => Node} */
function line(title, index) {
  const [more, body] = [h("details", { open: index === 0 }, h("summary", "What it covers")), h("div")];
  more.ontoggle = async () => more.open && fill(body, await readRelatives(title.id).then(coverage, (error) => error.message));
  more.append(body);
  return entry([titleLine({ ...title, withheld: null }), more], button("Unblock", () => unblock(title), { about: title.title }));
}

/** @param {Relatives} relatives */
function coverage({ editions, near }) {
  const others = near.filter((title) => !title.withheld);
  const offer = (/** @type {Title} */ title) => entry(titleLine(title), button("Block too", () => block(title), { about: title.title }));
  return [
    h("p", `It covers ${plural(editions.length, "record")}:`),
    h("ul.entries.chosen", editions.map((title) => entry(titleLine({ ...title, withheld: null })))),
    others.length > 0 && [h("p", "These have a similar title, and are still offered:"), h("ul.entries.chosen", others.map(offer))],
  ];
}

/** @param {Title} title */
async function block({ id, title }) {
  await editCuration({ add: { blocked: [id] } });
  changed(`Blocked “${title}”.`);
}

/** @param {Title} title Any of its editions may hold a block. */
async function unblock({ id, title }) {
  /** @type {Relatives} */
  const { editions } = await readRelatives(id).catch(() => ({ editions: [] }));
  await editCuration({ remove: { blocked: [id, ...editions.map((each) => each.id)] } });
  changed(`Unblocked “${title}”.`);
}
