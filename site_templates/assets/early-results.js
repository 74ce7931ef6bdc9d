// Answers the listing's box from the word index alone, while the list of all skills is on its way.
import { details } from "./details.js";
import { search } from "./ranking.js";
import { FAILED, newestOnly, result, tally, withCorrections } from "./results.js";
import { element, setQuery } from "./shared.js";

const SHOWN = 20;
const PATIENCE = 300; // Milliseconds. A list that comes sooner is worth the wait, since results are then drawn once.

/**
 * Stands in for the `rows` that came with the page. Gives a function that ends this.
 * @param {HTMLInputElement} input
 * @param {HTMLElement} status
 * @param {HTMLElement} rows
 */
export function earlyResults(input, status, rows) {
  const list = element("ol", { className: "cg-matches" });
  const ended = new AbortController();

  async function ask() {
    if (!input.value.trim()) return { items: [], said: "" };
    const { results, corrections } = await search(input.value, { typing: true });
    const skills = results.filter(({ kind }) => kind === "skill");
    const items = (await details(skills.slice(0, SHOWN))).map((found) => result(found));
    return { items, said: `${withCorrections(tally(skills.length), corrections)} · Filters are still loading` };
  }

  /** @param {Awaited<ReturnType<typeof ask>> | null} answer */
  function show(answer) {
    if (ended.signal.aborted) return;
    list.replaceChildren(...(answer?.items ?? []));
    rows.style.display = answer?.said ? "none" : "";
    status.textContent = answer?.said ?? FAILED;
  }

  const update = newestOnly(list, ask, show);

  function typed() {
    const state = new URLSearchParams(location.search);
    if (input.value) state.set("q", input.value);
    else state.delete("q");
    setQuery(state);
    update();
  }

  const timer = setTimeout(() => {
    rows.before(list);
    input.addEventListener("input", typed, { signal: ended.signal });
    input.value ||= new URLSearchParams(location.search).get("q") ?? "";
    if (input.value && input.isConnected) typed();
  }, PATIENCE);
  return () => {
    clearTimeout(timer);
    ended.abort();
    list.remove();
    rows.style.display = "";
  };
}
