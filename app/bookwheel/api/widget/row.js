// One carousel: a region named by its heading, holding a list of links.

import { blank, face } from "./cards.js";
import { button, make } from "./dom.js";
import { persist } from "./service.js";

/**
 * What the rows of one page share.
 * @typedef {object} View
 * @property {string} locale
 * @property {ReturnType<typeof import("./words.js").wordsIn>} words
 * @property {"h1" | "h2" | "h3" | "h4" | "h5" | "h6"} heading
 * @property {boolean} explain
 * @property {((href: string) => Promise<Carousel>) | undefined} follow
 * @property {import("./reporter.js").Reporter | null} reporter
 * @property {Set<string>} shown The ids of all titles that the page has had.
 * @property {boolean} hasChanged Whether the service now deals the titles among the rows otherwise.
 * @property {(item: Item) => boolean} select False if the catalog has taken over.
 * @property {(item: Item, rowReason?: string) => void} showDetails
 * @property {(titleId: string) => void} drop
 * @property {(message: string) => void} say
 */

const BLANKS = 12;
const FAILURES_IN_SIGHT = 3;

export class Row {
  #carousel;
  #view;
  /** @type {string | null | undefined} */
  #next;
  #loading = false;
  #filled = false;
  /** @type {Map<string, HTMLElement>} By the title's id. */
  #cards = new Map();
  #list = make("ul", { role: "list", tabindex: "-1" });
  #back;
  #forward;

  /**
   * @param {Carousel} carousel
   * @param {View} view
   * @param {number} number
   */
  constructor(carousel, view, number) {
    const { words } = view;
    this.#carousel = carousel;
    this.#view = view;
    this.#back = button("turn back", words.back, () => this.#turn(-1));
    this.#forward = button("turn forward", words.forward, () => this.#turn(1));
    const naming = { id: `row-${number}`, part: "heading" };
    const heading = make(view.heading, naming, make("bdi", {}, carousel.title));
    const reason = carousel.reason && make("p", { part: "reason" }, make("bdi", {}, carousel.reason));
    const header = make(
      "header",
      {},
      make("div", {}, heading, reason),
      button("skip", null, () => this.#skip(), words.skip),
      this.#back,
      this.#forward,
    );
    this.element = make("section", { "aria-labelledby": naming.id, part: "row" }, header, this.#list);
    this.#list.addEventListener("scroll", () => this.update());
    this.#list.addEventListener("keydown", (event) => this.#onKey(event));
    this.#list.addEventListener("focusin", () => {
      // Not under a pointer, which would then come up on another card.
      const card = this.#list.querySelector("li:has(:focus-visible)");
      card?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    });

    if (carousel.items) {
      this.#add(carousel);
    } else {
      this.#next = carousel.href;
      this.element.ariaBusy = "true";
      this.#list.append(...Array.from({ length: BLANKS }, () => blank(view)));
    }
  }

