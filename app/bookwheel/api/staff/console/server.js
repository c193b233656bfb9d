// Calls to /staff/...

import { memory, remember } from "./memory.js";

const BASE = new URL("../", import.meta.url);

export async function fetchReply(path, method = "GET", body = undefined) {
  const headers = { Authorization: `Bearer ${memory.key}`, "Content-Type": "application/json" };
  const reply = await fetch(new URL(path, BASE), { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("Bookwheel does not answer. Try again in a moment.");
  });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({ detail: `Bookwheel answered with error ${reply.status}.` }));
  const [, place = "", said = problem.detail] = /^(?:body|query)(\S*): (.*)/s.exec(problem.detail) ?? [];
  const field = place.split(".").findLast((part) => /^[a-z_]+$/.test(part));
  const sentence = said[0].toUpperCase() + said.slice(1) + (/[.?]$/.test(said) ? "" : ".");
  throw Object.assign(new Error(sentence), { status: reply.status, field });
}

export async function call(...request) {
  const reply = await fetchReply(...request);
  return reply.status === 204 ? null : reply.json();
}

export const editCuration = (edit) => call("curation", "PATCH", edit);

export const readRelatives = (id) => call(`titles/${encodeURIComponent(id)}`);

export async function readCuration() {
  const curation = await call("curation");
  remember(curation.titles);
  return curation;
}
