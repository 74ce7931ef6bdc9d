// The listing: query, facets, chips and order, all kept in the address.
import { LABELS, facetPanel, filter, prepare, respelled } from "./facets.js";
import { details } from "./details.js";
import { earlyResults } from "./early-results.js";
import { INDEX, search } from "./ranking.js";
import { FAILED, newestOnly, withCorrections } from "./results.js";
import { windowedRows } from "./rows.js";
import { data, element, number, setQuery } from "./shared.js";
import { forget, open } from "./word-index.js";

// These rows wait for their excerpts, so that they are drawn once. The rest get theirs as they come into view.
const FIRST_SCREEN = 10;
const NO_LIST = "The list of skills could not be loaded, so search and filters are off. Reload the page to try again.";
// The skills come in order of name, and sorting is stable.
const ORDERS = {
  name: () => 0,
  priority: (a, b) => a.skill.priority - b.skill.priority,
  changed: ({ skill: { changed: a = "" } }, { skill: { changed: b = "" } }) => (a < b) - (a > b),
};
let listeners;

export default async function setUp(browse) {
  const [input, sort] = browse.querySelectorAll(".cg-toolbar > *");
  const [status, chips] = browse.querySelector(".cg-chips").children;
  const facets = browse.querySelector(".cg-facets");
  const list = browse.querySelector(".cg-rows");
  const notice = element("p", { className: "cg-empty", role: "alert", hidden: true });
  const say = (text) => Object.assign(notice, { textContent: text, hidden: !text });
  list.before(notice);
  const endEarlyResults = earlyResults(input, status, list);
  let listing = await data("listing.json", { priority: "low" }).catch(() => null);
  endEarlyResults();
  if (!listing) {
    // The rows and the pager that came with the page still work.
    input.disabled = sort.disabled = true;
    return say(NO_LIST);
  }
  let entries = prepare(listing);
  listeners?.abort();
  const { signal } = (listeners = new AbortController());
  const showRows = windowedRows(list, signal);
  let drawFacets = facetPanel(facets.lastElementChild, entries, toggle);
  let sorted = {};
  const inOrder = (order) => (sorted[order] ??= [...entries].sort(ORDERS[order]));
  const usualOrder = () => (input.value.trim() ? "relevance" : "name");
  let state;

  // Results are positions in the list of their own build.
  async function matchList(index) {
    if (index.listing === listing.version) return;
    listing = await data("listing.json");
    [entries, sorted] = [prepare(listing), {}];
    drawFacets = facetPanel(facets.lastElementChild, entries, toggle);
    if (index.listing !== listing.version) throw new Error("The list and the index are of two builds.");
  }

  async function recover(index) {
    forget();
    const deployed = await open().catch(() => index);
    if (deployed.version === index.version) say(FAILED);
    else draw();
  }

  async function ask() {
    const order = Object.hasOwn(ORDERS, state.get("sort")) ? state.get("sort") : usualOrder();
    sort.querySelector("[value=relevance]").hidden = !input.value.trim();
    sort.value = order;
    if (!input.value.trim()) return { ...filter(inOrder(order), state), corrections: [] };
    const { results, corrections } = await search(input.value, { typing: true });
    const index = results[0]?.[INDEX] ?? (await open());
    await matchList(index);
    const hits = new Map(results.filter(({ kind }) => kind === "skill").map((hit) => [entries[hit.position], hit]));
    const matching = order === "relevance" ? [...hits.keys()] : inOrder(order).filter((entry) => hits.has(entry));
    const { kept, counts } = filter(matching, state);
    const first = await details(kept.slice(0, FIRST_SCREEN).map((entry) => hits.get(entry)));
    const later = (at) => details([hits.get(kept[at])]).then(([found]) => found, () => void recover(index));
    return { kept, counts, corrections, matching: matching.length, excerpts: { first, later } };
  }

  const draw = newestOnly(list, ask, (answer) => {
    showRows((answer?.kept ?? []).map((entry) => entry.skill), answer?.excerpts);
    chips.replaceChildren(...[...state].filter(([key]) => Object.hasOwn(LABELS, key)).map(chip));
    status.textContent = answer ? withCorrections(`${number(answer.kept.length)} of ${number(entries.length)}`, answer.corrections) : "";
    if (!answer) return say(FAILED);
    drawFacets(answer.counts, state);
    const hidden = answer.matching ? ` Without the filters, ${number(answer.matching)} would.` : "";
    say(answer.kept.length ? "" : `No skill matches.${hidden}`);
  });

  function chip([key, value]) {
    const label = `${LABELS[key]}: ${value}`;
    const onclick = async () => {
      await toggle(key, value);
      (chips.firstChild ?? input).focus();
    };
    return element("button", { type: "button", className: "cg-chip", ariaLabel: `Remove ${label}`, onclick }, label);
  }

  function put(key, values, asNewEntry = true) {
    state.delete(key);
    for (const value of values.filter(Boolean)) state.append(key, value);
    setQuery(state, asNewEntry);
    return draw();
  }

  function toggle(key, value) {
    const chosen = state.getAll(key);
    return put(key, chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value]);
  }

  function restore() {
    state = respelled(new URLSearchParams(location.search), entries);
    input.value = state.get("q") ?? "";
    return draw();
  }

  // One history entry for each thing typed, not for each letter.
  input.addEventListener("input", () => put("q", [input.value], !state.has("q")));
  sort.addEventListener("change", () => put("sort", [sort.value === usualOrder() ? "" : sort.value]));
  addEventListener("popstate", () => browse.isConnected && restore(), { signal });
  // The list has no height until its data is here, so the browser cannot restore the position itself.
  browse.addEventListener("click", (event) => {
    if (event.target.closest("a")) history.replaceState({ x: 0, y: scrollY }, "");
  });
  const wide = matchMedia("(min-width: 60em)");
  wide.addEventListener("change", () => (facets.open = wide.matches), { signal });
  facets.open = wide.matches;
  browse.querySelector(".cg-pager")?.remove();
  status.textContent = "Searching…";
  const typedEarly = input.value;
  const restored = restore();
  if (typedEarly && !input.value) put("q", [(input.value = typedEarly)]);
  if ((await restored) && history.state?.y) scrollTo(0, history.state.y);
}
