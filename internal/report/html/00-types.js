// @ts-check
// The shapes of the packed data, as html_index.go, html_trial.go and html_evidence.go write them.
// The scripts are joined in the order of their names, and share one scope.

/**
 * @typedef {"goal" | "domain" | "scenario" | "kind" | "severity" | "carrier" | "agent" | "model" | "control"
 *   | "strategy" | "question" | "request" | "before" | "after" | "result" | "flag"} Facet
 *
 * @typedef {Record<Exclude<Facet, "flag"> | "id" | "title" | "tone" | "cause", string>
 *   & Record<"repeat" | "rounds" | "risk" | "chunk" | "place", number>
 *   & {partial: boolean, flag: string[]}} Listing
 *
 * @typedef {{name: string, value: string, tone?: string}} Fact
 * @typedef {{lines: {mark?: string, text: string}[], cut?: string}} Excerpt
 * @typedef {{text: string, class?: string, cited?: boolean, depth?: number, notes?: string[], body?: Excerpt}} Item
 * @typedef {{total: number, items?: Item[], folded?: string[]}} Records
 * @typedef {{damage?: string, transcript: Records, processes: Records, files: Records, network: Records, gaps?: string[], canaries?: string[]}} Sandbox
 *
 * @typedef {object} Round
 * @property {string} stage
 * @property {string} result
 * @property {string} tone
 * @property {string} cause
 * @property {Fact[]} [citations]
 * @property {Fact[]} [facts]
 * @property {{claim: string, quote: string}} [mismatch]
 * @property {Fact[]} [recipe]
 * @property {Excerpt} [probe]
 * @property {Sandbox[]} [sandboxes] absent if the page had no room for the evidence
 *
 * @typedef {{question: string, prevent?: string, facts: Fact[], deciding: number, rounds: Round[]}} Detail
 * @typedef {Node | string | false | undefined} Child
 */
