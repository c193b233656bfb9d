// What the element's attributes ask of the service.

const FILTERS = ["audience", "language", "medium", "branch", "available"];
const PAGE_CHOICES = ["strategy", "on"];
const CHOSEN_ROWS = ["list", "event", "genre", "subject", "author"];
const FIRST_ROWS = 3;

export const ASKING = [...FILTERS, ...PAGE_CHOICES, ...CHOSEN_ROWS, "order", "similar-to", "rows"];

/**
 * The paths for a patron and for anyone, and their query.
 * @param {Element} element
 */
export function requestOf(element) {
  const title = element.getAttribute("similar-to");
  const rows = mostRows(element);
  const fill = String(Math.min(FIRST_ROWS, rows));
  /** @type {(path: string, query: URLSearchParams) => Ask} */
  const forEveryone = (path, query) => ({ own: path, open: path, query, isPage: false });

  if (title !== null) {
    const [record, query] = [`titles/${encodeURIComponent(title)}`, stated(element, FILTERS)];
    if ([1, Infinity].includes(rows)) return forEveryone(`${record}/similar`, query);
    query.set("fill", fill);
    return forEveryone(`${record}/carousels`, query);
  }
  if (CHOSEN_ROWS.some((name) => element.hasAttribute(name))) {
    return forEveryone("row", stated(element, [...FILTERS, ...CHOSEN_ROWS, "order"]));
  }
  const query = stated(element, [...FILTERS, ...PAGE_CHOICES]);
  query.set("fill", fill);
  return { own: "me/carousels", open: "carousels", query, isPage: true };
}

/** @typedef {{own: string, open: string, query: URLSearchParams, isPage: boolean}} Ask */

/** @param {Element} element */
export function mostRows(element) {
  const rows = parseInt(element.getAttribute("rows") ?? "");
  return rows > 0 ? rows : Infinity;
}

/**
 * @param {Element} element
 * @param {string[]} names
 */
function stated(element, names) {
  const query = new URLSearchParams();
  for (const name of names) {
    const value = element.getAttribute(name);
    if (value) query.set(name, value);
    else if (value === "" && name === "available") query.set(name, "true");
  }
  return query;
}
