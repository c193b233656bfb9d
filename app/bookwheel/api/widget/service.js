// Calls to Bookwheel, which is wherever this script came from.

const TIMEOUT_MS = 10_000;
const MARGIN_MS = 30_000;

/** The token has run out, and the catalog gives no other. */
export class SignedOut extends Error {}

export class Service {
  #locale;
  #reader;
  #token;
  #tokenUrl;
  #renewAt;
  #renewal;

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

  async get(path) {
    return parsed(await this.#fetch(path));
  }

  async asPatron(path, options) {
    for (let attempt = 0; attempt < 2; attempt++) {
      // No waiting on a good token: a click must be on its way before the page unloads.
      if (Date.now() >= this.#renewAt) await this.#renew();
      const token = this.#token;
      if (!token) break;
      const reply = await this.#fetch(path, options, token);
      if (reply.status !== 401) return parsed(reply);
      if (token === this.#token) this.#renewAt = 0;
    }
    throw new SignedOut();
  }

  #fetch(path, options, token) {
    const headers = { "Accept-Language": this.#locale };
    if (token) headers.Authorization = `Bearer ${token}`;
    if (options?.body) headers["Content-Type"] = "application/json";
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
    const options = { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) };
    const reply = this.#tokenUrl && (await fetch(this.#tokenUrl, options));
    const granted = reply && ![401, 403].includes(reply.status) ? await parsed(reply) : null;
    this.#token = this.#reader.admit(granted?.token);
    // The floor keeps a device whose clock is ahead from asking at every step.
    const due = Math.max(Date.parse(granted?.expires_at) - MARGIN_MS, Date.now() + MARGIN_MS);
    this.#renewAt = due || Infinity;
  }
}

async function parsed(reply) {
  if (reply.ok) return reply.status === 204 ? null : reply.json();
  const problem = await reply.json().catch(() => null);
  throw new Error(problem?.detail ?? `Status ${reply.status} from ${reply.url}`);
}
