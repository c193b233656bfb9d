import { field, fill, h, input, select } from "./dom.js";
import { headingChips } from "./pickers.js";
import { drawRows } from "./rows.js";
import { day, plural } from "./wording.js";

const MONTHS = Array.from({ length: 12 }, (_, index) => `${index + 1}`.padStart(2, "0"));
const MIDDLING_EASTER = "04-08";

const monthName = (month) => day(`2000-${month}-01`, { month: "long" });
const dayOfYear = (monthDay) => (new Date(`2000-${monthDay}`) - new Date("2000-01-01")) / 86400000;

export const events = {
  name: "Events",
  about: "Rows that come back each year, filled with titles that have any of their genres or subjects.",
  draw: () => drawRows({ part: "events", noun: "event", none: "The calendar is empty.", summary, details: described, editor }),
};

const topics = (event) => [...event.genres, ...event.subjects].join(" · ");

const summary = (event) => `${topics(event)}, ${season(event)}`;

/** The first and last day of the year, for a movable feast in a typical one. */
function span({ feast, start, end }) {
  return [start, end].map((edge) => (feast ? (dayOfYear(MIDDLING_EASTER) + edge + 366) % 366 : dayOfYear(edge)));
}

function season(event) {
  const fromEaster = (days) => (days ? `${plural(Math.abs(days), "day")} ${days < 0 ? "before" : "after"} Easter` : "Easter");
  const spelled = event.feast ? fromEaster : (edge) => day(`2000-${edge}`, { day: "numeric", month: "long" });
  return `${spelled(event.start)} to ${spelled(event.end)}`;
}

const described = (event) => h("div.event", h("div", h("p.muted", season(event)), h("small", topics(event))), year(...span(event)));

function year(first, last) {
  const bands = (first <= last ? [[first, last]] : [[0, last], [first, 365]]).map(([from, to]) => {
    const band = h("i");
    Object.assign(band.style, { left: `${from / 3.66}%`, width: `${(to - from + 1) / 3.66}%` });
    return band;
  });
  return h("div.year", { "aria-hidden": true }, MONTHS.map((month) => h("span", monthName(month)[0])), bands);
}

function editor(event) {
  const feast = select({ "": "On the same days each year", easter: "Around Easter" }, event?.feast ?? "");
  const edges = {
    "": [calendarDay("First", event?.feast ? null : event?.start), calendarDay("Last", event?.feast ? null : event?.end)],
    easter: [offset("First", event?.feast ? event.start : -7), offset("Last", event?.feast ? event.end : 1)],
  };
  const period = h("div.fields");
  feast.onchange = () => fill(period, edges[feast.value].map(({ element }) => element));
  feast.onchange();
  const genres = headingChips("Genres", "genre", event?.genres);
  const subjects = headingChips("Subjects", "subject", event?.subjects);
  return {
    controls: [field("When", feast), period, genres.element, subjects.element],
    read() {
      const [start, end] = edges[feast.value].map(({ value }) => value());
      return { feast: feast.value || null, start, end, genres: genres.values(), subjects: subjects.values() };
    },
  };
}

function calendarDay(which, monthDay) {
  const [chosenMonth, chosenDay] = (monthDay ?? "01-01").split("-");
  const date = input({ name: which === "First" ? "start" : "end", type: "number", min: 1, max: 31, required: true, value: Number(chosenDay) });
  const month = h("select", MONTHS.map((each) => new Option(monthName(each), each, false, each === chosenMonth)));
  return {
    element: h("div.month-day", field(`${which} day`, date), field(`${which} month`, month)),
    value: () => `${month.value}-${`${date.valueAsNumber}`.padStart(2, "0")}`,
  };
}

function offset(which, days) {
  const box = input({ type: "number", min: -120, max: 120, required: true, value: days });
  return { element: field(`${which} day`, box, "−7 is a week before"), value: () => box.valueAsNumber };
}
