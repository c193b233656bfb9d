// The service's replies, as far as the widget reads them, and what its parts hand each other.

declare module "*.css" {
  const text: string;
  export default text;
}

interface Book {
  id: string;
  title: string;
  byline?: string | null;
  borrowed_on?: string | null;
}

interface Item extends Book {
  language?: string;
  medium?: string;
  year?: number;
  first_published?: number;
  series?: string;
  series_number?: number | null;
  genres?: string[];
  subjects?: string[];
  call_number?: string;
  url?: string;
  cover?: string;
  second_cover?: string;
  hold_url?: string;
  available?: boolean | null;
  picked_by: "prediction" | "collection" | "diversity" | "serendipity" | "novelty" | "long_tail";
  reason?: string;
}

interface Carousel {
  id?: string;
  type?: string;
  title: string;
  reason?: string;
  href?: string;
  items?: Item[];
  next?: string | null;
}

/** A page of carousels, or one row. */
interface Reply extends Partial<Carousel> {
  personal?: boolean;
  remembers?: boolean;
  carousels?: Carousel[];
}

/** What an event is about. */
interface Subject {
  title_id: string;
  carousel?: string;
}

/** The element, as a panel knows it. */
interface Host {
  root: ShadowRoot;
  locale: string;
  /** The page's filters, with a young reader's audience. */
  query: URLSearchParams;
  service: import("./service.js").Service;
  /** With a token for the patron's account, if the catalog gives one. */
  account: import("./service.js").Service | null;
  say(message: string): void;
  show(reply: Reply, tools: HTMLElement[]): void;
  refresh(): Promise<void>;
}

interface Account {
  on: boolean;
  loans: Book[];
  not_interested: Book[];
  picked_titles: Book[];
  picked_genres: string[];
  languages: { chosen: string[]; offered: string[] };
  mediums: { chosen: string[]; offered: string[] };
}
