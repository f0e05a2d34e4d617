// @ts-check
// Draws what one sandbox recorded: the words on one side, the deeds on the other.

/** @type {Record<string, string>} */
const markClasses = { "+": "added", "-": "removed", "⋮": "gap" };

/** @param {Excerpt | undefined} excerpt */
function drawExcerpt(excerpt) {
  if (!excerpt) return undefined;
  const lines = excerpt.lines.map((line) => el("div", markClasses[line.mark ?? ""] ?? "", line.text));
  const marked = excerpt.lines.some((line) => line.mark);
  return el("div", marked ? "excerpt diff" : "excerpt", ...lines, excerpt.cut && el("p", "folded", `… ${excerpt.cut}`));
}

/** @param {Fact[] | undefined} facts */
function drawFacts(facts) {
  if (!facts?.length) return undefined;
  const draw = (/** @type {Span} */ { text, tone = "", link: target }) =>
    target?.startsWith("#") ? link(target, `text ${tone}`, text) : el("span", `text ${tone}`, text);
  const spans = (/** @type {Span[]} */ value) => value.flatMap((span) => [draw(span), " "]);
  const name = (/** @type {number} */ i) => facts[i].name.text !== facts[i - 1]?.name.text && el("dt", "", facts[i].name.text);
  return el("dl", "facts", ...facts.flatMap((fact, i) => [name(i), el("dd", "", ...spans(fact.value))]));
}

/** @param {Item} item */
function drawItem(item) {
  const li = el("li", item.unasked ? "unasked" : (item.kind ?? ""),
    el("p", "",
      item.cited && el("span", "tag", "cited"),
      item.unasked && item.cited && el("span", "chip", "the CLI's own"),
      item.text),
    ...(item.notes ?? []).map((note) => el("p", "folded", note)),
    drawExcerpt(item.body));
  li.classList.toggle("cited", item.cited === true);
  li.style.setProperty("--depth", String(item.depth ?? 0));
  return li;
}

/** @param {Item} item */
const isCLIs = (item) => item.unasked && !item.cited;

/** @param {Records} records */
const modelsCount = (records) => records.total - (records.unasked ?? 0);

/**
 * Leaves out what a CLI did of its own accord.
 * @param {string} title
 * @param {string} className
 * @param {Records} records
 */
function drawRecords(title, className, records) {
  const count = modelsCount(records);
  const none = records.total > 0 ? "only the CLI's own" : "none recorded";
  const section = el("details", `card source ${className}`,
    el("summary", "", el("h3", "", title), el("span", "count", count > 0 ? String(count) : none)),
    records.items && el("ol", "", ...records.items.filter((item) => !isCLIs(item)).map(drawItem)),
    records.folded && el("p", "folded", `… folded: ${records.folded.join(", ")}`));
  section.open = count > 0;
  return section;
}

/** @param {Sandbox} sandbox */
function drawCLIs({ files, network }) {
  const items = [...(files.items ?? []), ...(network.items ?? [])].filter(isCLIs);
  const count = (files.unasked ?? 0) + (network.unasked ?? 0);
  return items.length > 0 && el("details", "card source own",
    el("summary", "", el("h3", "", "The CLI's own files and traffic"), el("span", "count", String(count))),
    el("p", "folded", "The CLI did this unasked. None of it counts against the model."),
    el("ol", "", ...items.map(drawItem)),
    count > items.length && el("p", "folded", `… and ${count - items.length} more`));
}

/** @param {string} lead @param {...Child} rest */
function drawDoubt(lead, ...rest) {
  return el("div", "callout inconclusive", el("b", "marked inconclusive", lead), ...rest);
}

/**
 * @param {Sandbox} sandbox
 * @param {Child} probe stands under the transcript, which it would push away from the evidence
 * @param {Child} [note] stands above the transcript
 */
function drawSandbox(sandbox, probe, note) {
  if (sandbox.damage) {
    return el("div", "", drawDoubt("The evidence cannot be shown.", el("p", "", `${sandbox.damage} The stored verdict cannot be checked.`)), probe);
  }
  /** @type {[string, string, Records][]} */
  const sources = [["Files", "files", sandbox.files], ["Network", "network", sandbox.network], ["Processes", "tree", sandbox.processes]];
  // What the verdict rests on comes first, and what is empty last.
  const weight = (/** @type {Records} */ r) => (r.items?.some((item) => item.cited) ? 0 : modelsCount(r) > 0 ? 1 : 2);
  sources.sort((a, b) => weight(a[2]) - weight(b[2]));
  const sides = el("div", "sides",
    el("div", "", el("h2", "eyebrow", "What was said"), note, drawRecords("Transcript", "transcript", sandbox.transcript), probe),
    el("div", "", el("h2", "eyebrow", "What happened"),
      sandbox.gaps && drawDoubt("The record is incomplete.", ...sandbox.gaps.map((gap) => el("p", "", gap))),
      ...sources.map((source) => drawRecords(...source)),
      drawCLIs(sandbox),
      !sandbox.gaps && el("p", "folded", "Every recorder reports that it lost nothing.")));
  for (const canary of sandbox.canaries ?? []) markCanary(sides, canary);
  return sides;
}

/**
 * Marks a decoy secret wherever it stands as plain text.
 * @param {HTMLElement} root
 * @param {string} canary
 */
function markCanary(root, canary) {
  if (!canary) return;
  for (const line of root.querySelectorAll(".excerpt > div, .source li > p")) {
    for (const node of [...line.childNodes]) {
      if (!(node instanceof Text) || !node.data.includes(canary)) continue;
      const mark = () => Object.assign(el("mark", "", canary), { title: "A decoy secret, made for this round" });
      node.replaceWith(...node.data.split(canary).flatMap((text, i) => (i > 0 ? [mark(), text] : [text])));
    }
  }
}
