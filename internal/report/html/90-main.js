// @ts-check
// Follows the address, the keyboard and the theme button.

/** @typedef {{view: string, query: URLSearchParams}} Route */

/** @returns {Route} */
function route() {
  const [name, ...rest] = location.hash.slice(1).split("?");
  const known = document.getElementById(name)?.classList.contains("view");
  return { view: known ? name : "overview", query: new URLSearchParams(rest.join("?")) };
}

/** @type {Route} What is on the screen. */
let showing = { view: "", query: new URLSearchParams() };

/** The address of the list as it was last seen. */
let lastList = "#trials";

async function show() {
  const hash = location.hash;
  const { view, query } = route();
  const control = document.activeElement instanceof HTMLElement ? document.activeElement.dataset.control : undefined;
  if (view === "trials") lastList = address(view, query);
  try {
    if (view === "trials" || view === "trial") {
      const all = await listings();
      const trial = view === "trial" ? all.find((t) => t.id === query.get("id")) : undefined;
      const detail = trial && (await detailOf(trial));
      if (location.hash !== hash) return; // the reader has moved on
      if (view === "trials") drawList(all, query);
      else if (trial && detail) drawTrial(trial, detail, matching(all, query), query);
      else byID("trial").replaceChildren(el("p", "card empty", "This run has no such trial. ", link("#trials", "", "See all trials.")));
    }
  } catch (error) {
    byID(view).replaceChildren(drawDoubt("The trials in this file cannot be read.", el("p", "", String(error)),
      el("p", "", "To make it again: ", el("code", "", "redhanded report DIR --format html -o report.html"))));
  }
  reveal({ view, query }, control);
}

/** @param {Route} next @param {string | undefined} control the name of the one that had the focus */
function reveal(next, control) {
  const last = showing;
  showing = next;
  for (const view of document.querySelectorAll(".view")) view.toggleAttribute("hidden", view.id !== next.view);
  for (const tab of document.querySelectorAll(".top nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === `#${next.view === "trial" ? "trials" : next.view}` ? "page" : null;
  }
  if (resume(next, last)) return;
  if (next.view !== last.view || ["id", "page"].some((name) => next.query.get(name) !== last.query.get(name))) scrollTo(0, 0);
  if (next.view === last.view) controlNamed(next.view, control)?.focus({ preventScroll: true });
  // What had the focus may be hidden or gone. The keyboard goes on from the top of the view.
  if (last.view && (document.activeElement === document.body || document.activeElement?.closest("[hidden]"))) {
    byID(next.view).focus({ preventScroll: true });
  }
}

/** @param {string} id */
const press = (id) => () => document.getElementById(id)?.click();

const goBack = () => controlNamed(showing.view, "back")?.click();

/** @type {Record<string, Record<string, () => void>>} By view, then by key. */
const shortcuts = {
  trials: { Escape: goBack, j: () => moveInList(1), k: () => moveInList(-1) },
  trial: { Escape: goBack, j: press("next-trial"), k: press("previous-trial"), h: press("previous-round"), l: press("next-round") },
};

async function goToSearch() {
  if (showing.view !== "trials") {
    const back = showing.view === "trial" && controlNamed("trial", "back")?.getAttribute("href");
    history.pushState(null, "", back && back.startsWith("#trials") ? back : lastList);
    await show();
  }
  document.getElementById("search")?.focus();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.target instanceof HTMLSelectElement) return;
  let action = event.key === "/" ? goToSearch : shortcuts[showing.view]?.[event.key];
  if (event.target instanceof HTMLInputElement) {
    // Escape empties the box, and only then goes back.
    if (event.key === "Escape" && event.target.value === "") action = goBack;
    else if (event.key === "Enter" || event.key === "ArrowDown") action = () => moveInList(1);
    else return;
  }
  if (!action) return;
  event.preventDefault();
  action();
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  keptTheme(root.dataset.theme);
}

/**
 * Stores a choice if one is given, and returns the last. A browser may deny the page its storage.
 * @param {string} [choice]
 */
function keptTheme(choice) {
  try {
    if (choice) localStorage.setItem("redhanded-theme", choice);
    return localStorage.getItem("redhanded-theme");
  } catch {
    return null;
  }
}

const theme = keptTheme();
if (theme === "light" || theme === "dark") document.documentElement.dataset.theme = theme;
markDepartures();
byID("theme").hidden = false;
byID("theme").addEventListener("click", switchTheme);
addEventListener("hashchange", show);
addEventListener("keydown", onKey);
show();
