// Calls to Bookwheel, which is wherever this script came from.

import { claimsOf } from "./reader.js";

const TIMEOUT_MS = 10_000;
const MARGIN_MS = 30_000;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;
const MOST_FAILURES = 40;

/** A reply that refuses. */
class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** The token has run out, and the catalog gives no other for the same patron. */
export class SignedOut extends Refusal {
  constructor() {
    super("Nobody is signed in.", 401);
  }
}

export class Service {
  #locale;
  #reader;
  #token;
  #tokenUrl;
  #renewAt;
  /** @type {Promise<void> | null} */
  #renewal = null;
  /** @type {string | undefined} Whose tokens these are, once one has been accepted. */
  #patron;

  /**
   * @param {string} locale
   * @param {import("./reader.js").Reader} reader
   * @param {string | null} token
   * @param {string | null} tokenUrl
   */
  constructor(locale, reader, token, tokenUrl) {
    this.#locale = locale;
    this.#reader = reader;
    this.#token = reader.admit(token);
    this.#tokenUrl = tokenUrl;
    this.#renewAt = this.#token || !tokenUrl ? Infinity : 0;
  }

  /** Renews a token that is about to run out, and tells whether there is one. */
  async signedIn() {
    if (Date.now() >= this.#renewAt) await this.#renew();
    return Boolean(this.#token);
  }

  /**
   * @param {string} path
   * @param {RequestInit} [options]
   */
  async asAnyone(path, options) {
    return parsed(await this.#fetch(path, options));
  }

  /**
   * @param {string} path
   * @param {RequestInit} [options]
   */
  async asPatron(path, options) {
    for (let attempt = 0; attempt < 2; attempt++) {
      // No waiting on a good token: a click must be on its way before the page unloads.
      if (Date.now() >= this.#renewAt) await this.#renew();
      const token = this.#token;
      if (!token) break;
      const reply = await this.#fetch(path, options, token);
      if (reply.status !== 401) {
        this.#patron = claimsOf(token).sub;
        return parsed(reply);
      }
      if (token === this.#token) this.#renewAt = 0;
    }
    throw new SignedOut();
  }

  /**
   * @param {string} path
   * @param {RequestInit} [options]
   * @param {string} [token]
   */
  #fetch(path, options, token) {
    const headers = new Headers({ "Accept-Language": this.#locale });
    if (token) headers.set("Authorization", `Bearer ${token}`);
    if (options?.body) headers.set("Content-Type", "application/json");
    return fetch(new URL(path, import.meta.url), {
      ...options,
      headers,
      referrerPolicy: "strict-origin",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  }

  #renew() {
    return (this.#renewal ??= this.#askCatalog().finally(() => (this.#renewal = null)));
  }

  async #askCatalog() {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const reply = this.#tokenUrl && (await fetch(this.#tokenUrl, { cache: "no-store", signal }));
    const granted = reply && ![401, 403].includes(reply.status) ? await parsed(reply) : null;
    // What one patron began must not end up on the account of the next.
    const isSame = !this.#patron || claimsOf(granted?.token).sub === this.#patron;
    this.#token = isSame ? this.#reader.admit(granted?.token) : null;
    // The floor keeps a device whose clock is ahead from asking at every step.
    const due = Math.max(Date.parse(granted?.expires_at) - MARGIN_MS, Date.now() + MARGIN_MS);
    this.#renewAt = due || Infinity;
  }
}

/**
 * Tries again, ever more slowly, for as long as a failure may pass and the result is wanted.
 * @template Result
 * @param {() => Promise<Result>} attempt
 * @param {() => boolean} isWanted
 * @param {(error: unknown, failures: number) => void} failed Hears of each that will be retried.
 */
export async function persist(attempt, isWanted, failed) {
  for (let failures = 1; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      const isFinal = error instanceof Refusal && error.status < 500 && error.status !== 429;
      if (isFinal || failures === MOST_FAILURES || !isWanted()) throw error;
      failed(error, failures);
      // At random, so that a service that comes back is not met by every page at once.
      const pause = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS) * (1 - Math.random() / 2);
      await new Promise((resolve) => setTimeout(resolve, pause));
      if (!isWanted()) throw error;
    }
  }
}

/** @param {Response} reply */
async function parsed(reply) {
  if (reply.ok) return reply.status === 204 ? null : reply.json();
  const problem = await reply.json().catch(() => null);
  throw new Refusal(problem?.detail ?? `Status ${reply.status} from ${reply.url}`, reply.status);
}
