// @ts-check
// The way back. A link from a view of sections names that view in its address: as "from" for the list, and as "back" for a trial.

/**
 * Returns the name if it is that of a view which the script does not draw.
 * @param {string | null} name
 */
function staticView(name) {
  const isView = name && document.getElementById(name)?.classList.contains("view");
  return isView && name !== "trials" && name !== "trial" ? name : undefined;
}

/** @param {string} target @param {string} view */
function backLink(target, view) {
  return lasting("back", link(target, "button back", `← ${view[0].toUpperCase()}${view.slice(1)}`));
}

/**
 * Returns the address of the list that has a trial's filters.
 * @param {URLSearchParams} query of the trial
 * @param {string | null} page
 */
function listAround(query, page) {
  return address("trials", query, { id: null, round: null, back: null, page });
}

/** @type {Map<string, {link: HTMLElement, scroll: number}>} Where the reader last left each such view. */
const departures = new Map();

function markDepartures() {
  for (const view of document.querySelectorAll(".view")) {
    if (!staticView(view.id)) continue;
    for (const a of view.querySelectorAll("a")) {
      const name = a.hash.startsWith("#trial?") ? "back" : a.hash.startsWith("#trials?") && "from";
      if (name) a.href = `${a.hash}&${name}=${view.id}`;
    }
    view.addEventListener("click", ({ target }) => {
      const a = target instanceof Element && target.closest("a");
      if (a) departures.set(view.id, { link: a, scroll: scrollY });
    });
  }
}

/**
 * Puts the reader where they were, or at the link that the address describes. It reports whether there was such a place.
 * @param {Route} next
 * @param {Route} last
 */
function resume(next, last) {
  const links = [...byID(next.view).querySelectorAll("a")];
  const filter = (/** @type {HTMLAnchorElement} */ a, /** @type {string} */ name) => new URLSearchParams(a.hash.replace(/^[^?]*/, "")).get(name);
  const arrive = (/** @type {HTMLElement | undefined} */ a) => {
    for (let fold = a?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
    a?.focus();
    a?.scrollIntoView({ block: "center" });
    return a !== undefined;
  };
  if (!staticView(next.view)) {
    return next.view === "trials" && last.view === "trial" && arrive(links.find((a) => a.dataset.trial === last.query.get("id")));
  }
  const toLastTrial = last.query.has("id") ? links.find((a) => filter(a, "id") === last.query.get("id")) : undefined;
  const asked = [...next.query];
  if (asked.length > 0) return arrive(links.find((a) => asked.every(([name, value]) => filter(a, name) === value)) ?? toLastTrial);
  if (last.query.get("back") !== next.view && last.query.get("from") !== next.view) return false;
  const left = departures.get(next.view);
  // After a reload, only the address tells which link it was.
  if (!left) return arrive(toLastTrial ?? links.find((a) => a.hash === address(last.view, last.query)));
  left.link.focus({ preventScroll: true });
  scrollTo(0, left.scroll);
  return true;
}
