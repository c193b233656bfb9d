// @ts-check

import { badge, button, card, changed, entries, entry, h } from "./dom.js";
import { titleOf } from "./memory.js";
import { titleLine, titleSearch } from "./pickers.js";
import { editCuration, readCuration, readRelatives } from "./server.js";

/** @type {Title | undefined} The one whose read-alikes are on show. */
let subject;

export const alikes = {
  name: "Read-alikes",
  about: "See what is suggested beside a title. Remove a poor match, or pin a good one.",
  async draw() {
    /** @type {Alike[]} */
    const stated = (await readCuration()).alikes.reverse();
    return [card(null, titleSearch("Show", show)), subject && (await shown(subject, stated)), card("Your corrections", entries(stated.map(correction), "None yet."))];
  },
};

/** @param {Title} title */
function show(title) {
  subject = title;
  changed("");
}

/** @type {(title: Title, stated: Alike[]) => Promise<Node>} */
async function shown(title, stated) {
  /** @type {Relatives} */
  const { read_alikes } = await readRelatives(title.id);
  const pins = stated.filter((each) => each.pinned && each.title === title.id).map((each) => each.other);
  const line = (/** @type {Title} */ other) =>
    entry(
      titleLine(other),
      pins.includes(other.id) ? badge("Pinned", true) : button("Pin", () => correct(title, other, true), { about: other.title }),
      button("Remove", () => correct(title, other, false), { about: other.title }),
    );
  const search = titleSearch("Pin", (/** @type {Title} */ other) => correct(title, other, true), "Pin another title");
  return card(["More like ", h("bdi", title.title)], entries(read_alikes.map(line), "Nothing is close enough to it."), search);
}

/** @type {(title: Title, other: Title, pinned: boolean) => Promise<void>} */
async function correct(title, other, pinned) {
  await editCuration({ add: { alikes: [{ title: title.id, other: other.id, pinned }] } });
  if (!pinned) return changed(`Removed “${other.title}”.`);
  /** @type {Relatives[]} */
  const [{ read_alikes }, { editions }] = await Promise.all([title.id, other.id].map(readRelatives));
  const isShown = read_alikes.some(({ id }) => editions.some((each) => each.id === id));
  changed(`Pinned “${other.title}”.${isShown ? "" : " Visitors will not see it here: it is withheld, for another audience or language, or repeats an author or series."}`);
}

/** @param {Alike} alike */
function correction(alike) {
  const [title, other] = [alike.title, alike.other].map((id) => titleOf(id).title);
  async function undo() {
    await editCuration({ remove: { alikes: [alike] } });
    changed(`Undid the correction of “${title}”.`);
  }
  const words = [h("strong", { dir: "auto" }, other), h("small", alike.pinned ? "pinned beside " : "removed from beside ", h("bdi", title))];
  return entry(words, button("Undo", undo, { about: other }));
}
