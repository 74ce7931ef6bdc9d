// How every box asks for results, and draws them.
import { badge, element, flag, number, root } from "./shared.js";
import { forget } from "./word-index.js";

document.addEventListener("visibilitychange", forget);

const PAUSE = 5000;
export const FAILED = "The search index could not be loaded. Check your connection, then type again.";

// Gives a function that runs `ask` and passes its answer to `show`, or null if it fails, unless a newer call was made.
// It resolves to whether it was the newest. `box` is marked busy meanwhile.
export function newestOnly(box, ask, show) {
  let [turn, last] = [0, Date.now()];
  return async () => {
    // After a pause, the site may have been deployed again.
    if (Date.now() - last > PAUSE) forget();
    last = Date.now();
    const mine = ++turn;
    box.ariaBusy = "true";
    // The site may have been deployed again, which takes the old index away.
    const again = () => {
      forget();
      return mine === turn ? ask() : null;
    };
    const answer = await ask().catch(again).catch(() => null);
    if (mine !== turn) return false;
    show(answer);
    box.ariaBusy = "false";
    return true;
  };
}

export const tally = (amount) => `${amount ? number(amount) : "No"} result${amount === 1 ? "" : "s"}`;

export function withCorrections(status, corrections) {
  const renamed = corrections.filter(({ isRenamed }) => isRenamed).map(({ typed, used }) => `“${typed}” was renamed to “${used}”`);
  const said = corrections.filter(({ isRenamed }) => !isRenamed).map(({ typed, used }) => `“${used}” instead of “${typed}”`);
  return [status, ...renamed, ...(said.length ? [`Searched for ${said.join(", ")}`] : [])].join(" · ");
}

// Where lines are few and short, a long run-up would push the first hit out of sight.
function fromNearHit(parts, lead) {
  const [[text, isHit] = [""], ...rest] = parts;
  if (isHit || !rest.length || text.length <= lead) return parts;
  return [[`…${[...text].slice(-lead).join("").replace(/^\S*\s/, "")}`, false], ...rest];
}

// A result's excerpt, and under it the hit in a bundled file. `lead` is the most characters before the first hit.
export function excerpts(found, lead = Infinity) {
  const marked = (parts, most) => fromNearHit(parts, most).map(([text, isHit]) => (isHit ? element("mark", {}, text) : text));
  const box = element("div", { className: "cg-excerpts" }, element("p", {}, marked(found.excerpt, lead)));
  found.fuller.then((fuller) => {
    if (!fuller) return;
    const { excerpt, file } = fuller;
    box.firstChild.replaceChildren(...marked(excerpt, lead));
    if (!file) return;
    const path = element("a", { className: "cg-path", href: new URL(file.url, root) }, file.path);
    box.append(element("p", { className: "cg-excerpts__file" }, path, " ", marked(file.excerpt, lead / 2)));
  });
  return box;
}

// `found` is one of the ranking's `details`. `beside` ends its first line, and `below` follows its excerpts.
export function result(found, { beside, below } = {}) {
  const name = element("a", { className: "cg-name", href: new URL(found.url, root) }, found.title);
  const label = found.kind === "skill" ? badge(found.tier) : flag(found.kind);
  const plugin = found.prefix && element("span", { className: "cg-muted" }, found.prefix);
  const head = element("div", { className: "cg-result__head" }, name, label, found.flags.map(flag), plugin, beside);
  const item = element("li", { className: "cg-result" }, head, excerpts(found, 60), below);
  item.dataset.kind = found.kind;
  return item;
}
