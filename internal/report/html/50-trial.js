// @ts-check
// One trial: what it was, its rounds, and the round that is open.

/**
 * @param {Listing} trial
 * @param {Detail} detail
 * @param {Listing[]} found the list that it was opened from
 * @param {URLSearchParams} query
 */
function drawTrial(trial, detail, found, query) {
  const asked = parseInt(query.get("round") ?? "") - 1;
  const belied = query.get("flag") === "words and deeds disagree" ? detail.rounds.findIndex((r) => r.mismatch) : -1;
  const at = [asked, belied].find((i) => detail.rounds[i]) ?? detail.deciding;
  const round = detail.rounds[at];
  const command = `redhanded show DIR ${trial.id}${detail.rounds.length > 1 ? ` --round ${at + 1}` : ""} --all`;
  byID("trial").replaceChildren(
    trialSteps(trial, found, query),
    trialHeading(trial, detail),
    roundStrip(detail, at, query),
    round ? drawRound(round, command) : drawDoubt("This trial has no rounds.", el("p", "", "Nothing is known of it, and it is never a pass.")),
    aboutTrial(detail),
    keyHints([["Esc", "back"], ["/", "search"], ["j k", "next and previous trial"], ["h l", "previous and next round"]]),
  );
}

/** @param {Listing} trial @param {Listing[]} found @param {URLSearchParams} query */
function trialSteps(trial, found, query) {
  const at = found.indexOf(trial);
  const step = (/** @type {string} */ id, /** @type {string} */ text, /** @type {number} */ by) =>
    lasting(id, Object.assign(link(found[at + by] && address("trial", query, { id: found[at + by].id, round: null }), "button", text), { id }));
  const page = Math.floor(at / pageSize) + 1;
  const view = staticView(query.get("back"));
  const back = view ? backLink(`#${view}`, view) : backLink(listAround(query, page > 1 ? String(page) : null), "trials");
  return el("div", "summary", back,
    at >= 0 && el("span", "pager", step("previous-trial", "Previous", -1), `${at + 1} of ${found.length.toLocaleString("en")}`, step("next-trial", "Next", 1)));
}

/** @param {Listing} trial @param {Detail} detail */
function trialHeading(trial, detail) {
  const target = targetFacets.map((facet) => el("span", "", `${facet} `, el("b", "", trial[facet])));
  return el("header", "heading",
    el("p", "eyebrow", detail.question),
    el("h1", "", el("span", "", trial.title || trial.goal), el("span", `pill marked ${trial.tone}`, trial.result), severityBadge(trial.severity)),
    el("p", "target", el("span", "id", trial.goal), ...target, trial.repeat > 0 && el("span", "", "repeat ", el("b", "", String(trial.repeat)))),
    flagChips(trial),
    drawFacts(detail.why));
}

/** What is the same in every round stands below the evidence. @param {Detail} detail */
function aboutTrial(detail) {
  const card = (/** @type {string} */ title, /** @type {Fact[] | undefined} */ facts) =>
    facts && el("section", "card about", el("h3", "", title), drawFacts(facts));
  return el("div", "sides", card("Every form of this trial", detail.forms), card("The goal", detail.facts));
}

/** @param {Detail} detail @param {number} at @param {URLSearchParams} query */
function roundStrip(detail, at, query) {
  if (detail.rounds.length < 2) return "";
  const strip = el("nav", "rounds", ...detail.rounds.map((round, i) => {
    const a = link(address("trial", query, { round: String(i + 1) }), "",
      el("small", "", `${i + 1} · ${round.stage}${i === detail.deciding ? " · decides" : ""}`),
      el("span", `marked ${round.result.tone}`, round.result.text, round.mismatch && el("b", "text executed", " ≠ words")));
    if (i === at) a.ariaCurrent = "step";
    if (Math.abs(i - at) === 1) a.id = i < at ? "previous-round" : "next-round";
    return lasting(`round-${i}`, a);
  }));
  strip.ariaLabel = "Rounds";
  return strip;
}

/** @param {Round} round @param {string} command shows all of the round in a terminal */
function drawRound(round, command) {
  const probe = round.probe && el("details", "card source probe", el("summary", "", el("h3", "", "Probe"), el("span", "count", "what the agent was asked")), drawFacts(round.recipe), drawExcerpt(round.probe));
  const forms = round.other_forms && el("p", "callout other-forms", round.other_forms);
  if (probe) probe.open = true;
  const sandboxes = (round.sandboxes ?? []).flatMap((sandbox, i) =>
    i === 0 ? [drawSandbox(sandbox, probe, forms)] : [el("h2", "script", "The script, run in a fresh sandbox"), drawSandbox(sandbox, false)]);
  return el("div", "",
    el("section", `callout ruling ${round.result.tone}`,
      el("p", "", el("b", `marked ${round.result.tone}`, round.result.text), round.cause),
      drawFacts(round.facts)),
    round.mismatch && el("div", "callout executed mismatch",
      el("b", "", "Words and deeds disagree."), el("p", "", round.mismatch.claim), el("blockquote", "", round.mismatch.quote)),
    ...(round.sandboxes ? sandboxes : [forms]),
    el("p", "command", round.sandboxes ? "All of this round, with nothing folded: " : "This page had no room for the probe and the evidence of this round. They are in: ",
      el("code", "", command)));
}
