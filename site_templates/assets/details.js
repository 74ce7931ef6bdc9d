// What to show of a search's results: at once what the index holds, and then what their published texts add.
import { excerpt } from "./excerpts.js";
import { ENTRIES, INDEX } from "./ranking.js";
import { publishedText } from "./texts.js";

/**
 * @typedef {import("./texts.js").Source} Source
 * @typedef {{parts: [string, boolean][], stems: number}} Passage
 * @typedef {Record<string | symbol, any>} Result
 */

/**
 * The `forms` that were searched for, how many stems are in the result's `own` text, and for each other stem the
 * `groups` of bundled files that have it.
 * @param {Result} result
 */
function whereFound({ position, [ENTRIES]: entries, [INDEX]: index }) {
  const forms = new Map();
  const groups = [];
  let own = 0;
  for (const [stem, entry] of entries) {
    /** @type {number[]} */
    const inFiles = [];
    let isOwn = false;
    /** @type {(at: number, part: number, amount: number) => void} */
    const note = (at, part, amount) => {
      if (at === position && part === index.tuning.file) inFiles.push(amount);
      else if (at === position) isOwn = true;
    };
    for (const [word, postings] of Object.entries(entry.forms ?? {})) {
      forms.set(word, stem);
      index.each(postings, note);
    }
    if (isOwn) own++;
    else groups.push(...inFiles);
  }
  return { forms, own, groups };
}

/**
 * @param {Result} result
 * @param {string} agent
 */
async function detail(result, agent) {
  const { position, [INDEX]: index } = result;
  const { forms, own, groups } = whereFound(result);
  const loaded = agent && (await index.get(`$${position}@${agent}`));
  const { summary, body, ...shown } = await index.get(`$${loaded || position}`);
  /** @type {(text: string) => Passage} */
  const passage = (text) => excerpt(text, forms, index);
  /** @type {(source: Source) => Promise<Passage>} */
  const passageAt = async (source) => passage(await publishedText(source, index.version));
  const opening = passage(summary);

  // The description says what a skill is for, so the body must show clearly more to take its place.
  async function bestPassage() {
    if (summary && own <= 2 * opening.stems) return opening;
    const found = await passageAt(body);
    return !summary || found.stems > 2 * opening.stems ? found : opening;
  }

  async function bestFile() {
    /** @type {(Source & {path: string, url: string})[]} */
    const files = await index.get(`&${position}`);
    const group = files.filter((_, at) => at % index.tuning.amounts === groups[0]);
    const found = await Promise.all(group.map(async (file) => ({ ...file, ...(await passageAt(file)) })));
    const [{ path, url, parts }] = found.sort((a, b) => b.stems - a.stems);
    return { path, url, excerpt: parts };
  }

  async function fuller() {
    const best = await bestPassage();
    // A file is worth showing only if it has words that the skill's own text lacks, and that text shows few.
    const file = groups.length && groups.length >= best.stems ? await bestFile() : null;
    return { excerpt: best.parts, file };
  }

  return { ...shown, excerpt: opening.parts, fuller: fuller().catch(() => null) };
}

/**
 * A `url` is relative to the site's root. `fuller` promises a better `excerpt` and a `file`, or null.
 * With an `agent`, a row is shown as the variant or copy that this agent loads.
 * @param {Result[]} results
 */
export const details = (results, agent = "") => Promise.all(results.map((result) => detail(result, agent)));
