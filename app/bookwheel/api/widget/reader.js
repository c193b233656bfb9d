// Whose page this is, as its tokens tell. Once it is a child's or a teenager's, it stays so.

/** @typedef {{sub?: string, readers?: string, young?: string}} Claims */

const YOUNG = ["child", "teen"];

export class Reader {
  /** @type {Claims} */
  #claims = {};

  /**
   * The audience that holds when there is no token any more, given the one that the page states.
   * @param {string | null} stated
   */
  audience(stated) {
    const fixed = YOUNG.find((each) => each === this.#claims.readers);
    return fixed ? (stated === "child" ? stated : fixed) : stated || this.#claims.young;
  }

  /**
   * The token, unless it would hand the page to an older reader, as after another's sign-in.
   * @param {string | null | undefined} token
   */
  admit(token) {
    if (!token) return null;
    const [before, claims] = [this.#claims, claimsOf(token)];
    const grewUp = claims.sub === before.sub && !before.readers; // only their loans had said so
    if (age(claims) > age(before) && !grewUp) return null;
    this.#claims = claims;
    return token;
  }
}

/** @param {Claims} claims */
function age({ readers, young }) {
  return [...YOUNG, readers ?? young].indexOf(readers ?? young);
}

/**
 * @param {string} token
 * @returns {Claims}
 */
export function claimsOf(token) {
  try {
    return { ...JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))) };
  } catch {
    return {}; // the service will refuse it
  }
}
