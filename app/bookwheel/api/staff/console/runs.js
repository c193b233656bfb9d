// @ts-check
// The verdict on the library's data, and the log behind it.

import { badge, card, entries, entry, h } from "./dom.js";
import { ago, count } from "./wording.js";

/** @type {(text: string) => (string | Node)[]} Commands stand between backticks. */
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

/** @param {{text: string}[]} problems */
export function verdict(problems) {
  return problems.length ? problems.map(({ text }) => h("p.verdict.uneven", withCode(text))) : h("p.verdict.winner", "All is well.");
}

/** @param {Run[]} runs The newest first. */
export function log(runs) {
  const isLatest = (/** @type {Run} */ run) => run === runs.find(({ job }) => job === run.job);
  const earlier = runs.filter((run) => !isLatest(run));
  return card(
    "Imports, syncs and trainings",
    entries(runs.filter(isLatest).map(line), "None has run yet."),
    earlier.length > 0 && h("details", h("summary", "Earlier runs"), h("ul.entries", earlier.map(line))),
  );
}

/** @param {Run} run */
function line({ job, at, ended, error, counts, rejected }) {
  const done = Object.entries(counts).flatMap(([what, number]) => (number ? `${count(number)} ${what}` : []));
  return entry([
    h("strong", job[0].toUpperCase() + job.slice(1), " ", badge(error ? "Failed" : ended ? "Done" : "Not ended", ended && !error)),
    h("small", `${ago(at)}, ${new Date(at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" })}`),
    h("p", error ? withCode(error) : done.join(", ")),
    Object.entries(rejected).map(([reason, number]) => h("p", `${count(number)} rejected: `, withCode(reason))),
  ]);
}
