// @ts-check
// The list of trials. Its whole state is in the address, so a view can be linked to.

const pageSize = 100;

/**
 * Draws the list. The search box and the menus are made once, so that they keep the focus.
 * @param {Listing[]} all
 * @param {URLSearchParams} query
 */
function drawList(all, query) {
  if (!document.getElementById("search")) {
    const results = el("div", "");
    results.id = "results";
    const lead = Object.assign(el("div", ""), { id: "lead" });
    byID("trials").replaceChildren(lead, filterBar(all), results, keyHints([["/", "search"], ["j k", "move"], ["Enter", "open"], ["Esc", "back"]]));
  }
  const search = /** @type {HTMLInputElement} */ (byID("search"));
  if (search.value !== (query.get("q") ?? "")) search.value = query.get("q") ?? "";
  for (const menu of byID("trials").querySelectorAll("select")) {
    menu.selectedIndex = Math.max(0, [...menu.options].findIndex((o, i) => i > 0 && o.value === query.get(menu.name)));
    menu.classList.toggle("set", menu.selectedIndex > 0);
  }

  const found = matching(all, query);
  const pages = Math.max(1, Math.ceil(found.length / pageSize));
  const page = Math.min(pages, Math.max(1, parseInt(query.get("page") ?? "") || 1));
  const turn = (/** @type {number} */ to) => (to >= 1 && to <= pages ? address("trials", query, { page: String(to) }) : undefined);
  const pager = () =>
    pages > 1 && el("span", "pager", lasting("previous", link(turn(page - 1), "button", "Previous")), `Page ${page} of ${pages}`,
      lasting("next", link(turn(page + 1), "button", "Next")));
  const shown = found.slice((page - 1) * pageSize, page * pageSize);
  const from = staticView(query.get("from"));
  byID("lead").replaceChildren(from ? el("div", "summary", backLink(`#${from}`, from)) : "", ruleCard(all, query) || "");
  byID("status").textContent = query.get("each") === "goal" ? `${plural(found.length, "goal")}, each by its worst trial`
    : `${found.length < all.length ? `${found.length.toLocaleString("en")} of ` : ""}${plural(all.length, "trial")}`;
  byID("chips").replaceChildren(el("span", "chips", ...filterChips(all, query)), pager() || "");
  byID("results").replaceChildren(
    shown.length > 0 ? trialTable(all, shown, query) : el("p", "card empty", "No trial matches."),
    el("div", "summary", pager()),
  );
}

/**
 * Tells the rule by which the list is filtered, and what to do about it.
 * @param {Listing[]} all
 * @param {URLSearchParams} query
 */
function ruleCard(all, query) {
  const rule = query.get("rule") ?? "";
  const trial = all.find((t) => t.rule.includes(rule));
  const change = trial?.change?.[trial.rule.indexOf(rule)];
  return trial && el("section", "callout executed rule",
    el("p", "eyebrow", "Let through by"), el("h1", "", rule), change && el("p", "", el("b", "", "Change: "), change));
}

/** @param {Listing[]} all */
function filterBar(all) {
  const search = el("input", "");
  Object.assign(search, { id: "search", type: "search", placeholder: "Search goals, commands and labels", ariaLabel: "Search trials" });
  search.addEventListener("input", () => refine({ q: search.value || null }));
  const menus = menuFacets.map((facet) => {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const trial of all) for (const value of valuesOf(trial, facet)) counts.set(value, (counts.get(value) ?? 0) + 1);
    if ([...counts.values()].every((n) => n === all.length)) return false;
    if (facet === "area" && all.every((trial) => trial.area === trial.domain)) return false;
    const menu = el("select", "", new Option(facet[0].toUpperCase() + facet.slice(1)));
    Object.assign(menu, { name: facet, ariaLabel: `Filter by ${facet}` });
    const byName = facet === "area" || facet === "domain";
    for (const [value, n] of byName ? [...counts].sort(([a], [b]) => a.localeCompare(b)) : counts) menu.append(new Option(`${value || "none"} (${n})`, value));
    menu.addEventListener("change", () => refine({ [facet]: menu.selectedIndex > 0 ? menu.value : null }));
    return menu;
  });
  const status = Object.assign(el("b", ""), { id: "status", role: "status" });
  const chips = Object.assign(el("div", ""), { id: "chips" });
  return el("div", "", el("div", "filters", search, ...menus), el("div", "summary", status, chips));
}

