// What the plugin writes into opac.js.
declare const BOOKWHEEL_PAGE: Page;
