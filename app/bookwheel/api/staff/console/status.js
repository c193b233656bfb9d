import { bar, card, empty, h, table } from "./dom.js";
import { log, verdict } from "./runs.js";
import { call } from "./server.js";
import { HIDDEN, ago, count, day, percent, plural, rowName } from "./wording.js";

const FIELDS = { isbn: "ISBN", added: "Date added", fiction: "Fiction or not" };

export const status = {
  name: "Status",
  about: "Whether all is well, how much the records say, and which rows patrons use.",
  async draw() {
    const figures = await call("status");
    return [verdict(figures.problems), tiles(figures), log(figures.runs), h("div.columns", clicks(figures.rows), completeness(figures.completeness))];
  },
};

function tiles({ titles, works, copies, loans, patrons, newest_loan, imported_at, model }) {
  const tile = (name, value, note) => h("div.card", h("dt", name), h("dd.figure", value), h("dd.muted", note));
  return h(
    "dl.tiles",
    tile("Titles", count(titles), `${plural(works, "work")}, ${count(copies)} ${copies === 1 ? "copy" : "copies"}`),
    tile("Loans", count(loans), patrons ? `by ${plural(patrons, "patron")}` : "by fewer than 5 patrons"),
    tile("Last change", imported_at ? ago(imported_at) : "Never", newest_loan && `Newest loan ${day(newest_loan, { dateStyle: "medium" })}`),
    tile("Model trained", model ? ago(model.trained_at) : "Never", model ? model.name : ["Run ", h("code", "bookwheel train")]),
  );
}

function clicks(rows) {
  const highest = Math.max(...rows.map((row) => row.clicks / row.impressions));
  const line = ({ type, impressions, clicks }) => [
    rowName(type),
    count(impressions),
    count(clicks),
    clicks ? h("span.meter", bar(clicks / impressions / highest), percent(clicks / impressions)) : "–",
  ];
  return card(
    "Clicks by row",
    h("p.muted", `The last 30 days. ${HIDDEN}`),
    rows.length ? table(["Row", "Titles seen", "Clicks", "Rate"], rows.map(line)) : empty("A row appears here once 5 patrons have seen it."),
  );
}

function completeness(shares) {
  const line = ([name, share]) =>
    h("div", h("dt", FIELDS[name] ?? name[0].toUpperCase() + name.slice(1)), h("dd.meter", bar(share), percent(share, 0)));
  return card(
    "How complete the records are",
    h("p.muted", "Genres, subjects and authors make the rows. The audience keeps adult books off children’s pages."),
    h("dl.meters", Object.entries(shares).map(line)),
  );
}