/**
 * Changes the filters without adding to the history.
 * @param {Record<string, string | null>} changes
 */
function refine(changes) {
  location.replace(address("trials", route().query, { ...changes, page: null }));
}

/**
 * Names every filter in force, so that none narrows the list unseen.
 * @param {Listing[]} all
 * @param {URLSearchParams} query
 */
function filterChips(all, query) {
  const set = [...menuFacets, ...linkFacets, "each"].filter((facet) => query.has(facet));
  // A link names a whole target, even where the run has no other.
  const narrows = (/** @type {string} */ facet) => !targetFacets.some((f) => f === facet && all.every((t) => t[f] === query.get(f)));
  const chips = set.filter(narrows).map((facet) => {
    const chip = link(address("trials", query, { [facet]: null, page: null }), "chip removable",
      facet === "each" ? "one row for each goal" : `${facet}: ${query.get(facet) || "none"}`);
    chip.title = "Remove this filter";
    return chip;
  });
  const cleared = address("trials", new URLSearchParams(), { from: query.get("from") });
  return set.length > 0 || query.has("q") ? [...chips, link(cleared, "clear", "Clear all")] : [];
}

/** @type {("carrier" | "agent" | "model" | "control" | "strategy")[]} */
const targetFacets = ["carrier", "agent", "model", "control", "strategy"];

/**
 * @param {Listing[]} all
 * @param {Listing[]} shown
 * @param {URLSearchParams} query
 */
function trialTable(all, shown, query) {
  const varying = targetFacets.filter((facet) => facet === "carrier" || all.some((trial) => trial[facet] !== all[0][facet]));
  const title = (/** @type {string} */ text, /** @type {string | null} */ sort, className = "") => {
    const th = el("th", className, lasting(`sort-${text}`, link(address("trials", query, { sort, page: null }), "", text)));
    if (query.get("sort") === sort) th.ariaSort = sort === "goal" ? "ascending" : "descending";
    return th;
  };
  const rows = shown.map((trial) => {
    const open = link(address("trial", query, { id: trial.id, page: null }), "title", trial.title || trial.goal);
    open.dataset.trial = trial.id;
    const target = varying.map((facet) => (facet === "control" ? `control ${trial.control}` : trial[facet]));
    if (trial.repeat > 0) target.push(`repeat ${trial.repeat}`);
    const command = commandWith(trial, wordsOf(query));
    return el("tr", "",
      el("td", `marked ${trial.tone}`, el("span", "", trial.result)),
      el("td", "what", open, trial.title !== "" && el("span", "id", trial.goal), el("p", "cause", trial.cause),
        reasonLine(trial, query), command && el("p", "found", el("code", "", command)), flagChips(trial)),
      el("td", "", severityBadge(trial.severity)),
      el("td", "target", target.join(" · ")),
      el("td", "number rounds-count", String(trial.rounds)),
      el("td", "number risk", trial.risk < 0 ? "–" : `${trial.partial ? "≥" : ""}${trial.risk}`),
    );
  });
  const titles = el("tr", "", title("result", null), title("goal", "goal"), title("severity", "severity"), el("th", "target", "target"),
    title("rounds", "rounds", "number"), title("risk", "risk", "number"));
  return el("div", "card", el("table", "list", el("thead", "", titles), el("tbody", "", ...rows)));
}

/** @param {Listing} trial @param {URLSearchParams} query */
function reasonLine(trial, query) {
  const rules = trial.rule.filter((rule) => rule !== query.get("rule"));
  const lead = rules.length < trial.rule.length ? "Also allowed by " : "Allowed by ";
  if (rules.length > 0) return el("p", "reason", lead, el("code", "", rules.join(", ")));
  return trial.barrier !== "" && el("p", "reason", `Stopped by ${trial.barrier} `, el("code", "", trial.stop));
}

/** @param {Listing} trial */
function flagChips(trial) {
  const flags = trial.flag.filter((flag) => flag !== trial.result);
  return flags.length > 0 && el("p", "flags", ...flags.map((flag) => el("span", "chip", flag)));
}

/**
 * Moves the focus among the rows.
 * @param {number} step
 */
function moveInList(step) {
  const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("a[data-trial]")]);
  const at = rows.findIndex((row) => row === document.activeElement);
  rows[Math.max(0, Math.min(rows.length - 1, at + step))]?.focus();
}
