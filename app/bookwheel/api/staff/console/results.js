// One experiment: its verdict, its figures, its plot, and what staff can do next.

import { badge, button, card, changed, dialog, field, h, select, table } from "./dom.js";
import { call, fetchReply } from "./server.js";
import { HIDDEN, count, day, percent, points, recipe } from "./wording.js";

export const period = ({ started_at, stopped_at }) => (stopped_at ? `${day(started_at)} to ${day(stopped_at)}` : `Since ${day(started_at)}`);

export async function results(experiment, adopted) {
  const path = `experiments/${encodeURIComponent(experiment.name)}`;
  const { verdict, arms, balance } = await call(path);
  const running = !experiment.stopped_at;
  const line = (arm) => [
    [h("strong", arm.name, " ", arm.name === verdict.winner && badge("Winner", true), " ", arm.name === adopted && badge("Adopted", true)), h("small", recipe(arm))],
    count(arm.patrons),
    count(arm.impressions),
    rate(arm.clicks),
    rate(arm.loans),
  ];
  const sizes = verdict.outcome === "uneven" ? "fail" : "pass";
  const notes = [
    "Rates are per title seen. A loan counts within 14 days of its click.",
    "Points are the difference from the control. Their ranges all hold with 95% confidence, however often you look.",
    balance !== null && `The arms’ sizes ${sizes} their check (p ${balance < 0.001 ? "< 0.001" : `= ${balance.toFixed(3)}`}).`,
    HIDDEN,
  ];
  const plotted = arms.some(({ clicks }) => clicks?.difference?.low != null);
  return card(
    [experiment.name, " ", badge(running ? "Running" : "Stopped", running)],
    h("p.muted", period(experiment)),
    h(`p.verdict.${verdict.outcome}`, verdict.text),
    h(
      "div.actions",
      button(verdict.winner ? "Adopt the winner" : "Adopt an arm", () => adopt(path, arms, verdict), { kind: verdict.winner ? "primary" : "quiet" }),
      button("Refresh", () => changed("The results are up to date.")),
      running && button("Stop experiment", () => stop(path, experiment.name)),
    ),
    table(["Arm", "Patrons", "Titles seen", "Click-through", "Loan rate"], arms.map(line)),
    h("div.columns", plotted && plot(path, verdict), h("ul.notes.muted", notes.map((note) => note && h("li", note)))),
  );
}

function rate(figures) {
  if (!figures) return "–";
  const { rate, difference } = figures;
  const range = ({ low, high }, spell) => low !== null && h("small", `${spell(low)} to ${spell(high)}`);
  const share = (value) => percent(value, 2);
  return [
    h("strong", share(rate.value)),
    range(rate, share),
    difference && h("p.difference", `${points(difference.value)} points`, range(difference, points)),
  ];
}

/** An image's own request could not carry the key. */
function plot(path, verdict) {
  const image = h("img.plot", { alt: `Plot of each arm’s difference from the control. ${verdict.text}` });
  image.onload = () => URL.revokeObjectURL(image.src);
  fetchReply(`${path}/plot`)
    .then(async (reply) => (image.src = URL.createObjectURL(await reply.blob())))
    .catch((error) => image.replaceWith(h("p.complaint", error.message)));
  return image;
}

function stop(path, name) {
  const effect = h("p", "Everyone gets the usual page again. The results stay, but the experiment cannot be resumed.");
  dialog(`Stop “${name}”?`, effect, "Stop", async () => {
    await call(`${path}/stop`, "POST");
    return `Stopped “${name}”.`;
  });
}

function adopt(path, arms, verdict) {
  const arm = select(Object.fromEntries(arms.map((each) => [each.name, `${each.name}: ${recipe(each)}`])), verdict.winner);
  const effect = h("p", !verdict.winner && "There is no winner, so this is your own call. ", "The experiment stops, and everyone gets this arm.");
  dialog("Adopt an arm", [effect, field("Arm", arm)], "Adopt", async () => {
    await call(`${path}/adopt`, "POST", { arm: arm.value });
    return `Everyone now gets “${arm.value}”.`;
  });
}
