// @ts-check

import { pasteBox, titlePicker } from "./chosen.js";
import { field, h, input } from "./dom.js";
import { titleOf } from "./memory.js";
import { drawRows } from "./rows.js";
import { day, plural } from "./wording.js";

const NAMED = 4;

export const lists = {
  name: "Lists",
  about: "Your own picks, in your order, at the top of the page. Readers see only the titles that suit them.",
  draw: () => drawRows({ part: "lists", noun: "list", none: "No lists yet. Start with a few staff favorites.", summary, details, editor }),
};

/** @param {StaffList} list */
function summary({ titles }, most = 30) {
  const names = titles.slice(0, most).map((id) => titleOf(id).title);
  return names.join(" · ") + (titles.length > most ? " …" : "");
}

/** @param {StaffList} list */
function details(list) {
  const { titles, start, end } = list;
  const period = [start && `from ${day(start)}`, end && `until ${day(end)}`].filter(Boolean).join(" ");
  const withheld = titles.filter((id) => titleOf(id).withheld).length;
  const size = plural(titles.length, "title") + (withheld ? ` (${withheld} blocked or withdrawn)` : "");
  return [h("p.muted", `${size}, ${period || "all year round"}`), h("small", summary(list, NAMED))];
}

/** @param {StaffList} [list] */
function editor(list) {
  const titles = list?.titles.map(titleOf) ?? [];
  const notes = new Map(Object.entries(list?.notes ?? {}));
  const [start, end] = [list?.start, list?.end].map((value) => input({ type: "date", value: value ?? "", max: "2999-12-31" }));
  const picker = titlePicker(titles, { notes });
  return {
    controls: [h("div.fields", field("First day", start, "optional"), field("Last day", end, "optional")), picker.search, pasteBox(picker.add), picker.chosen],
    read() {
      const ids = titles.map(({ id }) => id);
      const written = [...notes].filter(([id, note]) => note && ids.includes(id));
      return { titles: ids, notes: Object.fromEntries(written), start: start.value || null, end: end.value || null };
    },
  };
}
