// @ts-check
// What outlasts a reload, and nothing else: desks are shared, and so may the origin be.
// Storage would be open to the catalog's scripts. The history's entry is this page's alone.

const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));

/** @type {{key: string, drafts: Record<string, Draft>, titles: Record<string, Title>}} */
export const memory = (arrival?.type === "reload" && history.state) || { key: "", drafts: {}, titles: {} };

history.replaceState(null, "");
addEventListener("beforeunload", () => {
  dispatchEvent(new Event("console-leaving"));
  history.replaceState(memory, "");
});

/** @param {Title[]} titles For `titleOf` to find. */
export function remember(titles) {
  for (const title of titles) memory.titles[`id ${title.id}`] = title;
}

/** @type {(id: string) => Title} */
export const titleOf = (id) => memory.titles[`id ${id}`] ?? { id, title: id, withheld: "withdrawn" };

export function signOut() {
  Object.assign(memory, { key: "", drafts: {} });
  location.reload();
}
