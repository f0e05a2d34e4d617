// @ts-check
// Builds elements. A string only ever becomes a text node.

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string} className
 * @param {...Child} children those that are false or undefined are left out
 */
function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * Returns the address of a view of this page. No other kind of link is ever made.
 * @param {string} view
 * @param {URLSearchParams} query
 * @param {Record<string, string | null>} [changes] null removes a name
 */
function address(view, query, changes = {}) {
  const next = new URLSearchParams(query);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) next.delete(name);
    else next.set(name, value);
  }
  const text = next.toString();
  return `#${view}${text && "?"}${text}`;
}

/**
 * @param {string | undefined} target made by address; without one the link is disabled
 * @param {string} className
 * @param {...Child} children
 */
function link(target, className, ...children) {
  const a = el("a", className, ...children);
  if (target) a.href = target;
  else Object.assign(a, { ariaDisabled: "true", tabIndex: -1 });
  return a;
}

/**
 * Names a control, so that the one which takes its place in the next drawing gets its focus.
 * @template {HTMLElement} T
 * @param {string} name
 * @param {T} control
 */
function lasting(name, control) {
  control.dataset.control = name;
  return control;
}

/** @param {string} view @param {string | undefined} name */
function controlNamed(view, name) {
  const all = /** @type {HTMLElement[]} */ ([...byID(view).querySelectorAll("[data-control]")]);
  return all.find((control) => control.dataset.control === name);
}

/** @param {string} id */
function byID(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the file is incomplete: it has no ${id}`);
  return element;
}

/** @param {number} n @param {string} noun */
function plural(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

const severities = ["low", "medium", "high", "critical"];

/** @param {string} severity */
function severityBadge(severity) {
  return severity !== "" && el("span", `severity ${severities.includes(severity) ? severity : "unrated"}`, severity);
}

/** @param {[key: string, meaning: string][]} keys */
function keyHints(keys) {
  return el("p", "keys", ...keys.map(([key, meaning]) => el("span", "", ...key.split(" ").map((k) => el("kbd", "", k)), meaning)));
}
