// A reading list on paper. It is printed from a frame of its own, without the catalog's page.

import { fill, make, sheetOf } from "../dom.js";
import { inLanguage, mediumName } from "../locales.js";
import styles from "./printing.css";

const TITLES_IN_A_ROW = 4;

const WORDS = {
  list: ["Your reading list", "Jouw leeslijst", "Votre liste de lecture", "Ihre Leseliste", "Tu lista de lectura"],
  title: ["Title", "Titel", "Titre", "Titel", "Título"],
  author: ["Author", "Auteur", "Auteur", "Von", "Autor"],
  mark: ["Call number", "Plaatskenmerk", "Cote", "Signatur", "Signatura"],
  out: ["out", "niet aanwezig", "sorti", "nicht da", "no disponible"],
};

/**
 * @param {Host} host
 * @param {Carousel[]} carousels
 */
export function printList({ root, locale }, carousels) {
  const words = inLanguage(WORDS, locale);
  /** @type {(...texts: (string | false | null | undefined)[]) => HTMLElement} */
  const cell = (...texts) => make("td", {}, make("bdi", {}, texts.filter(Boolean).join(" · ")));
  /** @param {Item} item */
  const line = ({ title, byline, medium, call_number: mark, available }) =>
    make(
      "tr",
      {},
      cell(title, medium && medium !== "book" && mediumName(medium, locale)),
      cell(byline),
      cell(mark, available === false && words.out),
    );
  const parts = carousels.map(({ title, items = [] }) => {
    const heading = make("tr", {}, make("th", { colspan: 3, scope: "rowgroup" }, title));
    return make("tbody", {}, heading, ...items.slice(0, TITLES_IN_A_ROW).map(line));
  });
  const columns = [words.title, words.author, words.mark].map((name) => make("th", { scope: "col" }, name));

  // Among the rows, so that it goes when they do.
  const frame = make("iframe", { class: "paper", title: words.list });
  root.querySelector(".paper")?.remove();
  root.querySelector(".rows")?.prepend(frame);
  const paper = /** @type {Window & typeof globalThis} */ (frame.contentWindow);
  Object.assign(paper.document, { title: words.list, dir: getComputedStyle(root.host).direction });
  paper.document.documentElement.lang = locale;
  paper.document.adoptedStyleSheets = [sheetOf(styles, paper.CSSStyleSheet)];
  fill(
    paper.document.body,
    make("h1", {}, words.list),
    make("p", {}, new Date().toLocaleDateString(locale, { dateStyle: "long" })),
    make("table", {}, make("thead", {}, make("tr", {}, ...columns)), ...parts),
  );
  paper.print();
}
