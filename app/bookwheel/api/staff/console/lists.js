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
const period = ({ start, end }) => [start && `from ${day(start)}`, end && `until ${day(end)}`].filter(Boolean).join(" ");

/** @param {StaffList} list */
function summary(list) {
  const noted = list.titles.map((id) => titleOf(id).title + (list.notes[id] ? ` (“${list.notes[id]}”)` : ""));
  return [...noted, period(list)].filter(Boolean).join(" · ");
}

/** @param {StaffList} list */
function details(list) {
  const { titles } = list;
  const named = titles.slice(0, NAMED).map((id) => titleOf(id).title).join(" · ");
  const withheld = titles.filter((id) => titleOf(id).withheld).length;
  const size = plural(titles.length, "title") + (withheld ? ` (${withheld} blocked or withdrawn)` : "");
  return [h("p.muted", `${size}, ${period(list) || "all year round"}`), h("small", named + (titles.length > NAMED ? " …" : ""))];
}

/** @param {StaffList} [list] */
function editor(list) {
  const titles = list?.titles.map(titleOf) ?? [];
  const notes = new Map(Object.entries(list?.notes ?? {}));
  const [start, end] = [list?.start, list?.end].map((value) => input({ type: "date", value: value ?? "", max: "2999-12-31" }));
  const picker = titlePicker(titles, { notes });
  const { element, settle } = pasteBox(picker.add);
  return {
    settle,
    controls: [h("div.fields", field("First day", start, "optional"), field("Last day", end, "optional")), picker.search, element, picker.chosen],
    read() {
      const ids = titles.map(({ id }) => id);
      const written = [...notes].filter(([id, note]) => note && ids.includes(id));
      return { titles: ids, notes: Object.fromEntries(written), start: start.value || null, end: end.value || null };
    },
  };
}
