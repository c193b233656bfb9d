// What the staff routes answer, as far as the console reads it. `/docs` has the rest.

interface Title {
  id: string;
  title: string;
  byline?: string | null;
  year?: number | null;
  medium?: string | null;
  withheld?: "blocked" | "withdrawn" | null;
}

interface Relatives {
  editions: Title[];
  near: Title[];
  read_alikes: Title[];
}

interface StaffList {
  heading: string;
  titles: string[];
  notes: Record<string, string>;
  start: string | null;
  end: string | null;
}

interface Alike {
  title: string;
  other: string;
  pinned: boolean;
}

interface Prospect {
  state: "showing" | "crowded_out" | "too_few" | "scheduled" | "ended";
  titles: number;
  unknown: string[];
}

interface Run {
  job: string;
  at: string;
  ended: boolean;
  error: string | null;
  counts: Record<string, number>;
  rejected: Record<string, number>;
}

interface ReportLine {
  month: string;
  type: string;
  patrons: number;
  clicks: number | null;
  loans: number | null;
  revived: number | null;
}

/** An unsaved list or event, with the stored one that it began as. */
interface Draft {
  base?: { heading: string };
  value: { heading: string };
}
