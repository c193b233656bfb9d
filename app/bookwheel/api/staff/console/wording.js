// Figures, dates and the service's terms, as staff read them.

export const STRATEGIES = {
  combined: "Combined",
  original: "Original",
  diversity: "Diversity",
  serendipity: "Serendipity",
  novelty: "Novelty",
  long_tail: "Long tail",
};
export const PRESETS = { library: "Library", paper: "Paper" };
export const HIDDEN = "A dash hides a figure that rests on fewer than 5 patrons.";

const ROWS = {
  all: "All rows",
  top_picks: "Top picks",
  series: "Next in a series",
  like: "Like a borrowed title",
  genre: "Genres",
  liked: "Picked genres",
  subject: "Subjects",
  author: "Authors",
  new: "New",
  popular: "Popular",
  shelf: "On the shelf",
  list: "Staff lists",
  event: "Events",
};
const AGES = [["day", 86400], ["hour", 3600], ["minute", 60]];

export const rowName = (type) => ROWS[type] ?? "Other";

export const count = (number) => number?.toLocaleString("en") ?? "–";

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;

export const points = (share) => `${share < 0 ? "−" : "+"}${Math.abs(100 * share).toFixed(2)}`;

export const recipe = (arm) =>
  `${arm.model} model, ${arm.preset} preset, ${STRATEGIES[arm.strategy].toLowerCase()} strategy`;

/**
 * A bare date is a day of the calendar, wherever the reader is.
 * @type {(iso: string, parts?: Intl.DateTimeFormatOptions) => string}
 */
export const day = (iso, parts = { dateStyle: "long" }) =>
  new Date(iso.includes("T") ? iso : `${iso}T12:00`).toLocaleDateString("en-GB", parts);

export function today() {
  const now = new Date();
  return new Date(now - 60000 * now.getTimezoneOffset()).toISOString().slice(0, 10);
}

export function ago(iso) {
  const seconds = (Date.now() - new Date(iso)) / 1000;
  const [unit, length] = AGES.find(([, length]) => seconds >= length) ?? [];
  return unit ? `${plural(Math.floor(seconds / length), unit)} ago` : "Just now";
}
