// A report's filters by source and owner. They narrow all its lists, and their choices come from its rows.
import { element } from "./shared.js";

const NAMES = ["source", "owner"];
const read = new WeakMap();

/**
 * Pairs of a source and its owners.
 * @type {(node: Element) => [string, string[]][]}
 */
function pairsOf(node) {
  if (!read.has(node)) read.set(node, JSON.parse(node.getAttribute("data-cg-whose") ?? "[]"));
  return read.get(node);
}

/** @param {Element} bar */
function fill(bar) {
  const pairs = [...document.querySelectorAll("[data-cg-whose]")].flatMap(pairsOf);
  const asked = new URLSearchParams(location.search);
  for (const [at, name] of NAMES.entries()) {
    const value = asked.get(name) ?? "";
    const values = [...new Set([...pairs.flatMap((pair) => pair[at]), value])].filter(Boolean);
    const options = values.sort((a, b) => a.localeCompare(b)).map((each) => new Option(each, each));
    const properties = { name, className: "cg-input", ariaLabel: name[0].toUpperCase() + name.slice(1) };
    bar.append(Object.assign(element("select", properties, new Option(`Any ${name}`, ""), options), { value }));
  }
}

// The two controls, which every list on the page shares. A page that is no report has none.
export function whoseControls() {
  const bar = document.querySelector(".cg-whose");
  if (bar && !bar.children.length) fill(bar);
  return [...(bar?.children ?? [])];
}

/** @type {(node: HTMLElement, controls: HTMLSelectElement[]) => boolean} */
export function belongs(node, [source, owner]) {
  if (!(source?.value || owner?.value) || !node.dataset.cgWhose) return true;
  return pairsOf(node).some(
    ([name, owners]) => (!source.value || name === source.value) && (!owner.value || owners.includes(owner.value)),
  );
}
