// What a card shows on request.

import { cover } from "../covers.js";
import { fill, make, webAddress } from "../dom.js";
import { inLanguage, mediumName } from "../locales.js";
import { openDialog } from "./dialog.js";

const WORDS = {
  author: ["Author", "Auteur", "Auteur", "Von", "Autor"],
  format: ["Format", "Vorm", "Format", "Format", "Formato"],
  series: ["Series", "Serie", "Série", "Reihe", "Serie"],
  where: ["Where to find it", "Waar te vinden", "Où le trouver", "Standort", "Dónde encontrarlo"],
  why: ["Why it is here", "Waarom dit hier staat", "Pourquoi ce titre", "Warum dieser Titel", "Por qué aparece"],
  hold: ["Place a hold", "Reserveren", "Réserver", "Vormerken", "Reservar"],
  record: ["See it in the catalog", "Bekijk in de catalogus", "Voir dans le catalogue", "Im Katalog ansehen", "Ver en el catálogo"],
  noSummary: [
    "The summary cannot be loaded just now.",
    "De samenvatting kan nu niet worden geladen.",
    "Le résumé ne peut pas être chargé pour le moment.",
    "Die Inhaltsangabe lässt sich gerade nicht laden.",
    "El resumen no se puede cargar ahora.",
  ],
};

/**
 * @param {Host} host
 * @param {Item} item
 * @param {string} status
 * @param {string[]} reasons
 */
export function open(host, item, status, reasons) {
  const words = inLanguage(WORDS, host.locale);
  const { heading, body } = openDialog(host, item.title);
  const facts = [
    [words.author, item.byline],
    [words.format, item.medium && mediumName(item.medium, host.locale), item.year ?? item.first_published],
    [words.series, item.series, item.series && item.series_number],
    [words.where, item.call_number, status],
    [words.why, ...reasons],
  ].flatMap(([name, ...values]) => {
    const text = values.filter(Boolean).join(" · ");
    return text ? [make("dt", {}, String(name)), make("dd", {}, make("bdi", {}, text))] : [];
  });
  /** @type {(kind: string, url: string | undefined, text: string) => Node | undefined} */
  const link = (kind, url, text) => (webAddress(url) ? make("a", { class: kind, href: url }, text) : undefined);
  const summary = make("p", { dir: "auto", "aria-live": "polite" });
  if (item.language) heading.lang = item.language;
  fill(
    body,
    make("div", { class: "record" }, cover(item), make("dl", {}, ...facts)),
    summary,
    make("div", { class: "actions" }, link("action main", item.hold_url, words.hold), link("action", item.url, words.record)),
  );
  host.service.asAnyone(`titles/${encodeURIComponent(item.id)}/summary`).then(
    (reply) => fill(summary, reply.summary),
    () => fill(summary, make("i", {}, words.noSummary)),
  );
}
