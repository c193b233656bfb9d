import { titlePicker } from "./chosen.js";
import { card, empty, field, fill, h, input, select } from "./dom.js";
import { call } from "./server.js";
import { STRATEGIES, day, plural, today } from "./wording.js";

const AUDIENCES = { "": "From the titles", child: "Child", teen: "Teen", adult: "Adult" };

// The made-up reader stays while staff change something in another view and come back.
const titles = [];
const choices = { on: today(), strategy: "", audience: "", arm: "" };

export const preview = {
  name: "Preview",
  about: "Make up a reader from a few titles, oldest loan first, and see their page on any date.",
  async draw() {
    const running = (await call("experiments")).experiments.find((each) => !each.stopped_at);
    const arms = Object.fromEntries(running?.arms.map(({ name }) => [name, name]) ?? []);
    const controls = {
      on: input({ type: "date", value: choices.on, min: "1800-01-01", max: "2999-12-31", required: true }),
      strategy: select({ "": "As patrons get it", ...STRATEGIES }, choices.strategy),
      audience: select(AUDIENCES, choices.audience),
      arm: select({ "": "None", ...arms }, choices.arm),
    };
    const [summary, stage] = [h("p.muted", { role: "status" }), h("div")];
    let turn = 0;

    async function update() {
      if (!controls.on.checkValidity()) return;
      for (const [name, control] of Object.entries(controls)) choices[name] = control.value;
      const mine = ++turn;
      const [text, content] = await page().catch((error) => [error.message]);
      if (mine !== turn) return;
      fill(summary, text);
      fill(stage, content);
    }

    await update();
    const options = h(
      "div.fields",
      { onchange: update },
      field("Date", controls.on),
      field("Strategy", controls.strategy),
      field("Audience", controls.audience),
      running && field("Experiment arm", controls.arm),
    );
    const { search, chosen } = titlePicker(titles, { onchange: update });
    return [card(null, h("div.columns", h("div", search, chosen), options)), card("The page", summary, stage)];
  },
};

async function page() {
  const { arm, ...query } = choices;
  const stated = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const reply = await call(`preview?${stated}`, "POST", { titles: titles.map(({ id }) => id), arm: arm || null });
  // Covers would come from another site, and following a link would sign staff out.
  for (const item of reply.carousels.flatMap(({ items }) => items)) item.cover = item.second_cover = item.url = item.hold_url = null;
  const rows = h("bookwheel-carousels", { "heading-level": 3, lang: "en", page: reply });
  rows.toggleAttribute("explain", reply.personal);
  const reader = reply.personal ? `a reader of ${plural(titles.length, "title")}` : "a visitor who is not signed in";
  return [`For ${reader}, on ${day(query.on)}.`, reply.carousels.length ? rows : empty("There is nothing to show for these choices.")];
}
