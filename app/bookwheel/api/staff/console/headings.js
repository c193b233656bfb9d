import { button, card, changed, dialog, entries, entry, field, form, h, input } from "./dom.js";
import { headingBox } from "./pickers.js";
import { call, editCuration, readCuration } from "./server.js";

export const headings = {
  name: "Headings",
  about: "Show a genre, subject or author under another name, or let it head no row. Your records do not change.",
  async draw() {
    const { renamed, hidden } = await readCuration();
    const pairs = Object.entries(renamed).sort(([a], [b]) => a.localeCompare(b));
    const line = ([stored, shown]) =>
      entry(
        [h("strong", { dir: "auto" }, shown), h("small", "instead of ", h("bdi", stored))],
        button("Edit", () => edit(stored, shown), { about: stored }),
        button("Restore", () => restore(stored, shown), { about: stored }),
      );
    return [
      h("div.actions", button("Rename a heading", () => edit(), { kind: "primary" })),
      card(null, entries(pairs.map(line), "Every heading is shown as it is cataloged.")),
      hiddenCard(hidden),
    ];
  },
};

function hiddenCard(hidden) {
  const [box, options] = headingBox(null, { name: "hidden", required: true });
  const change = async (side, name, effect) => {
    await editCuration({ [side]: { hidden: [name] } });
    changed(`“${name}” ${effect}.`);
  };
  const line = (name) => entry(h("strong", { dir: "auto" }, name), button("Show again", () => change("remove", name, "may head rows again"), { about: name }));
  const hide = form([field("Heading to hide", box, "its books are still offered"), options], "Hide", () => change("add", box.value, "now heads no row"));
  return card("Hidden headings", hide, h("ul.entries", hidden.map(line)));
}

function edit(stored = "", shown = "") {
  const [old, options] = headingBox(null, { name: "renamed", required: true, value: stored });
  const preferred = input({ required: true, value: shown });
  dialog("Rename a heading", [field("As cataloged", old), options, field("Show as", preferred)], "Save", async () => {
    await editCuration({ remove: { renamed: stored ? { [stored]: shown } : {} }, add: { renamed: { [old.value]: preferred.value } } });
    const others = await call(`headings?${new URLSearchParams({ q: preferred.value })}`).catch(() => []);
    const isTaken = others.some((name) => name !== old.value && name.toLowerCase() === preferred.value.toLowerCase());
    return `“${old.value}” now shows as “${preferred.value}”.${isTaken ? " The catalog has that heading too, so the two now share a row." : ""}`;
  });
}

function restore(stored, shown) {
  dialog(`Restore “${stored}”?`, h("p", `Patrons will see it again in place of “${shown}”.`), "Restore", async () => {
    await editCuration({ remove: { renamed: { [stored]: shown } } });
    return `Restored “${stored}”.`;
  });
}
