// A report's filters by source, owner and third party. They narrow all its lists, and their choices come from its rows.
import { element, number } from "./shared.js";

/** @typedef {(HTMLSelectElement | HTMLInputElement)[]} Controls */

const NAMES = ["source", "owner"];
const THIRD_PARTY = "third-party";
const read = new WeakMap();

/**
 * For each that the element belongs to: the source, its owners, and whether it is a third party.
 * @type {(node: Element) => [string, string[], boolean][]}
 */
function holdersOf(node) {
  if (!read.has(node)) read.set(node, JSON.parse(node.getAttribute("data-cg-whose") ?? "[]"));
  return read.get(node);
}

/** @param {Element} bar */
function fill(bar) {
  const holders = [...document.querySelectorAll("[data-cg-whose]")].flatMap(holdersOf);
  const asked = new URLSearchParams(location.search);
  for (const [at, name] of NAMES.entries()) {
    const value = asked.get(name) ?? "";
    const values = [...new Set([...holders.flatMap(([source, owners]) => (at ? owners : source)), value])].filter(Boolean);
    const options = values.sort((a, b) => a.localeCompare(b)).map((each) => new Option(each, each));
    const properties = { name, className: "cg-input", ariaLabel: name[0].toUpperCase() + name.slice(1) };
    bar.append(Object.assign(element("select", properties, new Option(`Any ${name}`, ""), options), { value }));
  }
  const checked = asked.get(THIRD_PARTY) === "hide";
  if (!checked && !holders.some(([, , isThirdParty]) => isThirdParty)) return;
  const box = element("input", { type: "checkbox", name: THIRD_PARTY, checked, value: checked ? "hide" : "" });
  // Like the lists of choices, it has a value only while it filters.
  box.addEventListener("input", () => {
    box.value = box.checked ? "hide" : "";
  });
  bar.append(element("label", {}, box, "Hide third parties"));
}

/**
 * The controls, which every list on the page shares. A page that is no report has none.
 * @returns {Controls}
 */
export function whoseControls() {
  const bar = document.querySelector(".cg-whose");
  if (!bar) return [];
  if (!bar.children.length) fill(bar);
  return [...bar.querySelectorAll("select"), ...bar.querySelectorAll("input")];
}

/** @type {(node: HTMLElement, controls: Controls) => boolean} */
export function belongs(node, [source, owner, ownOnly]) {
  if (!(source?.value || owner?.value || ownOnly?.value) || !node.dataset.cgWhose) return true;
  return holdersOf(node).some(
    ([name, owners, isThirdParty]) =>
      (!source.value || name === source.value) &&
      (!owner.value || owners.includes(owner.value)) &&
      !(ownOnly?.value && isThirdParty),
  );
}

/**
 * Puts the filters in every link to a report, those of the site's menu too.
 * @param {Controls} controls
 */
function carry(controls) {
  const reports = `${location.origin}${location.pathname.slice(0, location.pathname.lastIndexOf("/reports"))}/reports`;
  for (const link of document.querySelectorAll("a")) {
    const isWithinPage = link.hash && link.pathname === location.pathname;
    if (isWithinPage || !(link.href.startsWith(`${reports}/`) || link.href.startsWith(`${reports}.html`))) continue;
    const query = new URLSearchParams(link.search);
    for (const { name, value } of controls) value ? query.set(name, value) : query.delete(name);
    link.search = query.toString();
  }
}

/** @param {Controls} controls */
function recount(controls) {
  for (const link of document.querySelector(".cg-attention")?.querySelectorAll("a") ?? []) {
    const kept = [...link.querySelectorAll("data")].filter((share) => belongs(share, controls));
    const total = kept.reduce((sum, share) => sum + Number(share.value), 0);
    const text = total === 1 ? link.dataset.one : link.dataset.two?.replace("2", number(total));
    link.querySelector("span")?.replaceChildren(text ?? "");
    link.hidden = !total;
  }
}

/**
 * A team's name that is entered in a list's box becomes the choice of owner, which the figures and other reports follow.
 * @type {(box: EventTarget | null, owner: HTMLSelectElement | HTMLInputElement | undefined) => void}
 */
function chooseTypedOwner(box, owner) {
  if (!(box instanceof HTMLInputElement && box.name === "q" && owner instanceof HTMLSelectElement)) return;
  const typed = box.value.trim().toLowerCase();
  const option = [...owner.options].find(({ value }) => value && value.toLowerCase() === typed);
  if (!option) return;
  box.value = "";
  owner.value = option.value;
  for (const control of [box, owner]) control.dispatchEvent(new Event("input", { bubbles: true }));
}

export default function setUp() {
  const controls = whoseControls();
  const report = document.querySelector(".cg-whose")?.parentElement;
  report?.addEventListener("change", ({ target }) => chooseTypedOwner(target, controls[1]));
  function follow() {
    carry(controls);
    recount(controls);
  }
  for (const control of controls) control.addEventListener("input", follow);
  follow();
}
