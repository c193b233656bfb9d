// <bookwheel-carousels>. Its attributes, properties and events are in docs/embedding.md.

import { statusOf } from "./cards.js";
import coverStyles from "./covers.css";
import { button, fill, make, sheetOf } from "./dom.js";
import { localeFor } from "./locales.js";
import { Reader } from "./reader.js";
import { Reporter } from "./reporter.js";
import { ASKING, mostRows, requestOf } from "./request.js";
import { Row } from "./row.js";
import rowStyles from "./rows.css";
import { Service, SignedOut, persist } from "./service.js";
import { wordsIn } from "./words.js";

// For the demo's own pages.
export { cover } from "./covers.js";
export { make };
export const sheet = sheetOf(rowStyles + coverStyles);

/** @import { View } from "./row.js" */
/** @typedef {{reply: Reply, follow?: View["follow"], isPatron?: boolean}} Loaded */

const CREDENTIALS = ["token", "token-url", "account-token-url"];
const MESSAGE_MS = 6_000;

let failedImports = 0;

export class Carousels extends HTMLElement {
  static observedAttributes = [
    ...[...ASKING, ...CREDENTIALS],
    ...["lang", "heading", "heading-level", "explain", "picker"],
  ];

  /** @type {Reply | null} */
  #page = null;
  #run = 0; // counts loads, so that a late reply to an older one is ignored
  #reader = new Reader();
  /** @type {Reporter | null} */
  #reporter = null;
  /** @type {(IntersectionObserver | ResizeObserver)[]} */
  #observers = [];
  #root = this.attachShadow({ mode: "open" });
  #content = make("div", { class: "rows" });
  #message = make("p", { class: "message", role: "status" });
  #messageTimer = 0;

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [sheet];
    this.#clear();
    if (Object.hasOwn(this, "page")) {
      // Set before this script had loaded.
      this.#page = this.page;
      Reflect.deleteProperty(this, "page");
    }
  }

  get page() {
    return this.#page;
  }

  /** Shows a ready reply, and asks the service for no rows. */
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

  /** @type {(name: string, before: string | null, after: string | null) => void} */
  attributeChangedCallback(name, before, after) {
    if (before === after) return;
    if (CREDENTIALS.includes(name)) {
      this.#clear(); // the last reader's rows must not wait for the next one's
      // Only the catalog can give the page to another reader: by naming a new credential.
      if (after && name !== "account-token-url") this.#reader = new Reader();
    }
    this.refresh();
  }

  /** Loads the rows again. Those on show stay until the new ones are here. */
  async refresh() {
    const run = await this.#leaveRows();
    const isWanted = () => run === this.#run && this.isConnected;
    if (!isWanted()) return;

    const stated = this.closest("[lang]") ?? document.documentElement;
    const locale = localeFor([stated.getAttribute("lang") ?? "", ...navigator.languages]);
    const [token, tokenUrl] = CREDENTIALS.map((name) => this.getAttribute(name));
    const service = new Service(locale, this.#reader, token, tokenUrl);
    this.setAttribute("state", "loading");
    // The first failure ends this call, so that the catalog never waits for a retry.
    await new Promise((settle) => {
      /** @param {unknown} error */
      const fail = (error) => settle(isWanted() && this.#fail(error));
      persist(() => this.#load(service), isWanted, fail).then((loaded) => {
        settle(isWanted() && this.#show(loaded, this.#host(service, locale, loaded)));
      }, fail);
    });
  }

  /** Stops all that the rows on show are doing. Gives the number of the next load. */
  async #leaveRows() {
    const run = ++this.#run;
    for (const observer of this.#observers.splice(0)) observer.disconnect();
    // Even with no reporter this waits a moment, so that several changes make one request.
    await this.#reporter?.close();
    return run;
  }

  #clear() {
    fill(this.#content);
    fill(this.#message);
    this.#root.replaceChildren(this.#content, this.#message);
  }

  /** @param {unknown} error */
  #fail(error) {
    if (this.getAttribute("state") === "failed") return;
    fill(this.#content);
    this.setAttribute("state", "failed");
    console.warn(`Bookwheel: ${error instanceof Error ? error.message : error}`);
    this.#emit("error", error);
  }

  /**
   * @param {Service} service
   * @returns {Promise<Loaded>}
   */
  async #load(service) {
    if (this.#page) return { reply: this.#page };
    const { own, open, query } = requestOf(this);
    /** @param {(rest: string) => Promise<any>} get */
    const through = async (get) => ({
      reply: await get(`?${query}`),
      /** @param {string} href Only its last step is used, so that no proxy's prefix can be wrong. */
      follow: (href) =>
        get(href.slice(href.lastIndexOf("/"))).catch((error) => {
          if (error instanceof SignedOut) this.refresh();
          throw error;
        }),
    });
    try {
      return { isPatron: true, ...(await through((rest) => service.asPatron(own + rest))) };
    } catch (error) {
      if (!(error instanceof SignedOut)) throw error;
      this.#keepToAudience(query);
      return through((rest) => service.asAnyone(open + rest));
    }
  }

  /** @param {URLSearchParams} query */
  #keepToAudience(query) {
    const audience = this.#reader.audience(query.get("audience"));
    if (audience) query.set("audience", audience);
    return query;
  }

  /** @type {(service: Service, locale: string, loaded: Loaded) => Host} */
  #host(service, locale, { isPatron }) {
    const [reader, accountUrl] = [this.#reader, isPatron && this.getAttribute("account-token-url")];
    /** @type {Host} */
    const host = {
      root: this.#root,
      locale,
      service,
      query: this.#keepToAudience(requestOf(this).query),
      account: accountUrl ? new Service(locale, reader, null, accountUrl) : null,
      say: (message) => this.#say(message),
      refresh: () => this.refresh(),
      show: async (reply, tools) => {
        if (reader !== this.#reader) return;
        if ((await this.#leaveRows()) === this.#run) this.#show({ reply }, host, tools);
      },
    };
    return host;
  }

  /**
   * @param {Loaded} loaded
   * @param {Host} host
   */
  #show({ reply, follow, isPatron }, host, tools = this.#tools(host)) {
    const words = wordsIn(host.locale);
    /** @type {Map<Element, Row>} */
    const rows = new Map();
    this.#reporter = isPatron && reply.remembers ? new Reporter(host.service, Boolean(reply.personal)) : null;
    /** @type {View} */
    const view = {
      words,
      follow,
      locale: host.locale,
      reporter: this.#reporter,
      heading: /** @type {View["heading"]} */ (`h${this.getAttribute("heading-level")?.match(/^[1-6]$/) ?? 2}`),
      explain: this.hasAttribute("explain"),
      shown: new Set(),
      hasChanged: false,
      say: host.say,
      select: (item) => this.#emit("select", item),
      drop: (titleId) => rows.forEach((row) => row.drop(titleId)),
      showDetails: (item, rowReason) => {
        const isPick = !["prediction", "collection"].includes(item.picked_by);
        const reasons = [item.reason ?? rowReason, isPick && words[item.picked_by]];
        this.#open("details", host, item, statusOf(item, words), reasons.filter(Boolean));
      },
    };
    const alone = { ...reply, title: this.getAttribute("heading") || reply.title || words.similar };
    const carousels = (reply.carousels ?? [alone])
      .filter((carousel) => (carousel.items ? carousel.items.length : follow))
      .slice(0, mostRows(this));
    for (const [number, carousel] of carousels.entries()) {
      const row = new Row(carousel, view, number);
      rows.set(row.element, row);
    }

    const focused = [...this.#content.querySelectorAll(".tools > *")].findIndex((each) => each.matches(":focus"));
    const end = make("span", {}); // where skipping the last row leads
    fill(this.#content, tools.length && make("div", { class: "tools" }, ...tools), ...rows.keys(), end);
    if (focused >= 0) (tools[focused] ?? tools[0])?.focus();
    this.#content.lang = this.#message.lang = host.locale;
    // A click leaves no time to renew a token, so do that as the patron comes near.
    const renew = () => isPatron && host.service.signedIn().catch(() => {});
    for (const section of rows.keys()) {
      for (const type of ["pointerover", "focusin"]) section.addEventListener(type, renew);
    }
    this.#observe(rows);
    this.setAttribute("state", rows.size ? "ready" : "empty");
    this.#emit("load", reply);
  }

  /** @param {Host} host */
  #tools(host) {
    const words = wordsIn(host.locale);
    const offered = { picker: this.hasAttribute("picker"), account: host.account };
    const names = /** @type {const} */ (["picker", "account"]).filter((name) => offered[name]);
    const isOwnPage = !this.#page && requestOf(this).isPage;
    /** @type {HTMLElement[]} */
    const tools = names.map((name) => button("tool", null, () => this.#open(name, host, words[name]), words[name]));
    return isOwnPage ? tools : [];
  }

  /**
   * @param {"details" | "picker" | "account"} panel
   * @param {Host} host
   * @param {unknown[]} about
   */
  async #open(panel, host, ...about) {
    const reader = this.#reader;
    try {
      // A browser remembers that an address has failed.
      const address = new URL(`widget/${panel}.js${failedImports ? `?${failedImports}` : ""}`, import.meta.url);
      const { open } = await import(address.href);
      if (reader === this.#reader && !this.#root.querySelector("dialog")) open(host, ...about);
    } catch {
      failedImports++;
      this.#say(wordsIn(host.locale).notOpened);
    }
  }

  /** @param {string} message */
  #say(message) {
    fill(this.#message, message);
    clearTimeout(this.#messageTimer);
    this.#messageTimer = setTimeout(() => fill(this.#message), MESSAGE_MS);
  }

  /** @param {Map<Element, Row>} rows */
  #observe(rows) {
    const near = new IntersectionObserver(
      (entries) => entries.forEach((entry) => entry.isIntersecting && rows.get(entry.target)?.fill()),
      { rootMargin: "50% 0px" },
    );
    const resized = new ResizeObserver((entries) => entries.forEach(({ target }) => rows.get(target)?.update()));
    this.#observers = [near, resized];
    for (const observer of this.#observers) rows.forEach((row) => observer.observe(row.element));
  }

  /**
   * @param {string} name
   * @param {unknown} detail
   */
  #emit(name, detail) {
    return this.dispatchEvent(new CustomEvent(`bookwheel-${name}`, { detail, bubbles: true, cancelable: true }));
  }
}

if (!customElements.get("bookwheel-carousels")) customElements.define("bookwheel-carousels", Carousels);
