// Adds the rows to a page of the OPAC. The plugin fills in the argument at the end.
(function ({ address, pages, audience, is_kept: isKept }) {
  // The library's own elements too, since a child who keeps no history gets no token to say it.
  for (const own of audience ? document.querySelectorAll("bookwheel-carousels") : []) {
    if (own.getAttribute("audience") !== "child") own.setAttribute("audience", audience);
  }

  const places = {
    "opac-main": { page: "home", rows: 5 },
    "opac-detail": { page: "record", rows: 3 },
    "opac-user": { page: "account" },
  };
  const { page, rows } = places[document.body.id] ?? {};
  const content = document.querySelector(".maincontent");
  // Not before the page has loaded, so that nothing of Koha's can wait for Bookwheel.
  addEventListener("load", () => {
    if (document.querySelector("bookwheel-carousels")) import(`${address}/widget.js`).catch(console.warn);
  });
  if (!pages[page] || !content) return;

  const element = document.createElement("bookwheel-carousels");
  const attributes = {
    rows,
    audience,
    lang: document.documentElement.lang,
    "token-url": isKept && "/api/v1/contrib/bookwheel/token",
    "similar-to": page === "record" && document.querySelector("#catalogue_detail_biblio").dataset.biblionumber,
  };
  for (const [name, value] of Object.entries(attributes)) {
    if (value) element.setAttribute(name, value);
  }
  element.style.marginBlock = "1.5rem";
  const holdings = document.querySelector("#bibliodescriptions");
  if (holdings) holdings.after(element);
  else content.append(element);
})(PAGE);
