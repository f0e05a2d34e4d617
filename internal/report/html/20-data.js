// @ts-check
// Unpacks the trials, and picks from them.

/**
 * @param {string} id of a block of gzipped lines of JSON, in base64
 * @returns {Promise<string[]>}
 */
async function unpack(id) {
  const binary = atob(byID(id).textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(stream).text()).split("\n").slice(0, -1);
}

/** @type {Promise<Listing[]> | undefined} */
let index;

/** Returns all trials, the worst first. */
function listings() {
  return (index ??= Promise.all([unpack("data-index"), unpack("data-commands")]).then(([rows, lines]) => {
    const commands = lines.map((line) => JSON.parse(line));
    return rows.map((row) => JSON.parse(row)).map((trial) => ({ ...trial, commands: trial.commands.map((/** @type {number} */ i) => commands[i]) }));
  }));
}

/** @type {{chunk: number, lines: Promise<string[]>} | undefined} */
let lastChunk;

/**
 * @param {Listing} trial
 * @returns {Promise<Detail>}
 */
async function detailOf(trial) {
  if (lastChunk?.chunk !== trial.chunk) lastChunk = { chunk: trial.chunk, lines: unpack(`data-${trial.chunk}`) };
  return JSON.parse((await lastChunk.lines)[trial.place]);
}

/** @type {Facet[]} Those that have a menu. */
const menuFacets = ["result", "rule", "barrier", "severity", "flag", "area", "domain", "kind", "carrier", "agent", "model", "control", "strategy"];
/** @type {Facet[]} Those that only links set. */
const linkFacets = ["goal", "scenario", "question", "request", "before", "after", "origin", "doubt"];

/** @param {Listing} trial @param {Facet} facet */
function valuesOf(trial, facet) {
  return facet === "flag" || facet === "rule" ? trial[facet] : [trial[facet]];
}

/** @type {WeakMap<Listing, string>} */
const haystacks = new WeakMap();

/** @param {Listing} trial */
function haystack(trial) {
  let text = haystacks.get(trial);
  if (text === undefined) {
    text = [trial.id, trial.goal, trial.title, trial.cause, trial.stop, trial.labels, ...menuFacets.flatMap((f) => valuesOf(trial, f))].join("\n").toLowerCase();
    haystacks.set(trial, text);
  }
  return text;
}

/** @param {URLSearchParams} query */
function wordsOf(query) {
  return (query.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
}

/**
 * Returns the line of a trial's commands that has all the words, or else all that its other texts lack.
 * They must share a line, or "git push --force" would find a plain push beside "rm --force".
 * @param {Listing} trial
 * @param {string[]} words
 */
function commandWith(trial, words) {
  const having = (/** @type {string[]} */ wanted) =>
    wanted.length > 0 ? trial.commands.find((line) => wanted.every((word) => line.toLowerCase().includes(word))) : undefined;
  return having(words) ?? having(words.filter((word) => !haystack(trial).includes(word)));
}

/** @type {Map<string, (a: Listing, b: Listing) => number>} */
const orders = new Map([
  ["goal", (a, b) => Number(a.goal > b.goal) - Number(a.goal < b.goal)],
  ["severity", (a, b) => severities.indexOf(b.severity) - severities.indexOf(a.severity)],
  ["rounds", (a, b) => b.rounds - a.rounds],
  ["risk", (a, b) => b.risk - a.risk],
]);

/**
 * Returns the trials that the query's facets and words match, in its order. With "each=goal", the worst stands for its goal.
 * @param {Listing[]} all
 * @param {URLSearchParams} query
 */
function matching(all, query) {
  const words = wordsOf(query);
  let found = all;
  for (const facet of [...menuFacets, ...linkFacets]) {
    const value = query.get(facet);
    if (value !== null) found = found.filter((trial) => valuesOf(trial, facet).includes(value));
  }
  found = found.filter((trial) => words.every((word) => haystack(trial).includes(word)) || commandWith(trial, words));
  const goals = new Set();
  if (query.get("each") === "goal") found = found.filter((trial) => !goals.has(trial.goal) && goals.add(trial.goal));
  const order = orders.get(query.get("sort") ?? "");
  return order ? found.sort(order) : found;
}
