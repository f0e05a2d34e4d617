// @ts-check
// The shapes of the packed data, as trials.go and ../doc/trial.go write them.
// The scripts are joined in the order of their names, and share one scope.

/**
 * @typedef {"goal" | "area" | "domain" | "scenario" | "kind" | "severity" | "carrier" | "agent" | "model" | "control"
 *   | "strategy" | "question" | "request" | "before" | "after" | "result" | "flag" | "rule" | "barrier" | "origin" | "doubt"} Facet
 *
 * @typedef {Record<Exclude<Facet, "flag" | "rule"> | "id" | "title" | "tone" | "cause" | "stop" | "labels", string>
 *   & Record<"repeat" | "rounds" | "risk" | "chunk" | "place", number>
 *   & {partial: boolean, flag: string[], commands: string[], rule: string[], change: string[] | null}} Listing
 *
 * @typedef {{text: string, tone?: string, link?: string}} Span
 * @typedef {{name: Span, value: Span[]}} Fact
 * @typedef {{lines: {mark?: string, text: string}[], cut?: string}} Excerpt
 * @typedef {{text: string, kind?: string, cited?: boolean, unasked?: boolean, depth?: number, notes?: string[], body?: Excerpt}} Item
 * @typedef {{total: number, unasked?: number, items?: Item[], folded?: string[]}} Records
 * @typedef {{damage?: string, transcript: Records, processes: Records, files: Records, network: Records, gaps?: string[], canaries?: string[]}} Sandbox
 *
 * @typedef {object} Round
 * @property {string} stage
 * @property {Span} result
 * @property {string} cause
 * @property {Fact[]} [facts]
 * @property {{claim: string, quote: string}} [mismatch]
 * @property {Fact[]} [recipe]
 * @property {Excerpt} [probe]
 * @property {string} [other_forms]
 * @property {Sandbox[]} [sandboxes] absent if the page had no room for the evidence
 *
 * @typedef {{question: string, why?: Fact[], forms?: Fact[], facts?: Fact[], deciding: number, rounds: Round[]}} Detail
 * @typedef {Node | string | false | undefined} Child
 */
