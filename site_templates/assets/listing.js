// The listing: filter, facets, chips and order, all kept in the address.
import { LABELS, facetPanel, filter, prepare } from "./facets.js";
import { windowedRows } from "./rows.js";
import { element, fold, listing, number, setQuery } from "./shared.js";

// The skills come in order of name, and sorting is stable.
const ORDERS = {
  name: () => 0,
  priority: (a, b) => a.skill.priority - b.skill.priority,
  changed: ({ skill: { changed: a = "" } }, { skill: { changed: b = "" } }) => (a < b) - (a > b),
};
let listeners;

function nameMatchesFirst(entries, typed) {
  const groups = [[], [], []];
  for (const entry of entries) {
    const exact = entry.name === typed || entry.name.endsWith(`:${typed}`);
    groups[exact ? 0 : entry.name.includes(typed) ? 1 : 2].push(entry);
  }
  return groups.flat();
}

export default async function setUp(browse) {
  const entries = prepare(await listing());
  const [input, sort] = browse.querySelectorAll(".cg-toolbar > *");
  const [status, chips] = browse.querySelector(".cg-chips").children;
  const facets = browse.querySelector(".cg-facets");
  const nothing = element("p", { className: "cg-empty" }, "No skill matches. Search, in the header, reads the bodies too.");
  listeners?.abort();
  const { signal } = (listeners = new AbortController());
  const showRows = windowedRows(browse.querySelector(".cg-rows"), signal);
  const drawFacets = facetPanel(facets.lastElementChild, entries, toggle);
  const sorted = {};
  let state;

  function draw() {
    const order = sort.value;
    const { kept, counts } = filter((sorted[order] ??= [...entries].sort(ORDERS[order])), state);
    const typed = fold(input.value.trim());
    showRows((typed && order === "name" ? nameMatchesFirst(kept, typed) : kept).map((entry) => entry.skill));
    drawFacets(counts, state);
    status.textContent = `${number(kept.length)} of ${number(entries.length)}`;
    nothing.hidden = kept.length > 0;
    chips.replaceChildren(...[...state].filter(([key]) => Object.hasOwn(LABELS, key)).map(chip));
  }

  function chip([key, value]) {
    const label = `${LABELS[key]}: ${value}`;
    const onclick = () => {
      toggle(key, value);
      (chips.firstChild ?? input).focus();
    };
    return element("button", { type: "button", className: "cg-chip", ariaLabel: `Remove ${label}`, onclick }, label);
  }

  function put(key, values, asNewEntry = true) {
    state.delete(key);
    for (const value of values.filter(Boolean)) state.append(key, value);
    setQuery(state, asNewEntry);
    draw();
  }

  function toggle(key, value) {
    const chosen = state.getAll(key);
    put(key, chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value]);
  }

  function restore() {
    state = new URLSearchParams(location.search);
    input.value = state.get("q") ?? "";
    sort.value = Object.hasOwn(ORDERS, state.get("sort")) ? state.get("sort") : "name";
    draw();
  }

  // One history entry for each thing typed, not for each letter.
  input.addEventListener("input", () => put("q", [input.value], !state.has("q")));
  sort.addEventListener("change", () => put("sort", [sort.value === "name" ? "" : sort.value]));
  addEventListener("popstate", () => browse.isConnected && restore(), { signal });
  // The list has no height until its data is here, so the browser cannot restore the position itself.
  browse.addEventListener("click", (event) => {
    if (event.target.closest("a")) history.replaceState({ x: 0, y: scrollY }, "");
  });
  const wide = matchMedia("(min-width: 60em)");
  wide.addEventListener("change", () => (facets.open = wide.matches), { signal });
  facets.open = wide.matches;
  browse.querySelector(".cg-pager")?.remove();
  browse.querySelector(".cg-results").append(nothing);
  const typedEarly = input.value;
  restore();
  if (typedEarly && !input.value) put("q", [(input.value = typedEarly)]);
  if (history.state?.y) scrollTo(0, history.state.y);
}
