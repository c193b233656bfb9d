import { badge, button, card, dialog, empty, entries, entry, field, fill, h, input, select } from "./dom.js";
import { period, results } from "./results.js";
import { call } from "./server.js";
import { PRESETS, STRATEGIES, recipe } from "./wording.js";

const MOST_ARMS = 6;
const NAME = { required: true, maxLength: 60 };

export const experiments = {
  name: "Experiments",
  about: "Split patrons at random, give each group another recommender, and compare their clicks and loans.",
  async draw(asked) {
    const overview = await call("experiments");
    const all = overview.experiments;
    const shown = all.find(({ name }) => encodeURIComponent(name) === asked) ?? all[0];
    const running = all.some((each) => !each.stopped_at);
    const others = all.filter((each) => each !== shown);
    return [
      !running && h("div.actions", button("New experiment", () => design(overview), { kind: "primary" })),
      shown ? await results(shown, overview.adopted_from === shown.name && overview.usual.name) : card(null, empty("No experiments yet.")),
      others.length > 0 && card("Other experiments", entries(others.map(linked))),
      card("Outside an experiment", h("ul.entries", entry(h("p", `Everyone gets the ${recipe(overview.usual)}.`), overview.adopted && button("Go back to the settings", reset)))),
    ];
  },
};

function linked(experiment) {
  const link = h("a", { href: `#experiments/${encodeURIComponent(experiment.name)}` }, experiment.name);
  return entry([h("strong", link, " ", !experiment.stopped_at && badge("Running", true)), h("small", period(experiment))]);
}

function reset() {
  const effect = h("p", "The adopted preset and strategy end now. The model stays until the next training run.");
  dialog("Go back to the settings?", effect, "Go back", async () => {
    await call("adopted", "DELETE");
    return "The settings decide again.";
  });
}

function design({ usual, models }) {
  const name = input(NAME);
  const planned = input({ type: "number", min: 100, max: 1e8, required: true, value: 2000 });
  const choices = Object.fromEntries([usual.model, ...models].map((model) => [model, model]));
  const arms = [armControls({ ...usual, name: "Control" }, choices), armControls({ ...usual, name: "" }, choices)];
  const sets = h("div.stack");
  const add = button("Add an arm", () => {
    arms.push(armControls({ ...usual, name: "" }, choices));
    draw();
    arms.at(-1).name.focus();
  });
  function remove(index) {
    arms.splice(index, 1);
    draw();
    add.focus();
  }
  function draw() {
    add.hidden = arms.length === MOST_ARMS;
    const set = (arm, index) =>
      h(
        "fieldset",
        h("legend", index ? `Arm ${index + 1}` : "Arm 1, the control"),
        h("div.fields", field("Arm name", arm.name), field("Model", arm.model), field("Preset", arm.preset), field("Strategy", arm.strategy)),
        index > 1 && button("Remove", () => remove(index), { about: `arm ${index + 1}` }),
      );
    fill(sets, arms.map(set));
  }
  draw();
  const help = h("p.muted", "To offer another model here, run ", h("code", "bookwheel train --model NAME --standby"));
  const controls = [h("div.fields", field("Experiment name", name), field("Patrons expected", planned, "in two arms")), sets, h("div.actions", add), help];
  dialog("New experiment", controls, "Start", async () => {
    const read = (arm) => Object.fromEntries(Object.entries(arm).map(([part, { value }]) => [part, value.trim()]));
    await call("experiments", "POST", { name: name.value.trim(), planned_patrons: planned.valueAsNumber, arms: arms.map(read) });
    history.replaceState(null, "", "#experiments");
    return `Started “${name.value}”.`;
  });
}

const armControls = (arm, models) => ({
  name: input({ ...NAME, value: arm.name }),
  model: select(models, arm.model),
  preset: select(PRESETS, arm.preset),
  strategy: select(STRATEGIES, arm.strategy),
});
