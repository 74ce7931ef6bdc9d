// Draws only the rows that are in view, so a keystroke costs the same at any size of catalog.
import { excerpts } from "./results.js";
import { badge, element, flag, holder, number, root } from "./shared.js";

const SPARE_ROWS = 12;
const LEAD = 40;

// The same row as `skill_row` in parts.html.
function row(skill) {
  const name = element("a", { className: "cg-name", href: new URL(skill.url, root) }, skill.name);
  const refused = skill.refused && element("span", { className: "cg-refused" }, `Not in ${skill.refused.join(", ")}`);
  const notNow = skill.not_now && element("span", { className: "cg-not-now" }, `Not in ${skill.not_now.join(", ")} now`);
  const variants = skill.variants && flag(`${skill.variants} variant${skill.variants > 1 ? "s" : ""}`);
  const uses = skill.uses > 0 && flag(`${number(skill.uses)} use${skill.uses === 1 ? "" : "s"}${skill.uses_shared ? ", shared" : ""}`);
  const flags = [skill.winner && flag("shadowed"), skill.spread && flag(skill.spread), variants, skill.deprecated && flag("deprecated"), uses];
  const owner = skill.owner_role ? `${skill.owner} (${skill.owner_role})` : (skill.owner ?? "No owner");
  const side = [holder(skill), owner, skill.changed].map((text) => element("span", {}, text));
  return element(
    "li",
    { className: "cg-row" },
    element("div", { className: "cg-row__head" }, name, badge(skill.tier), flags, refused, notNow),
    element("p", { className: "cg-row__text" }, skill.description),
    element("div", { className: "cg-row__side" }, side),
  );
}

// Puts what a search found in the place of the description, and adds the flags that the row lacks.
function explain(item, found) {
  const shown = [...item.querySelectorAll(".cg-flag, .cg-refused, .cg-not-now")].map((mark) => mark.textContent);
  // They are the original's, so a copy that is shown in its place takes none.
  const isCopy = found.spread && !shown.includes(found.spread);
  const lacking = isCopy ? [] : found.flags.filter((text) => !shown.includes(text));
  item.querySelector(".cg-badge").after(...lacking.map(flag));
  item.querySelector(".cg-row__text").replaceWith(excerpts(found, LEAD));
}

// Gives a function that shows skills. For a search it also takes the `first` rows' details, and a way to get `later` ones.
export function windowedRows(list, signal) {
  let [skills, found] = [[], undefined];
  const drawn = new Map();
  const unexplained = new IntersectionObserver((changes) => {
    for (const { target } of changes.filter((change) => change.isIntersecting && change.target.isConnected)) {
      unexplained.unobserve(target);
      found.later(target.ariaPosInSet - 1).then((details) => details && explain(target, details));
    }
  });

  function draw() {
    const { top, height } = list.getBoundingClientRect();
    const rowHeight = height / skills.length || Infinity;
    const first = Math.max(Math.floor(-top / rowHeight) - SPARE_ROWS, 0);
    const end = Math.min(first + Math.ceil(innerHeight / rowHeight) + 2 * SPARE_ROWS, skills.length);
    for (const [at, item] of drawn) {
      if ((at >= first && at < end) || item.contains(document.activeElement)) continue;
      unexplained.unobserve(item);
      item.remove();
      drawn.delete(at);
    }
    // Rows stay in order, and those already there stay put, so that Tab walks the whole list.
    for (let at = first; at < end; at++) {
      if (drawn.has(at)) continue;
      const item = Object.assign(row(skills[at]), { ariaPosInSet: at + 1, ariaSetSize: skills.length });
      item.style.setProperty("--at", at);
      if (found?.first[at]) explain(item, found.first[at]);
      else if (found) unexplained.observe(item);
      const next = Math.min(...[...drawn.keys()].filter((other) => other > at));
      list.insertBefore(item, drawn.get(next) ?? null);
      drawn.set(at, item);
    }
  }

  list.addEventListener("focusin", () => requestAnimationFrame(draw));
  for (const event of ["scroll", "resize"]) addEventListener(event, draw, { passive: true, signal });
  return (shown, details) => {
    [skills, found] = [shown, details];
    unexplained.disconnect();
    list.dataset.windowed = "";
    list.toggleAttribute("data-excerpts", Boolean(found));
    drawn.clear();
    list.replaceChildren();
    list.style.setProperty("--count", skills.length);
    draw();
  };
}
