// One title on the page. Catalog text only ever becomes text nodes and attribute values.

const PALETTES = 12;
const MOTIFS = 9;

/** STYLES holds rows.css and covers.css. A built sheet needs no `unsafe-inline`. */
export const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLES);

/** An element, without the attributes and children that are empty. */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value) element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

export function button(kind, label, action, ...children) {
  const element = make("button", { type: "button", class: kind, "aria-label": label }, ...children);
  element.addEventListener("click", action);
  return element;
}

/** Without an item, a blank of the same size. `status` says whether the book is in. */
export function card(item, why, status) {
  const href = webAddress(item?.url);
  const face = make(
    href ? "a" : "div",
    { class: "face", href, tabindex: item && !href && "0" },
    item ? cover(item) : make("span", { class: "cover" }),
    make(
      "span",
      { class: "caption" },
      make("span", { class: "title", lang: item?.language, dir: "auto" }, item?.title),
      make("span", { class: "byline", dir: "auto" }, item?.byline),
    ),
    status && make("span", { class: "status", "data-in": item.available }, status),
    why && make("span", { class: "why", "data-by": item?.picked_by }, why),
  );
  return make("li", { class: item ? "card" : "card blank", "aria-hidden": !item }, face);
}

/** A drawn cover, which gives way to the library's picture if that loads. */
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
  const src = webAddress(item.cover);
  if (src) {
    const picture = make("img", { alt: "", loading: "lazy", referrerpolicy: "no-referrer", src });
    // Cover services answer with a single pixel when they have no picture.
    picture.onload = () => (picture.naturalWidth > 1 ? drawn : picture).remove();
    picture.onerror = () => picture.remove();
    frame.append(picture);
  }
  return frame;
}

/** In hundredths of the cover's width: as large as breaks no word and leaves the motif free. */
function typeSize(title) {
  const words = title.split(/[\s\p{sc=Han}-]/u);
  const widths = words.map((word) => [...word].reduce((sum, letter) => sum + ems(letter), 0));
  return Math.max(8, Math.min(17, 76 / Math.max(...widths), 64 / Math.sqrt(title.length)));
}

function ems(letter) {
  if (/[mwMW]/.test(letter)) return 1.05;
  if (/[fijlt'.,]/.test(letter)) return 0.42;
  return /\p{Ll}/u.test(letter) ? 0.64 : 0.78;
}

function webAddress(url) {
  return /^(https?:\/)?\//i.test(url) ? url : null;
}

function hash(text) {
  let value = 0;
  for (const letter of text) value = Math.imul(value ^ letter.codePointAt(0), 0x9e3779b1);
  return value >>> 12;
}
