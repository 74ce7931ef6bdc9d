// The collections and plugins that a query names. The listing has rows only for skills, so it points to these.
import { INDEX } from "./ranking.js";
import { element, fold, root } from "./shared.js";

const CANDIDATES = 8;
const SHOWN = 3;
const SHORTEST_START = 3;

/** @param {string} text */
const words = (text) => fold(text).match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * The query holds the whole name, or is the start of it.
 * @param {string} query
 * @param {string} name
 */
function names(query, name) {
  const [asked, own] = [words(query), words(name)];
  if (` ${asked.join(" ")} `.includes(` ${own.join(" ")} `)) return true;
  return asked.join("").length >= SHORTEST_START && own.join("").startsWith(asked.join(""));
}

/**
 * Gives a card for each.
 * @param {string} query
 * @param {Record<string | symbol, any>[]} results
 * @param {{typed: string, used: string}[]} corrections
 */
export async function namedCards(query, results, corrections) {
  const corrected = corrections.reduce((text, { typed, used }) => text.replace(fold(typed), () => used), fold(query));
  const candidates = results.filter(({ kind }) => kind === "collection" || kind === "plugin").slice(0, CANDIDATES);
  const records = await Promise.all(candidates.map((result) => result[INDEX].get(`$${result.position}`)));
  const named = records.filter(({ title }) => names(query, title) || names(corrected, title));
  return named.slice(0, SHOWN).map(({ kind, title, url, summary }) => {
    const link = element("a", { className: "cg-name", href: new URL(url, root) }, title);
    return element("li", {}, link, element("span", { className: "cg-muted" }, kind), element("p", {}, summary));
  });
}
