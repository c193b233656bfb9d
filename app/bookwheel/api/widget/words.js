// The widget's own labels. The service translates headings. The translations are model-written.

const LOCALES = ["en", "nl", "fr", "de", "es"];

const WORDS = {
  similar: [
    "More like this",
    "Meer zoals dit",
    "Dans le même esprit",
    "Ähnliche Titel",
    "Títulos parecidos",
  ],
  back: [
    "Previous titles",
    "Vorige titels",
    "Titres précédents",
    "Vorherige Titel",
    "Títulos anteriores",
  ],
  forward: ["More titles", "Meer titels", "Titres suivants", "Weitere Titel", "Más títulos"],
  skip: [
    "Skip this row",
    "Sla deze rij over",
    "Passer cette rangée",
    "Reihe überspringen",
    "Saltar esta fila",
  ],
  dismiss: [
    "Not interested",
    "Geen interesse",
    "Pas intéressé",
    "Kein Interesse",
    "No me interesa",
  ],
  dismissed: [
    "We won’t suggest this again",
    "We raden dit niet meer aan",
    "Ce titre ne sera plus proposé",
    "Wird nicht mehr empfohlen",
    "No volveremos a sugerirlo",
  ],
  in: ["On shelf", "Aanwezig", "En rayon", "Verfügbar", "Disponible"],
  out: ["Out", "Niet aanwezig", "Sorti", "Nicht da", "No disponible"],
  undo: ["Undo", "Herstellen", "Annuler", "Rückgängig", "Deshacer"],
  prediction: ["A good match", "Past goed", "Bien assorti", "Passt gut", "Encaja bien"],
  collection: [
    "From the shelves",
    "Uit de collectie",
    "Dans nos rayons",
    "Aus dem Bestand",
    "De la colección",
  ],
  diversity: ["For variety", "Ter afwisseling", "Pour varier", "Zur Abwechslung", "Para variar"],
  serendipity: ["A surprise", "Een verrassing", "Une surprise", "Überraschung", "Una sorpresa"],
  novelty: ["New arrival", "Pas binnen", "Nouveauté", "Neuzugang", "Novedad"],
  long_tail: ["Hidden gem", "Verborgen parel", "Perle oubliée", "Geheimtipp", "Joya oculta"],
};

/** The labels in the first of these languages that we speak, and its code as `locale`. */
export function wordsFor(languages) {
  const codes = languages.map((tag) => tag.toLowerCase().split(/[-_]/)[0]);
  const locale = codes.find((code) => LOCALES.includes(code)) ?? LOCALES[0];
  const column = LOCALES.indexOf(locale);
  const labels = Object.entries(WORDS).map(([name, texts]) => [name, texts[column]]);
  return { locale, ...Object.fromEntries(labels) };
}
