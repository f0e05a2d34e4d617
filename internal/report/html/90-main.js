// @ts-check
// Follows the address, the keyboard and the theme button.

function route() {
  const [name, ...rest] = location.hash.slice(1).split("?");
  const known = document.getElementById(name)?.classList.contains("view");
  return { view: known ? name : "overview", query: new URLSearchParams(rest.join("?")) };
}

/** What is on the screen. */
let showing = { view: "", id: "", page: "" };

async function show() {
  const hash = location.hash;
  const { view, query } = route();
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
  reveal({ view, id: query.get("id") ?? "", page: query.get("page") ?? "" });
}

/** @param {typeof showing} next */
function reveal(next) {
  const last = showing;
  showing = next;
  for (const view of document.querySelectorAll(".view")) view.toggleAttribute("hidden", view.id !== next.view);
  for (const tab of document.querySelectorAll(".top nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === `#${next.view === "trial" ? "trials" : next.view}` ? "page" : null;
  }
  const cameFrom = next.view === "trials" && [...byID("trials").querySelectorAll("a")].find((a) => a.dataset.trial === last.id);
  if (cameFrom) {
    cameFrom.focus();
    cameFrom.scrollIntoView({ block: "center" });
  } else if (next.view !== last.view || next.id !== last.id || next.page !== last.page) {
    scrollTo(0, 0);
  }
  // What had the focus may be hidden or gone. The keyboard goes on from the top of the view.
  if (last.view && (document.activeElement === document.body || document.activeElement?.closest("[hidden]"))) {
    byID(next.view).focus({ preventScroll: true });
  }
}

/** @param {string} id */
const press = (id) => () => document.getElementById(id)?.click();

/** @type {Record<string, Record<string, () => void>>} By view, then by key. */
const shortcuts = {
  trials: { j: () => moveInList(1), k: () => moveInList(-1) },
  trial: { Escape: press("back"), j: press("next-trial"), k: press("previous-trial"), h: press("previous-round"), l: press("next-round") },
};

async function goToSearch() {
  if (showing.view !== "trials") {
    history.pushState(null, "", "#trials");
    await show();
  }
  document.getElementById("search")?.focus();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.target instanceof HTMLSelectElement) return;
  let action = event.key === "/" ? goToSearch : shortcuts[showing.view]?.[event.key];
  if (event.target instanceof HTMLInputElement) {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    action = () => moveInList(1);
  }
  if (!action) return;
  event.preventDefault();
  action();
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
}

byID("theme").hidden = false;
byID("theme").addEventListener("click", switchTheme);
addEventListener("hashchange", show);
addEventListener("keydown", onKey);
show();
