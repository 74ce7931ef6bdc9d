// What the other modules have in common. Text only ever enters the page as text nodes.

export const root = new URL("../../..", import.meta.url);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export function badge(tier) {
  const made = element("span", { className: "cg-badge" }, tier);
  made.dataset.tier = tier;
  return made;
}

export const flag = (text) => element("span", { className: "cg-flag" }, text);
export const holder = (skill) => skill.plugins?.join(", ") || skill.source;
export const number = (amount) => amount.toLocaleString("en");
export const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
export const wordsOf = (text) => fold(text).split(/\s+/).filter(Boolean);

export async function json(path, options) {
  const response = await fetch(new URL(`../${path}`, import.meta.url), options);
  if (!response.ok) throw new Error(`${path} could not be loaded (${response.status}).`);
  return response.json();
}

// A file that keeps its name from build to build. It names the folder of the scripts that can read it.
export async function data(path, options) {
  const found = await json(path, { ...options, cache: "no-cache" });
  if (new URL(`../${found.scripts}/shared.js`, import.meta.url).href === import.meta.url) return found;
  dispatchEvent(new Event("cg-outdated"));
  throw new Error(`${path} is for other scripts.`);
}

// Keeps the entry's state, where instant navigation stores the scroll position.
export function setQuery(parameters, asNewEntry = false) {
  const url = Object.assign(new URL(location), { search: parameters });
  try {
    history[asNewEntry ? "pushState" : "replaceState"](history.state, "", url);
  } catch {
    // Safari limits how often this may be called; the next change catches up.
  }
}
