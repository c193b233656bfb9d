// One carousel: a region named by its heading, holding a list of links.

import { button, card, make } from "./cards.js";

const BLANKS = 12;

export class Row {
  #id;
  #view;
  #next;
  #loading;
  #filled = false;
  #cards = new Map(); // title id -> card
  #list = make("ul", { role: "list", tabindex: "-1" });
  #back;
  #forward;

  /** `view` is what the rows of one page share. See element.js. */
  constructor(carousel, view, number) {
    const { words } = view;
    this.#id = carousel.id;
    this.#view = view;
    this.#back = button("turn back", words.back, () => this.#turn(-1));
    this.#forward = button("turn forward", words.forward, () => this.#turn(1));
    const naming = { id: `row-${number}`, part: "heading" };
    const heading = make(`h${view.level}`, naming, make("bdi", {}, carousel.title));
    const reason =
      carousel.reason && make("p", { part: "reason" }, make("bdi", {}, carousel.reason));
    const header = make(
      "header",
      {},
      make("div", {}, heading, reason),
      button("skip", null, () => this.#skip(), words.skip),
      this.#back,
      this.#forward,
    );
    this.element = make(
      "section",
      { "aria-labelledby": naming.id, part: "row" },
      header,
      this.#list,
    );
    this.#list.addEventListener("scroll", () => this.update());
    this.#list.addEventListener("keydown", (event) => this.#onKey(event));
    this.#list.addEventListener("focusin", ({ target }) => {
      // Not under a pointer, which would then come up on another card.
      if (target !== this.#list && target.matches(":focus-visible")) {
        target.closest("li").scrollIntoView({ block: "nearest", inline: "nearest" });
      }
    });

    if (carousel.items) {
      this.#add(carousel);
    } else {
      this.#next = carousel.href;
      this.element.ariaBusy = true;
      this.#list.append(...Array.from({ length: BLANKS }, () => card(null, view.explain && " ")));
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
    this.#back.ariaDisabled = before < 2;
    this.#forward.ariaDisabled = after < 2 && !this.#next;
    if (this.#filled && clientWidth && after < clientWidth / 2) this.#more();
  }

  drop(titleId) {
    const gone = this.#cards.get(titleId);
    if (!gone?.isConnected) return;
    const neighbor = gone.nextElementSibling ?? gone.previousElementSibling;
    if (!neighbor) return this.#remove();
    if (gone.matches(":focus-within")) focusCard(neighbor, { preventScroll: true });
    gone.remove();
    this.update();
  }

  async #more() {
    if (!this.#next || this.#loading) return;
    this.#loading = true;
    const page = await this.#view.follow(this.#next);
    this.#loading = false;
    if (page) this.#add(page);
    if (!this.#cards.size) this.#remove();
    else if (page) this.update();
  }

  #add({ items, next }) {
    if (!this.#filled) this.#list.replaceChildren();
    this.#filled = true;
    this.element.ariaBusy = null;
    this.#next = this.#view.follow && next;
    for (const item of items) {
      // A loan between two pages of a row can make them overlap.
      if (this.#cards.has(item.id)) continue;
      this.#cards.set(item.id, this.#list.appendChild(this.#card(item)));
    }
  }

  #card(item) {
    const { words, explain, reporter, select } = this.#view;
    const status = { true: words.in, false: words.out }[item.available];
    const element = card(item, explain && words[item.picked_by], status);
    const subject = { title_id: item.id, carousel: this.#id };
    const face = element.firstChild;
    face.addEventListener("click", (event) => {
      reporter?.click(element, subject);
      if (!(event.ctrlKey || event.metaKey || event.shiftKey) && !select(item))
        event.preventDefault();
    });
    if (reporter) {
      face.addEventListener(
        "auxclick",
        (event) => event.button === 1 && reporter.click(element, subject),
      );
      const label = `${words.dismiss}: ${item.title}`;
      element.append(button("dismiss", label, () => this.#dismiss(element, subject)));
      element.lastChild.title = words.dismiss;
      reporter.watch(element, subject);
    }
    return element;
  }

  #dismiss(element, subject) {
    const { words, reporter, drop } = this.#view;
    const restore = () => {
      const focused = notice.matches(":focus-within");
      notice.remove();
      if (focused) focusCard(element, { preventScroll: true });
    };
    const undo = reporter.dismiss(subject, (stored) =>
      stored ? drop(subject.title_id) : restore(),
    );
    const undoButton = button(
      "undo",
      `${words.dismissed}. ${words.undo}`,
      () => undo() && restore(),
      words.undo,
    );
    const notice = make("div", { class: "notice" }, words.dismissed, undoButton);
    element.append(notice);
    undoButton.focus({ preventScroll: true });
  }

  #turn(direction) {
    const step = Math.max(this.#list.clientWidth - this.#list.firstChild.offsetWidth / 2, 100);
    this.#list.scrollBy({ left: direction * this.#rightward * step });
    this.update();
  }

  #onKey(event) {
    const current = event.target.closest("li");
    if (!current || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const cards = [...this.#list.children];
    const at = cards.indexOf(current);
    const places = {
      ArrowRight: at + this.#rightward,
      ArrowLeft: at - this.#rightward,
      Home: 0,
      End: cards.length - 1,
    };
    if (!(event.key in places)) return;
    event.preventDefault();
    focusCard(cards[places[event.key]] ?? current, { preventScroll: true });
  }

  get #rightward() {
    return getComputedStyle(this.#list).direction === "rtl" ? -1 : 1;
  }

  #skip() {
    const following = this.element.nextElementSibling;
    const target = following.querySelector("[part=heading]") ?? following;
    // Tab does not leave a shadow tree from its last element unless that is a stop itself.
    target.tabIndex = 0;
    target.onblur = () => target.removeAttribute("tabindex");
    target.focus();
  }

  #remove() {
    if (this.element.matches(":focus-within")) this.#skip();
    this.element.remove();
  }
}

function focusCard(element, options) {
  (element.querySelector(".undo") ?? element.firstChild).focus(options);
}
