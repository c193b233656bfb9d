// The modal dialog that each panel stands in.

import { button, fill, make, sheetOf } from "../dom.js";
import { inLanguage } from "../locales.js";
import styles from "./dialog.css";

const WORDS = {
  close: ["Close", "Sluiten", "Fermer", "Schließen", "Cerrar"],
  failed: [
    "That did not go through. Please try again in a moment.",
    "Dat is niet gelukt. Probeer het zo nog eens.",
    "Cela n’a pas abouti. Veuillez réessayer dans un instant.",
    "Das hat nicht geklappt. Bitte versuchen Sie es gleich noch einmal.",
    "No se ha podido completar. Inténtalo de nuevo en un momento.",
  ],
  signedOut: [
    "You are no longer signed in, so nothing was changed. Please sign in again.",
    "Je bent niet meer aangemeld, dus er is niets gewijzigd. Meld je opnieuw aan.",
    "Votre session a pris fin et rien n’a été modifié. Veuillez vous reconnecter.",
    "Sie sind nicht mehr angemeldet, nichts wurde geändert. Bitte neu anmelden.",
    "Tu sesión ha terminado y no se ha cambiado nada. Vuelve a iniciar sesión.",
  ],
  turnedOff: [
    "Your recommendations are turned off, so nothing was kept.",
    "Je aanbevelingen staan uit, dus er is niets bewaard.",
    "Vos recommandations sont désactivées : rien n’a été conservé.",
    "Ihre Empfehlungen sind ausgeschaltet, nichts wurde gespeichert.",
    "Tus recomendaciones están desactivadas, así que no se ha guardado nada.",
  ],
  refused: [
    "One of these choices is no longer offered. Please change them.",
    "Een van deze keuzes is niet meer beschikbaar. Pas ze aan.",
    "L’un de ces choix n’est plus proposé. Veuillez les modifier.",
    "Eine dieser Angaben wird nicht mehr angeboten. Bitte ändern Sie die Auswahl.",
    "Una de estas opciones ya no está disponible. Cámbialas.",
  ],
};

const sheet = sheetOf(styles);

/**
 * Opens one, with an empty `body`.
 * @param {Host} host
 * @param {string} title
 */
export function openDialog({ root, locale }, title) {
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
  const heading = make("h2", { id: "dialog-title", tabindex: "-1", dir: "auto" }, title);
  const [body, note] = [make("div", {}), make("p", { class: "note", role: "status" })];
  const close = button("close", inLanguage(WORDS, locale).close, () => dialog.close(), "×");
  const attributes = { "aria-labelledby": heading.id, lang: locale, closedby: "any", part: "dialog" };
  const dialog = make("dialog", attributes, make("div", { class: "top" }, heading, close), body, note);
  dialog.style.colorScheme = isLight(getComputedStyle(root.host).color) ? "dark" : "light";
  dialog.addEventListener("close", () => dialog.remove());
  root.append(dialog);
  dialog.showModal();
  heading.focus();

  /** @type {(message: string, isFailure?: boolean) => void} */
  const tell = (message, isFailure = false) => {
    note.classList.toggle("failure", isFailure);
    fill(note, message);
  };
  return { dialog, heading, body, tell };
}

/**
 * A plain sentence for a call that failed.
 * @param {any} error
 * @param {string} locale
 */
export function whyFailed(error, locale) {
  const words = inLanguage(WORDS, locale);
  /** @type {Record<number, string>} */
  const byStatus = { 401: words.signedOut, 409: words.turnedOff, 422: words.refused };
  return byStatus[error?.status] ?? words.failed;
}

/** @param {Book} book */
export function named({ title, byline }) {
  const author = byline && make("bdi", { class: "muted" }, byline);
  return make("span", { class: "named" }, make("bdi", {}, title), author && " ", author);
}

/** @param {string} color As a browser computes it. */
function isLight(color) {
  const [first = 0, second = 0, third = 0] = (color.match(/[\d.]+/g) ?? []).map(Number);
  return color.startsWith("rgb") ? first + second + third > 384 : first > (/^l/.test(color) ? 50 : 0.5);
}
