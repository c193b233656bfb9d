// Tells Bookwheel what a signed-in patron sees, opens and turns down.

const SEEN_SHARE = 0.5;
const SEEN_MS = 1_000;
const BATCH_MS = 1_000;
const UNDO_MS = 8_000;

export class Reporter {
  #service;
  #isPersonal;
  /** @type {Map<Element, Subject>} What each card's events are about, until it is seen. */
  #subjects = new Map();
  /** @type {Map<Element, number>} The timer that makes a look at each card an impression. */
  #looks = new Map();
  /** @type {Set<() => Promise<void>>} Those that can still be undone. */
  #dismissals = new Set();
  /** @type {object[]} */
  #queue = [];
  #batch = 0;
  #observer = new IntersectionObserver((entries) => entries.forEach((entry) => this.#look(entry)), {
    threshold: SEEN_SHARE,
  });
  #onVisibility = () => {
    this.#pause();
    if (document.hidden) this.#sendAll();
    else for (const card of this.#subjects.keys()) this.#observer.observe(card);
  };

  /**
   * @param {import("./service.js").Service} service
   * @param {boolean} isPersonal Of a patron without a history, only dismissals are told.
   */
  constructor(service, isPersonal) {
    this.#service = service;
    this.#isPersonal = isPersonal;
    document.addEventListener("visibilitychange", this.#onVisibility);
  }

  /**
   * @param {Element} card
   * @param {Subject} subject
   */
  watch(card, subject) {
    if (!this.#isPersonal) return;
    this.#subjects.set(card, subject);
    if (!document.hidden) this.#observer.observe(card);
  }

  /**
   * @param {Element} card
   * @param {Subject} subject
   */
  click(card, subject) {
    if (!this.#isPersonal) return;
    this.#seen(card);
    this.#queue.push({ type: "click", ...subject });
    this.#flush();
  }

  /**
   * Sends "not interested" after a pause. Returns the way to undo.
   * @param {Subject} subject
   * @param {(isStored: boolean) => void} done
   */
  dismiss(subject, done) {
    const undo = () => {
      clearTimeout(timer);
      return this.#dismissals.delete(send);
    };
    const send = async () => {
      undo();
      done(await this.#post([{ type: "not_interested", ...subject }]));
    };
    const timer = setTimeout(send, UNDO_MS);
    this.#dismissals.add(send);
    return undo;
  }

  /** Resolves once every dismissal is stored. */
  close() {
    document.removeEventListener("visibilitychange", this.#onVisibility);
    this.#pause();
    return this.#sendAll();
  }

  /** @param {IntersectionObserverEntry} entry */
  #look({ target: card, intersectionRatio }) {
    clearTimeout(this.#looks.get(card));
    if (intersectionRatio >= SEEN_SHARE) {
      this.#looks.set(
        card,
        setTimeout(() => this.#seen(card), SEEN_MS),
      );
    }
  }

  /** @param {Element} card */
  #seen(card) {
    const subject = this.#subjects.get(card);
    if (!this.#subjects.delete(card)) return;
    this.#observer.unobserve(card);
    this.#queue.push({ type: "impression", ...subject });
    this.#batch ||= setTimeout(() => this.#flush(), BATCH_MS);
  }

  #pause() {
    this.#observer.disconnect();
    this.#looks.forEach((timer) => clearTimeout(timer));
  }

  #flush() {
    clearTimeout(this.#batch);
    this.#batch = 0;
    if (this.#queue.length) this.#post(this.#queue.splice(0));
  }

  #sendAll() {
    this.#flush();
    return Promise.all([...this.#dismissals].map((send) => send()));
  }

  /** @param {object[]} events */
  #post(events) {
    const options = { method: "POST", body: JSON.stringify(events), keepalive: true };
    return this.#service.asPatron("events", options).then(
      () => true,
      () => false,
    );
  }
}
