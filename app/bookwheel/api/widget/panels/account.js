// "Your recommendations". After each change it shows what the service holds, not what was asked.

import { button, fill, make } from "../dom.js";
import { inLanguage, mediumName } from "../locales.js";
import { WORDS } from "./account-words.js";
import { named, openDialog, whyFailed } from "./dialog.js";

const LOANS_AT_FIRST = 8;

/**
 * @param {Host & {account: import("../service.js").Service}} host
 * @param {string} title
 */
export function open(host, title) {
  new AccountPanel(host, title).load();
}

class AccountPanel {
  #host;
  #words;
  #view;
  #showsAll = false;
  #hasChanged = false;
  /** @type {Promise<unknown>} Changes take turns, so that none overtakes another. */
  #queue = Promise.resolve();

  /**
   * @param {Host & {account: import("../service.js").Service}} host
   * @param {string} title
   */
  constructor(host, title) {
    this.#host = host;
    this.#words = inLanguage(WORDS, host.locale);
    this.#view = openDialog(host, title);
    fill(this.#view.body, make("p", {}, this.#words.loading));
    this.#view.dialog.addEventListener("close", () => this.#closed());
  }

  async #closed() {
    await this.#queue;
    if (this.#hasChanged) this.#host.refresh();
  }

  async load() {
    try {
      this.#draw(await this.#host.account.asPatron("account"));
    } catch (error) {
      const retry = this.#action(this.#words.retry, () => this.load());
      this.#replace(make("p", { role: "alert" }, whyFailed(error, this.#host.locale)), retry);
    }
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {string} done
   * @param {object} [body]
   */
  #change(method, path, done, body) {
    const { tell } = this.#view;
    this.#hasChanged = true;
    const turn = this.#queue.then(async () => {
      tell("");
      await this.#host.account.asPatron(`account${path}`, { method, body: JSON.stringify(body) }).then(
        () => tell(done),
        (error) => tell(whyFailed(error, this.#host.locale), true),
      );
      if (turn === this.#queue) await this.load();
    });
    this.#queue = turn;
  }

  /** @param {Account} account */
  #draw(account) {
    const words = this.#words;
    if (!account.on) {
      const turnOn = this.#action(words.turnOn, () => this.#change("DELETE", "/opt-out", words.turnedOn));
      return this.#replace(make("p", {}, words.off), make("div", { class: "actions" }, turnOn));
    }
    this.#replace(
      make("p", { class: "muted" }, words.lead),
      ...this.#loans(account),
      ...this.#dismissals(account),
      ...this.#picks(account),
      this.#choices(account),
      make("h3", {}, words.data),
      this.#dataActions(),
    );
  }

  /**
   * The focus goes to what now stands where it was, unless a second press there would erase more.
   * @param {Node[]} parts
   */
  #replace(...parts) {
    const { body, heading } = this.#view;
    const stops = () => /** @type {HTMLElement[]} */ ([...body.querySelectorAll("h3, button, input")]);
    const before = stops();
    const at = before.findIndex((each) => each.matches(":focus"));
    const sections = before.slice(0, at).filter((each) => each.localName === "h3").length;
    fill(body, ...parts);
    if (at < 0) return;
    const same = stops().find((each) => each.id && each.id === before[at].id);
    const target = same ?? body.querySelectorAll("h3")[sections - 1] ?? heading;
    if (!same) target.tabIndex = -1;
    target.focus({ preventScroll: true });
  }

  /** @param {Account} account */
  #loans({ loans }) {
    const [words, { locale }] = [this.#words, this.#host];
    const shown = this.#showsAll ? loans : loans.slice(0, LOANS_AT_FIRST);
    const lines = shown.map((book) => {
      const day = book.borrowed_on && new Date(`${book.borrowed_on}T12:00`).toLocaleDateString(locale, { dateStyle: "medium" });
      const byline = [book.byline, day].filter(Boolean).join(" · ");
      const takeOut = () => this.#change("DELETE", `/loans/${encodeURIComponent(book.id)}`, `${words.takenOut} ${book.title}`);
      return line({ ...book, byline }, words.takeOut, takeOut);
    });
    const showAll = this.#action(`${words.showAll} (${loans.length})`, () => {
      this.#showsAll = true;
      this.load();
    });
    const more = shown.length < loans.length ? [make("div", { class: "actions" }, showAll)] : [];
    return [...section(words.loans, loans.length ? words.loansHint : words.noLoans, lines), ...more];
  }

  /** @param {Account} account */
  #dismissals({ not_interested: books }) {
    const words = this.#words;
    /** @param {Book} book */
    const undo = (book) => this.#change("DELETE", `/not-interested/${encodeURIComponent(book.id)}`, `${words.undone} ${book.title}`);
    const lines = books.map((book) => line(book, words.undo, () => undo(book)));
    return lines.length ? section(words.dismissed, "", lines) : [];
  }

  /** @param {Account} account */
  #picks({ picked_titles: books, picked_genres: genres }) {
    const words = this.#words;
    const picks = { titles: books.map(({ id }) => id), genres };
    /** @type {(kind: "titles" | "genres", book: Book) => HTMLElement} */
    const removable = (kind, book) =>
      line(book, words.takeOut, () => {
        picks[kind] = picks[kind].filter((each) => each !== book.id);
        this.#change("PUT", "/picks", `${words.takenOut} ${book.title}`, { ...picks });
      });
    const lines = [
      ...books.map((book) => removable("titles", book)),
      ...genres.map((genre) => removable("genres", { id: genre, title: genre })),
    ];
    return lines.length ? section(words.picks, words.picksHint, lines) : [];
  }

  /** @param {Account} account */
  #choices(account) {
    const [words, { locale }] = [this.#words, this.#host];
    const languages = new Intl.DisplayNames(locale, { type: "language" });
    /** @type {Record<"languages" | "mediums", (code: string) => string | undefined>} */
    const nameOf = { languages: (code) => languages.of(code), mediums: (code) => mediumName(code, locale) };
    const kinds = /** @type {const} */ (["languages", "mediums"]);
    const groups = kinds.map((kind) => {
      const { offered, chosen } = account[kind];
      const options = offered.map((value) => {
        const box = make("input", { type: "checkbox", name: kind, id: `${kind}-${value}`.replaceAll(" ", "-"), value, checked: chosen.includes(value) });
        return make("label", {}, box, nameOf[kind](value));
      });
      const parts = [make("legend", {}, words[kind]), make("p", { class: "muted" }, words.choiceHint)];
      const isAChoice = offered.length > 1 || chosen.length > 0;
      return isAChoice && make("fieldset", {}, ...parts, make("div", { class: "options" }, ...options));
    });
    const form = make("form", {}, ...groups);
    form.onchange = () => {
      const ticked = new FormData(form);
      this.#change("PUT", "/preferences", words.saved, Object.fromEntries(kinds.map((kind) => [kind, ticked.getAll(kind)])));
    };
    return form;
  }

  #dataActions() {
    const [words, area] = [this.#words, make("div", {})];
    /** @type {(name: string, warning: string, act: () => void) => HTMLElement} */
    const guarded = (name, warning, act) => {
      const opener = this.#action(name, () => {
        const cancel = this.#action(words.cancel, () => {
          fill(area, actions);
          opener.focus();
        });
        cancel.setAttribute("aria-describedby", "warning");
        fill(area, make("p", { id: "warning" }, warning), make("div", { class: "actions" }, button("action main", null, act, words.yes), cancel));
        cancel.focus();
      });
      return opener;
    };
    const actions = make(
      "div",
      { class: "actions" },
      this.#action(words.download, () => this.#download()),
      guarded(words.erase, words.eraseWarning, () => this.#change("DELETE", "", words.erased)),
      guarded(words.turnOff, words.turnOffWarning, () => this.#change("PUT", "/opt-out", words.turnedOff)),
    );
    fill(area, actions);
    return area;
  }

  async #download() {
    try {
      const data = JSON.stringify(await this.#host.account.asPatron("account/data"), null, 2);
      const href = URL.createObjectURL(new Blob([data], { type: "application/json" }));
      make("a", { href, download: "recommendations.json" }).click();
      URL.revokeObjectURL(href);
    } catch (error) {
      this.#view.tell(whyFailed(error, this.#host.locale), true);
    }
  }

  /**
   * @param {string} text
   * @param {() => unknown} action
   */
  #action(text, action) {
    return button("action", null, action, text);
  }
}

/**
 * @param {Book} book
 * @param {string} verb
 * @param {() => void} action
 */
function line(book, verb, action) {
  return make("li", {}, named(book), button("action", `${verb}: ${book.title}`, action, verb));
}

/**
 * @param {string} heading
 * @param {string} hint
 * @param {HTMLElement[]} lines
 */
function section(heading, hint, lines) {
  return [make("h3", {}, heading), make("p", { class: "muted" }, hint), make("ul", {}, ...lines)];
}
