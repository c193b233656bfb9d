// The widget's own labels. The service translates headings. The translations are model-written.

import { inLanguage } from "./locales.js";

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
  dismissing: ["Not for you", "Niets voor jou", "Pas pour vous", "Nichts für Sie", "No es para ti"],
  notSaved: [
    "That was not saved, so the title is back. Please try again.",
    "Dat is niet opgeslagen, dus de titel staat er weer. Probeer het opnieuw.",
    "Ce choix n’a pas été enregistré et le titre est revenu. Veuillez réessayer.",
    "Das wurde nicht gespeichert, der Titel ist wieder da. Bitte erneut versuchen.",
    "No se ha guardado y el título ha vuelto. Inténtalo de nuevo.",
  ],
  notOpened: [
    "That cannot be opened just now. Please try again.",
    "Dat kan nu niet worden geopend. Probeer het opnieuw.",
    "Impossible de l’ouvrir pour le moment. Veuillez réessayer.",
    "Das lässt sich gerade nicht öffnen. Bitte erneut versuchen.",
    "No se puede abrir ahora. Inténtalo de nuevo.",
  ],
  details: ["About this title", "Over deze titel", "À propos de ce titre", "Über diesen Titel", "Sobre este título"],
  volume: ["Vol.", "Deel", "Tome", "Band", "Vol."],
  picker: [
    "Tell us three books you liked",
    "Noem drie boeken die je goed vond",
    "Citez trois livres que vous avez aimés",
    "Nennen Sie drei Bücher, die Sie mochten",
    "Dinos tres libros que te gustaron",
  ],
  account: [
    "Your recommendations",
    "Jouw aanbevelingen",
    "Vos recommandations",
    "Ihre Empfehlungen",
    "Tus recomendaciones",
  ],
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

/** @param {string} locale */
export function wordsIn(locale) {
  return inLanguage(WORDS, locale);
}
