// @ts-check

import { button, card, empty, field, fill, h, select, table } from "./dom.js";
import { call, fetchReply } from "./server.js";
import { HIDDEN, count, day, rowName } from "./wording.js";

const FIGURES = /** @type {const} */ ([
  ["patrons", "Patrons reached"],
  ["clicks", "Clicks"],
  ["loans", "Loans after a click"],
  ["revived", "Titles brought back"],
]);
const PLOTTED_MONTHS = 12;

export const report = {
  name: "Report",
  about: "What the carousels bring, month by month. A loan counts within 14 days of a click. A title is brought back if it had not gone out for two years.",
  async draw() {
    /** @type {ReportLine[]} */
    const lines = await call("report");
    const totals = lines.filter(({ type }) => type === "all");
    if (!totals.length) return card(null, empty("A month appears here once 5 signed-in patrons have seen the carousels in it."));
    const month = select(Object.fromEntries(totals.map((line) => [line.month, day(`${line.month}-01`, { month: "long", year: "numeric" })])));
    const byRow = h("div");
    month.onchange = () => {
      const rows = lines.filter((line) => line.month === month.value).map((line) => [rowName(line.type), ...FIGURES.map(([name]) => count(line[name]))]);
      fill(byRow, table(["Row", ...FIGURES.map(([, label]) => label)], rows));
    };
    month.onchange();
    const recent = totals.slice(0, PLOTTED_MONTHS).reverse();
    return [
      h("div.actions", button("Download as CSV", download, { kind: "primary" })),
      card("By month", h("div.plots", FIGURES.map((figure) => plot(figure, recent)))),
      card("By type of row", h("div.fields", field("Month", month)), byRow, h("p.muted", `${HIDDEN} A total may leave such figures out. Visitors who are not signed in are not counted.`)),
    ];
  },
};

/** @type {(figure: typeof FIGURES[number], lines: ReportLine[]) => Node} */
function plot([name, label], lines) {
  const highest = Math.max(1, ...lines.map((line) => line[name] ?? 0));
  const row = (/** @type {ReportLine} */ line) => {
    const filled = h("i");
    filled.style.inlineSize = `${(75 * (line[name] ?? 0)) / highest}%`;
    return h("div", h("dt", day(`${line.month}-01`, { month: "short", year: "numeric" })), h("dd", filled, count(line[name])));
  };
  return h("figure", h("figcaption", label), h("dl", lines.map(row)));
}

/** A link's own request could not carry the key. */
async function download() {
  const href = URL.createObjectURL(await (await fetchReply("report.csv")).blob());
  h("a", { href, download: "bookwheel-report.csv" }).click();
  URL.revokeObjectURL(href);
}
