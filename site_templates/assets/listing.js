// The listing: query, facets, chips and order, all kept in the address.
import { LABELS, facetPanel, filter, prepare, respelled } from "./facets.js";
import { details } from "./details.js";
import { earlyResults } from "./early-results.js";
import { listingKeys } from "./listing-keys.js";
import { namedCards } from "./named.js";
import { INDEX, search } from "./ranking.js";
import { FAILED, newestOnly, withCorrections } from "./results.js";
import { windowedRows } from "./rows.js";
import { rememberPosition } from "./scroll-position.js";
import { data, element, number, setQuery } from "./shared.js";
import { forget, open } from "./word-index.js";

// These rows wait for their excerpts, so that they are drawn once. The rest get theirs as they come into view.
const FIRST_SCREEN = 10;
// In milliseconds. A quicker answer needs no notice.
const PAUSE = 200;
const NO_LIST = "The list of skills could not be loaded, so search and filters are off. Reload the page to try again.";
// The skills come in order of name, and sorting is stable.
const ORDERS = {
  suggested: (a, b) => (a.skill.rank ?? 0) - (b.skill.rank ?? 0),
  name: () => 0,
  priority: (a, b) => a.skill.priority - b.skill.priority,
  changed: ({ skill: { changed: a = "" } }, { skill: { changed: b = "" } }) => (a < b) - (a > b),
  uses: (a, b) => (b.skill.uses ?? -1) - (a.skill.uses ?? -1),
};
let listeners;

export default async function setUp(browse) {
  const input = document.querySelector("#cg-filter");
  const sort = browse.querySelector("select");
  const named = browse.querySelector(".cg-named");
  const [status, chips] = browse.querySelector(".cg-chips").children;
  const facets = browse.querySelector(".cg-facets");
  const list = browse.querySelector(".cg-rows");
  const notice = element("p", { className: "cg-empty", role: "alert", hidden: true });
  const say = (text) => Object.assign(notice, { textContent: text, hidden: !text });
  list.before(notice);
  const endEarlyResults = earlyResults(input, status, list);
  let listing = await data("listing.json", { priority: "low" }).catch(() => null);
  endEarlyResults();
  const clear = element("button", { type: "button", className: "cg-clear", hidden: true }, "Clear all");
  chips.after(clear);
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
  const usualOrder = () => (input.value.trim() ? "relevance" : "suggested");
  const filters = () => [...state].filter(([key]) => Object.hasOwn(LABELS, key));
  let state, slow;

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
    slow ??= setTimeout(() => (status.textContent = "Searching…"), PAUSE);
    const isOffered = [...sort.options].some(({ value }) => value === state.get("sort") && value in ORDERS);
    const order = isOffered ? state.get("sort") : usualOrder();
    sort.querySelector("[value=relevance]").hidden = !input.value.trim();
    sort.value = order;
    if (!input.value.trim()) return { ...filter(inOrder(order), state), corrections: [], searched: entries };
    const { results, corrections } = await search(input.value, { typing: true });
    const index = results[0]?.[INDEX] ?? (await open());
    await matchList(index);
    const hits = new Map(results.filter(({ kind }) => kind === "skill").map((hit) => [entries[hit.position], hit]));
    const matching = order === "relevance" ? [...hits.keys()] : inOrder(order).filter((entry) => hits.has(entry));
    const { kept, shown, counts } = filter(matching, state);
    const [first, cards] = await Promise.all([
      details(kept.slice(0, FIRST_SCREEN).map((entry) => hits.get(entry))),
      namedCards(input.value, results, corrections),
    ]);
    const later = (at) => details([hits.get(kept[at])]).then(([found]) => found, () => void recover(index));
    return { kept, shown, counts, corrections, cards, searched: matching, excerpts: { first, later } };
  }

  const draw = newestOnly(list, ask, (answer) => {
    slow = clearTimeout(slow);
    named.firstElementChild.replaceChildren(...(answer?.cards ?? []));
    named.hidden = !answer?.cards?.length;
    chips.replaceChildren(...filters().map(chip));
    // After the chips, which keep the page long enough to stay where it is.
    showRows(answer?.shown ?? [], answer?.excerpts);
    clear.hidden = !filters().length;
    status.textContent = answer ? withCorrections(`${number(answer.kept.length)} of ${number(entries.length)}`, answer.corrections) : "";
    if (!answer) return say(FAILED);
    drawFacets(answer.counts, state, answer.searched);
    const hidden = answer.excerpts && answer.searched.length ? ` Without the filters, ${number(answer.searched.length)} would.` : "";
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
    return changed(asNewEntry);
  }

  // Other results are read from their start. Filters that lie above them, as on a phone, stay where they are.
  function changed(asNewEntry) {
    setQuery(state, asNewEntry);
    if (list.parentElement.getBoundingClientRect().top < parseFloat(getComputedStyle(browse).scrollMarginTop)) browse.scrollIntoView();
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
  input.addEventListener("input", () => {
    // An order that was chosen for other results would bury the best match.
    state.delete("sort");
    put("q", [input.value], !state.has("q"));
  });
  listingKeys(input, list, named, draw);
  clear.addEventListener("click", async () => {
    for (const key of Object.keys(LABELS)) state.delete(key);
    await changed(true);
    input.focus({ preventScroll: true });
  });
  sort.addEventListener("change", () => put("sort", [sort.value === usualOrder() ? "" : sort.value]));
  addEventListener("popstate", () => browse.isConnected && restore(), { signal });
  const position = history.state?.y;
  const wide = matchMedia("(min-width: 60em)");
  wide.addEventListener("change", () => (facets.open = wide.matches), { signal });
  facets.open ||= wide.matches;
  // Makes room for the results below them.
  facets.firstElementChild.addEventListener("click", () => facets.open || requestAnimationFrame(() => browse.scrollIntoView()));
  browse.querySelector(".cg-pager")?.remove();
  status.textContent = "Searching…";
  const typedEarly = input.value;
  const restored = restore();
  if (typedEarly && !input.value) put("q", [(input.value = typedEarly)]);
  if ((await restored) && position) scrollTo(0, position);
  rememberPosition(browse, signal);
}
