// The five languages, and the words that both the rows and the panels use.

const LOCALES = ["en", "nl", "fr", "de", "es"];

const MEDIUMS = {
  book: ["Book", "Boek", "Livre", "Buch", "Libro"],
  "large print": ["Large print", "Grote letter", "Gros caractères", "Großdruck", "Letra grande"],
  audiobook: ["Audiobook", "Luisterboek", "Livre audio", "Hörbuch", "Audiolibro"],
  ebook: ["E-book", "E-book", "E-book", "E-Book", "E-book"],
  eaudiobook: ["E-audiobook", "E-luisterboek", "Audio en ligne", "E-Hörbuch", "Audio en línea"],
  video: ["Video", "Video", "Vidéo", "Video", "Vídeo"],
  music: ["Music", "Muziek", "Musique", "Musik", "Música"],
  periodical: ["Periodical", "Tijdschrift", "Revue", "Zeitschrift", "Revista"],
};

/**
 * The first of these languages that we speak.
 * @param {readonly string[]} languages
 */
export function localeFor(languages) {
  const codes = languages.map((tag) => tag.toLowerCase().split(/[-_]/)[0]);
  return codes.find((code) => LOCALES.includes(code)) ?? LOCALES[0];
}

/**
 * One column of a table that has a text for each of the `LOCALES`.
 * @template {string} Name
 * @param {Record<Name, string[]>} table
 * @param {string} locale
 */
export function inLanguage(table, locale) {
  const column = LOCALES.indexOf(locale);
  const texts = Object.entries(table).map(([name, row]) => [name, row[column]]);
  return /** @type {Record<Name, string>} */ (Object.fromEntries(texts));
}

/**
 * @param {string} medium
 * @param {string} locale
 */
export function mediumName(medium, locale) {
  const row = new Map(Object.entries(MEDIUMS)).get(medium);
  return row?.[LOCALES.indexOf(locale)] ?? medium[0].toUpperCase() + medium.slice(1);
}
