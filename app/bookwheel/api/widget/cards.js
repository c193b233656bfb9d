// One title on the page.

import { cover } from "./covers.js";
import { make, webAddress } from "./dom.js";
import { mediumName } from "./locales.js";

/** @import { View } from "./row.js" */

/**
 * The part of a card that is opened: a link, or else a button.
 * @param {Item} item
 * @param {View} view
 */
export function face(item, { words, locale, explain }) {
  const href = webAddress(item.url);
  const status = statusOf(item, words);
  return make(
    href ? "a" : "button",
    { class: "face", href, type: !href && "button" },
    cover(item),
    make(
      "span",
      { class: "caption" },
      make("span", { class: "title", lang: item.language, dir: "auto" }, item.title),
      make("span", { class: "byline", dir: "auto" }, item.byline),
    ),
    make(
      "span",
      { class: "badges" },
      item.medium && item.medium !== "book" && make("span", {}, mediumName(item.medium, locale)),
      item.series_number && make("span", {}, `${words.volume} ${item.series_number}`),
      status && make("span", { class: "status", "data-in": item.available }, status),
    ),
    explain && make("span", { class: "why", "data-by": item.picked_by }, words[item.picked_by]),
  );
}

/**
 * A card of the same size, with nothing on it.
 * @param {View} view
 */
export function blank({ explain }) {
  const parts = ["cover", "caption", ...(explain ? ["why"] : [])];
  const spans = parts.map((name) => make("span", { class: name }));
  return make("li", { class: "card blank", "aria-hidden": true }, ...spans);
}

/**
 * Whether a book is in, if that is known.
 * @param {Item} item
 * @param {View["words"]} words
 */
export function statusOf({ available }, words) {
  return available ? words.in : available === false ? words.out : "";
}
