// A book's cover.

import { make, webAddress } from "./dom.js";

const PALETTES = 12;
const MOTIFS = 9;

/**
 * A drawn cover, which gives way to the first of the library's pictures that loads.
 * @param {Item} item
 */
export function cover(item) {
  const title = item.title.split(/\s?: /)[0];
  const drawn = make(
    "span",
    {
      class: `drawn palette-${hash(item.title) % PALETTES} motif-${hash(item.id + title) % MOTIFS}`,
      lang: item.language,
      dir: "auto",
    },
    make("b", {}, title),
    make("i", {}, item.byline),
  );
  drawn.style.setProperty("--size", typeSize(title).toFixed(1));

  const frame = make("span", { class: "cover", "aria-hidden": true }, drawn);
  const sources = [item.cover, item.second_cover].flatMap((url) => webAddress(url) ?? []);
  if (sources.length) {
    const picture = make("img", { alt: "", loading: "lazy", referrerpolicy: "no-referrer" });
    const tryNext = () => {
      const source = sources.shift();
      if (source) picture.src = source;
      else picture.remove();
    };
    // Cover services answer with a single pixel when they have no picture.
    picture.onload = () => (picture.naturalWidth > 1 ? drawn.remove() : tryNext());
    picture.onerror = tryNext;
    tryNext();
    frame.append(picture);
  }
  return frame;
}

/**
 * In hundredths of the cover's width: as large as breaks no word and leaves the motif free.
 * @param {string} title
 */
function typeSize(title) {
  const words = title.split(/[\s\p{sc=Han}-]/u);
  const widths = words.map((word) => [...word].reduce((sum, letter) => sum + ems(letter), 0));
  return Math.max(8, Math.min(17, 76 / Math.max(...widths), 64 / Math.sqrt(title.length)));
}

/** @param {string} letter */
function ems(letter) {
  if (/[mwMW]/.test(letter)) return 1.05;
  if (/[fijlt'.,]/.test(letter)) return 0.42;
  return /\p{Ll}/u.test(letter) ? 0.67 : 0.78;
}

/** @param {string} text */
function hash(text) {
  let value = 0;
  for (const letter of text) value = Math.imul(value ^ (letter.codePointAt(0) ?? 0), 0x9e3779b1);
  return value >>> 12;
}