  fill() {
    if (!this.#filled) this.#more();
  }

  /** Call when the row has scrolled or changed size. */
  update() {
    const { scrollLeft, scrollWidth, clientWidth } = this.#list;
    const before = Math.abs(scrollLeft);
    const after = scrollWidth - clientWidth - before;
    // Not `disabled`, which would drop the focus.
    this.#back.ariaDisabled = String(before < 2);
    this.#forward.ariaDisabled = String(after < 2 && !this.#next);
    if (this.#filled && clientWidth && after < clientWidth / 2) this.#more();
  }

  /** @param {string} titleId */
  drop(titleId) {
    const gone = this.#cards.get(titleId);
    if (!gone?.isConnected) return;
    const neighbor = gone.nextElementSibling ?? gone.previousElementSibling;
    if (!neighbor) return this.#hide();
    if (gone.matches(":focus-within")) focusCard(neighbor);
    gone.remove();
    this.update();
  }

  async #more() {
    const [href, { follow }] = [this.#next, this.#view];
    if (!href || !follow || this.#loading) return;
    this.#loading = true;
    const page = await persist(
      () => follow(href),
      () => this.element.isConnected,
      (_, failures) => failures >= FAILURES_IN_SIGHT && !this.#cards.size && this.#hide(),
    ).catch(() => ({}));
    this.#loading = false;
    this.#add(page);
    if (this.#cards.size) this.update();
    else if (this.#next) this.#more();
    else this.#hide();
  }

  /** @param {Partial<Carousel>} page */
  #add({ items = [], next }) {
    const { shown, hasChanged, follow } = this.#view;
    if (!this.#filled) this.#list.replaceChildren();
    this.#filled = true;
    this.element.ariaBusy = null;
    this.#next = follow && next;
    const mayRepeat = this.#carousel.type === "list"; // staff chose each of its titles
    for (const item of items) {
      // A loan between two pages of a row can make them overlap.
      if ((hasChanged && !mayRepeat ? shown : this.#cards).has(item.id)) continue;
      shown.add(item.id);
      this.#cards.set(item.id, this.#list.appendChild(this.#card(item)));
      this.element.hidden = false;
    }
  }

  /** @param {Item} item */
  #card(item) {
    const { words, reporter, select, showDetails } = this.#view;
    /** @type {HTMLElement} */
    const front = face(item, this.#view);
    const note = this.#carousel.type === "list" && item.reason && make("p", { class: "note", dir: "auto" }, item.reason);
    const element = make("li", { class: "card" }, front, note);
    const subject = { title_id: item.id, carousel: this.#carousel.id };
    const explain = () => showDetails(item, this.#carousel.reason);
    /** @type {(kind: string, name: string, action: () => void) => void} */
    const offer = (kind, name, action) => {
      element.appendChild(button(kind, `${name}: ${item.title}`, action)).title = name;
    };

    front.addEventListener("click", (event) => {
      reporter?.click(element, subject);
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      if (!select(item)) event.preventDefault();
      else if (front.localName !== "a") explain();
    });
    front.addEventListener("auxclick", (event) => event.button === 1 && reporter?.click(element, subject));
    offer("info", words.details, explain);
    if (reporter) {
      offer("dismiss", words.dismiss, () => this.#dismiss(element, subject, reporter));
      reporter.watch(element, subject);
    }
    return element;
  }

  /**
   * Nothing is promised until the mark has been stored.
   * @param {HTMLElement} element
   * @param {Subject} subject
   * @param {import("./reporter.js").Reporter} reporter
   */
  #dismiss(element, subject, reporter) {
    const { words, drop, say } = this.#view;
    const restore = () => {
      const focused = notice.matches(":focus-within");
      notice.remove();
      if (focused) focusCard(element);
    };
    const undo = reporter.dismiss(subject, (isStored) => {
      if (isStored) drop(subject.title_id);
      else restore();
      say(isStored ? words.dismissed : words.notSaved);
    });
    const label = `${words.dismissing}. ${words.undo}`;
    const undoButton = button("undo", label, () => undo() && restore(), words.undo);
    const notice = make("div", { class: "notice" }, words.dismissing, undoButton);
    this.#view.hasChanged = true;
    element.append(notice);
    undoButton.focus({ preventScroll: true });
  }

  /** @param {1 | -1} direction */
  #turn(direction) {
    const card = this.#list.firstElementChild?.clientWidth ?? 0;
    const step = Math.max(this.#list.clientWidth - card / 2, 100);
    this.#list.scrollBy({ left: direction * this.#rightward * step });
    this.update();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const cards = [...this.#list.children];
    const at = cards.findIndex((card) => card.matches(":focus-within"));
    if (at < 0 || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    /** @type {Record<string, number>} */
    const places = {
      ArrowRight: at + this.#rightward,
      ArrowLeft: at - this.#rightward,
      Home: 0,
      End: cards.length - 1,
    };
    if (!(event.key in places)) return;
    event.preventDefault();
    focusCard(cards[places[event.key]] ?? cards[at]);
  }

  get #rightward() {
    return getComputedStyle(this.#list).direction === "rtl" ? -1 : 1;
  }

  #skip() {
    let following = this.element.nextElementSibling;
    while (following?.matches("[hidden]")) following = following.nextElementSibling;
    const target = following?.querySelector("[part=heading]") ?? following;
    if (!(target instanceof HTMLElement)) return;
    // Tab does not leave a shadow tree from its last element unless that is a stop itself.
    target.tabIndex = 0;
    target.onblur = () => target.removeAttribute("tabindex");
    target.focus();
  }

  #hide() {
    if (this.element.matches(":focus-within")) this.#skip();
    this.element.hidden = true;
  }
}

/** @param {Element} card */
function focusCard(card) {
  const target = card.querySelector(".undo") ?? card.firstElementChild;
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
}
