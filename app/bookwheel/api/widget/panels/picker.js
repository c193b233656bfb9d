// "Tell us three books you liked". The picks live in this page alone, unless a patron keeps them.

import { button, fill, make } from "../dom.js";
import { inLanguage } from "../locales.js";
import { named, openDialog, whyFailed } from "./dialog.js";
import { printList } from "./printing.js";

/** @typedef {{titles: Book[], genres: string[]}} Picks */

const MOST_TITLES = 10;
const MOST_GENRES = 3;
const TYPING_MS = 250;

const WORDS = {
  lead: [
    "Pick books or genres, and get suggestions at once. Your picks are not stored.",
    "Kies boeken of genres en krijg meteen suggesties. Je keuzes worden niet opgeslagen.",
    "Choisissez des livres ou des genres pour obtenir des suggestions. Vos choix ne sont pas conservés.",
    "Wählen Sie Bücher oder Genres und erhalten Sie sofort Vorschläge. Ihre Auswahl wird nicht gespeichert.",
    "Elige libros o géneros y recibe sugerencias al momento. Tus elecciones no se guardan.",
  ],
  search: ["Title or author", "Titel of auteur", "Titre ou auteur", "Titel oder Autor", "Título o autor"],
  found: ["Titles found:", "Gevonden titels:", "Titres trouvés :", "Gefundene Titel:", "Títulos encontrados:"],
  nothing: [
    "The catalog has nothing like that. Try fewer words.",
    "De catalogus heeft zoiets niet. Probeer minder woorden.",
    "Rien de tel dans le catalogue. Essayez moins de mots.",
    "Dazu gibt es nichts im Katalog. Versuchen Sie weniger Wörter.",
    "No hay nada así en el catálogo. Prueba con menos palabras.",
  ],
  picks: ["Your picks", "Jouw keuzes", "Vos choix", "Ihre Auswahl", "Tus elecciones"],
  remove: ["Remove", "Weghalen", "Retirer", "Entfernen", "Quitar"],
  genres: ["Or pick genres", "Of kies genres", "Ou choisissez des genres", "Oder Genres wählen", "O elige géneros"],
  tooMany: [
    "You can pick up to ten books and three genres.",
    "Je kunt hoogstens tien boeken en drie genres kiezen.",
    "Vous pouvez choisir jusqu’à dix livres et trois genres.",
    "Sie können bis zu zehn Bücher und drei Genres wählen.",
    "Puedes elegir hasta diez libros y tres géneros.",
  ],
  tooFew: [
    "Pick at least one book or genre first.",
    "Kies eerst minstens één boek of genre.",
    "Choisissez d’abord au moins un livre ou un genre.",
    "Wählen Sie zuerst mindestens ein Buch oder Genre.",
    "Elige primero al menos un libro o un género.",
  ],
  noRows: [
    "We found nothing to suggest for these. Try other picks.",
    "Hiervoor hebben we geen suggesties. Probeer andere keuzes.",
    "Nous n’avons rien à suggérer pour ces choix. Essayez-en d’autres.",
    "Dazu haben wir keine Vorschläge. Versuchen Sie eine andere Auswahl.",
    "No tenemos sugerencias para esto. Prueba con otras opciones.",
  ],
  show: ["Show my suggestions", "Toon mijn suggesties", "Voir mes suggestions", "Vorschläge zeigen", "Ver mis sugerencias"],
  shown: [
    "These rows follow your picks.",
    "Deze rijen volgen jouw keuzes.",
    "Ces rangées suivent vos choix.",
    "Diese Reihen folgen Ihrer Auswahl.",
    "Estas filas siguen tus elecciones.",
  ],
  change: ["Change my picks", "Keuzes wijzigen", "Modifier mes choix", "Auswahl ändern", "Cambiar mis elecciones"],
  print: ["Print a reading list", "Leeslijst afdrukken", "Imprimer une liste", "Leseliste drucken", "Imprimir una lista"],
  keep: ["Keep these picks", "Keuzes bewaren", "Conserver ces choix", "Auswahl speichern", "Guardar estas elecciones"],
  kept: ["Your picks are kept.", "Je keuzes zijn bewaard.", "Vos choix sont conservés.", "Ihre Auswahl ist gespeichert.", "Tus elecciones están guardadas."],
  clear: ["Start over", "Opnieuw beginnen", "Recommencer", "Neu beginnen", "Empezar de nuevo"],
};

/**
 * @param {Host} host
 * @param {string} title
 * @param {Picks} earlier
 */
