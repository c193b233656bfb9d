// Adds the rows to a page of the OPAC. The plugin fills in the argument at the end.
/* global BOOKWHEEL_PAGE */

/** @typedef {{address: string, pages: Record<string, number>, audience?: string, is_kept: number}} Page */

(function (/** @type {Page} */ { address, pages, audience, is_kept: isKept }) {
  const tokenUrl = "/api/v1/contrib/bookwheel/token";
  const personal = { picker: "on", "account-token-url": isKept && `${tokenUrl}?purpose=account` };
  const record = document.querySelector("#catalogue_detail_biblio")?.getAttribute("data-biblionumber");
  /** @type {Record<string, [string, Record<string, unknown>]>} By the id of the page's body. */
  const places = {
    "opac-main": ["home", { rows: 5, ...personal }],
    "opac-detail": ["record", { rows: 3, "similar-to": record }],
    "opac-user": ["account", personal],
  };

  const [page, attributes] = places[document.body.id] ?? [];
  if (pages[page]) {
    const element = document.createElement("bookwheel-carousels");
    for (const [name, value] of Object.entries({ ...attributes, "token-url": isKept && tokenUrl })) {
      if (value) element.setAttribute(name, String(value));
    }
    element.style.marginBlock = "1.5rem";
    const holdings = document.querySelector("#bibliodescriptions");
    if (holdings) holdings.after(element);
    else document.querySelector(".maincontent")?.append(element);
  }

  // The library's own elements too, since a child who keeps no history gets no token to say it.
  const elements = document.querySelectorAll("bookwheel-carousels");
  for (const element of elements) {
    if (audience && element.getAttribute("audience") !== "child") element.setAttribute("audience", audience);
  }
  // Not before the page has loaded, so that nothing of Koha's can wait for Bookwheel.
  addEventListener("load", () => elements.length && import(`${address}/widget.js`).catch(console.warn));
})(BOOKWHEEL_PAGE);
