// <bookwheel-carousels>. Its attributes, properties and events are in docs/embedding.md.

import { make, sheet } from "./cards.js";
import { Reader } from "./reader.js";
import { Reporter } from "./reporter.js";
import { Row } from "./row.js";
import { Service, SignedOut } from "./service.js";
import { wordsFor } from "./words.js";

const FILTERS = ["audience", "language", "medium", "branch", "available"];
const CHOICES = [...FILTERS, "strategy", "on"];
const FIRST_ROWS = 3;

class Carousels extends HTMLElement {
  static observedAttributes = [
    ...CHOICES,
    ...["token", "token-url", "similar-to", "rows", "lang", "heading-level", "explain"],
  ];

  #page = null;
  #run = 0; // counts loads, so that a late reply to an older one is ignored
  #reader = new Reader();
  #reporter;
  #observers = [];

  constructor() {
    super();
    this.attachShadow({ mode: "open" }).adoptedStyleSheets = [sheet];
    if (Object.hasOwn(this, "page")) {
      // Set before this script had loaded.
      this.#page = this.page;
      delete this.page;
    }
  }

  get page() {
    return this.#page;
  }

  /** Shows a ready reply, and asks the service for nothing. */
  set page(reply) {
    this.#page = reply;
    this.refresh();
  }

  connectedCallback() {
    this.refresh();
  }

  disconnectedCallback() {
    this.refresh();
  }

  attributeChangedCallback(name, before, after) {
    if (before === after) return;
    // Only the catalog can give the page to another reader: by naming a new credential.
    if (after && ["token", "token-url"].includes(name)) this.#reader = new Reader();
    this.refresh();
  }

  /** Loads the rows again. Those on show stay until the new ones are here. */
  async refresh() {
    const run = ++this.#run;
    for (const observer of this.#observers.splice(0)) observer.disconnect();
    // Even with no reporter this waits a moment, so that several changes make one request.
    await this.#reporter?.close();
    if (run !== this.#run || !this.isConnected) return;

    const words = wordsFor([this.lang, ...navigator.languages]);
    this.setAttribute("state", "loading");
    try {
      const loaded = this.#page ? { reply: this.#page } : await this.#load(words.locale);
      if (run === this.#run) this.#show(loaded, words);
    } catch (error) {
      if (run !== this.#run) return;
      this.shadowRoot.replaceChildren();
      this.setAttribute("state", "failed");
      console.warn(`Bookwheel: ${error.message}`);
      this.#emit("error", error);
    }
  }

  async #load(locale) {
    const credentials = ["token", "token-url"].map((name) => this.getAttribute(name));
    const reader = this.#reader;
    const service = new Service(locale, reader, ...credentials);
    const title = this.getAttribute("similar-to");
    const oneRow = title !== null && [1, Infinity].includes(this.#mostRows);
    const route = oneRow ? "similar" : "carousels";
    const similar = title !== null && `titles/${encodeURIComponent(title)}/${route}`;
    const query = this.#query(similar ? FILTERS : CHOICES);
    if (!oneRow) query.set("fill", Math.min(FIRST_ROWS, this.#mostRows));

    const open = async (get) => ({
      reply: await get(`?${query}`),
      // Only the link's last step, so that no proxy's prefix can be wrong.
      follow: (href) => get(href.slice(href.lastIndexOf("/"))).catch((error) => this.#lost(error)),
    });
    try {
      const path = similar || "me/carousels";
      return { service, ...(await open((rest) => service.asPatron(path + rest))) };
    } catch (error) {
      if (!(error instanceof SignedOut)) throw error;
      const audience = reader.audience(query.get("audience"));
      if (audience) query.set("audience", audience);
      return open((rest) => service.get((similar || "carousels") + rest));
    }
  }

  /** A row or one of its pages did not come. */
  #lost(error) {
    if (error instanceof SignedOut) this.refresh();
  }

  #show({ reply, follow, service }, words) {
    const rows = new Map();
    this.#reporter = service && reply.personal ? new Reporter(service) : null;
    const view = {
      words,
      follow,
      reporter: this.#reporter,
      level: this.getAttribute("heading-level")?.match(/^[1-6]$/)?.[0] ?? 2,
      explain: this.hasAttribute("explain"),
      select: (item) => this.#emit("select", item),
      drop: (titleId) => rows.forEach((row) => row.drop(titleId)),
    };
    const carousels = (reply.carousels ?? [{ title: words.similar, ...reply }])
      .filter((carousel) => (carousel.items ? carousel.items.length : follow))
      .slice(0, this.#mostRows);
    for (const [number, carousel] of carousels.entries()) {
      const row = new Row(carousel, view, number);
      rows.set(row.element, row);
    }

    const end = make("span", {}); // where skipping the last row leads
    const root = make("div", { class: "rows", lang: words.locale }, ...rows.keys(), end);
    // A click leaves no time to renew a token, so do that as the patron comes near.
    for (const type of service ? ["pointerover", "focusin"] : []) {
      root.addEventListener(type, () => service.signedIn().catch(() => {}));
    }
    this.shadowRoot.replaceChildren(root);
    this.#observe(rows);
    this.setAttribute("state", rows.size ? "ready" : "empty");
    this.#emit("load", reply);
  }

  #observe(rows) {
    const each = (action) => (entries) =>
      entries.forEach((entry) => action(rows.get(entry.target), entry));
    this.#observers = [
      new IntersectionObserver(
        each((row, entry) => entry.isIntersecting && row.fill()),
        { rootMargin: "50% 0px" },
      ),
      new ResizeObserver(each((row) => row.update())),
    ];
    for (const observer of this.#observers) rows.forEach((row) => observer.observe(row.element));
  }

  get #mostRows() {
    const rows = parseInt(this.getAttribute("rows"));
    return rows > 0 ? rows : Infinity;
  }

  #query(names) {
    const stated = names.map((name) => [name, this.getAttribute(name)]);
    if (this.getAttribute("available") === "") stated.push(["available", "true"]);
    return new URLSearchParams(stated.filter(([, value]) => value));
  }

  #emit(name, detail) {
    return this.dispatchEvent(
      new CustomEvent(`bookwheel-${name}`, { detail, bubbles: true, cancelable: true }),
    );
  }
}

if (!customElements.get("bookwheel-carousels"))
  customElements.define("bookwheel-carousels", Carousels);