export function open(host, title, earlier = { titles: [], genres: [] }) {
  const words = inLanguage(WORDS, host.locale);
  const { dialog, body, tell } = openDialog(host, title);
  const picks = structuredClone(earlier);
  const [chosen, genres] = [make("div", {}), make("fieldset", {})];
  /** @param {unknown} error */
  const fail = (error) => tell(whyFailed(error, host.locale), true);

  const { input, parts } = searchBox(host, fail, (book) => {
    if (picks.titles.length >= MOST_TITLES) return tell(words.tooMany, true);
    if (!picks.titles.some(({ id }) => id === book.id)) picks.titles.push(book);
    showChosen();
  });

  function showChosen() {
    const lines = picks.titles.map((book) => {
      const remove = () => {
        picks.titles = picks.titles.filter((each) => each !== book);
        showChosen();
      };
      return make("li", {}, named(book), button("action", `${words.remove}: ${book.title}`, remove, words.remove));
    });
    fill(chosen, lines.length && make("h3", {}, words.picks), lines.length && make("ul", {}, ...lines));
    tell("");
    input.focus();
  }

  /** @param {{value: string, name: string}} genre */
  function option({ value, name }) {
    const box = make("input", { type: "checkbox", checked: picks.genres.includes(value) });
    box.onchange = () => {
      const isOver = box.checked && picks.genres.length >= MOST_GENRES;
      box.checked &&= !isOver;
      picks.genres = [...picks.genres.filter((each) => each !== value), ...(box.checked ? [value] : [])];
      tell(isOver ? words.tooMany : "", true);
    };
    return make("label", {}, box, name);
  }

  async function suggest() {
    if (!picks.titles.length && !picks.genres.length) return tell(words.tooFew, true);
    const asked = structuredClone(picks);
    /** @type {Reply} */
    const reply = await host.service.asAnyone(`picks?${host.query}`, { method: "POST", body: encoded(asked) });
    if (!reply.carousels?.length) return tell(words.noRows, true);
    if (!dialog.open) return;
    dialog.close();
    host.show(reply, tools(host, title, asked, reply));
    host.say(words.shown);
  }

  const go = button("action main", null, () => suggest().catch(fail), words.show);
  fill(body, make("p", { class: "muted" }, words.lead), ...parts, chosen, genres, make("div", { class: "actions" }, go));
  showChosen();
  host.service.asAnyone(`picks/genres?${audienceOf(host)}`).then((offered) => {
    const options = make("div", { class: "options" }, ...offered.map(option));
    if (offered.length) fill(genres, make("legend", {}, words.genres), options);
  }, fail);
}

/**
 * @param {Host} host
 * @param {(error: unknown) => void} fail
 * @param {(book: Book) => void} pick
 */
function searchBox(host, fail, pick) {
  const words = inLanguage(WORDS, host.locale);
  const input = make("input", { type: "search", maxlength: 200, autocomplete: "off" });
  const [count, matches] = [make("p", { class: "muted", role: "status" }), make("ul", {})];
  let timer = 0;

  /** @param {Book[]} books */
  function list(books) {
    /** @param {Book} book */
    const choose = (book) => {
      input.value = "";
      list([]);
      pick(book);
    };
    fill(matches, ...books.map((book) => make("li", {}, button("match", null, () => choose(book), named(book)))));
    fill(count, input.value.trim() && (books.length ? `${words.found} ${books.length}` : words.nothing));
  }

  async function search() {
    const [typed, query] = [input.value, audienceOf(host)];
    query.set("q", typed);
    const books = typed.trim() ? await host.service.asAnyone(`picks/titles?${query}`) : [];
    if (typed === input.value) list(books);
  }

  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => search().catch(fail), TYPING_MS);
  };
  input.onkeydown = ({ key }) => {
    if (key === "ArrowDown") matches.querySelector("button")?.focus();
  };
  return { input, parts: [make("label", { class: "search" }, words.search, input), count, matches] };
}

/**
 * What stands above the rows of some picks.
 * @param {Host} host
 * @param {string} title
 * @param {Picks} picks
 * @param {Reply} reply
 */
function tools(host, title, picks, reply) {
  const [words, { account }] = [inLanguage(WORDS, host.locale), host];
  /** @type {(text: string, action: () => unknown) => HTMLElement} */
  const tool = (text, action) => button("tool", null, action, text);
  const keep = () =>
    account?.asPatron("account/picks", { method: "PUT", body: encoded(picks) }).then(
      () => host.refresh().then(() => host.say(words.kept)),
      (error) => host.say(whyFailed(error, host.locale)),
    );
  return [
    tool(words.change, () => open(host, title, picks)),
    tool(words.print, () => printList(host, reply.carousels ?? [])),
    ...(account ? [tool(words.keep, keep)] : []),
    tool(words.clear, host.refresh),
  ];
}

/** @param {Picks} picks */
function encoded({ titles, genres }) {
  return JSON.stringify({ titles: titles.map(({ id }) => id), genres });
}

/** @param {Host} host */
function audienceOf({ query }) {
  return new URLSearchParams([...query].filter(([name]) => name === "audience"));
}
