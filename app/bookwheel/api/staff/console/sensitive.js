import { card, changed, dialog, field, fill, form, h, input, notify } from "./dom.js";
import { chip, headingBox } from "./pickers.js";
import { editCuration, readCuration } from "./server.js";
import { plural } from "./wording.js";

export const sensitive = {
  name: "Sensitive topics",
  about: "Someone may be looking over a patron’s shoulder. A personal row is named only after what is known to be harmless, such as fiction or gardening. Any other gets a neutral heading, and a sensitive topic gets no row. The books are still offered.",
  async draw() {
    const curation = await readCuration();
    const terms = curation.sensitive.sort((a, b) => a.localeCompare(b));
    const box = input({ required: true, pattern: ".*[\\p{L}\\p{N}].*", title: "A word or a phrase" });
    async function add() {
      await editCuration({ add: { sensitive: [box.value] } });
      changed(`Added “${box.value}”.`);
    }
    const [tally, chips] = [h("p.muted", { role: "status" }), h("ul.chips")];
    const filter = input({ type: "search", oninput: narrow });
    function narrow() {
      const shown = terms.filter((term) => term.includes(filter.value.trim().toLowerCase()));
      fill(tally, plural(shown.length, "term"));
      fill(chips, shown.map((term) => chip(term, () => remove(term))));
    }
    narrow();
    return [
      card("Forbid a heading", form(field("New term", box, "a word, an author or a title; a star at the end stands for any ending, as in diabet*"), "Add term", add)),
      allowedCard(curation.allowed),
      card("Terms", field("Filter the terms", filter), tally, chips),
    ];
  },
};

function allowedCard(allowed) {
  const [box, options] = headingBox(null, { required: true });
  const edit = async (change, message) => {
    await editCuration(change);
    changed(message);
  };
  const allow = () => edit({ add: { allowed: [box.value] } }, `Personal rows may now be named after “${box.value}”.`);
  const withdraw = (name) => () => edit({ remove: { allowed: [name] } }, `“${name}” is no longer on the allowed list.`).catch((error) => notify(error.message, true));
  const hint = "a whole genre, subject, author or title; it overrules the terms below";
  return card("Allow a heading", form([field("Heading to allow", box, hint), options], "Allow", allow), h("ul.chips", allowed.map((name) => chip(name, withdraw(name)))));
}

function remove(term) {
  dialog(`Remove “${term}”?`, h("p", "This topic may then have rows on a patron’s own page, and name those that hold fiction."), "Remove", async () => {
    await editCuration({ remove: { sensitive: [term] } });
    return `Removed “${term}”.`;
  });
}
