// What to show of a search's results.
import { excerpt } from "./excerpts.js";
import { ENTRIES } from "./ranking.js";
import { open } from "./word-index.js";

async function detail({ position, [ENTRIES]: entries = new Map() }, index) {
  const forms = new Map();
  const groups = [];
  for (const [stem, entry] of entries) {
    const inFiles = [];
    let isOwn = false;
    for (const [word, postings] of Object.entries(entry.forms ?? {})) {
      forms.set(word, stem);
      index.each(postings, (at, part, amount) => {
        if (at === position && part === index.tuning.file) inFiles.push(amount);
        else if (at === position) isOwn = true;
      });
    }
    if (!isOwn) groups.push(...inFiles);
  }
  const { texts, ...shown } = await index.file(`texts/${position}`);
  const [summary, body] = texts.map((text) => excerpt(text, forms, index));
  // The description says what a skill is for, so the body must show clearly more to take its place.
  const best = body.stems > 2 * summary.stems || !texts[0] ? body : summary;
  let file = null;
  // A file is worth showing only if it has words that the skill's own text lacks, and that text shows few.
  if (groups.length && groups.length >= best.stems) {
    const files = await index.file(`texts/${position}-${groups[0]}`);
    const [first] = files.map((each) => ({ ...each, ...excerpt(each.text, forms, index) })).sort((a, b) => b.stems - a.stems);
    file = { path: first.path, url: first.url, excerpt: first.parts };
  }
  return { ...shown, excerpt: best.parts, file };
}

/** What to show of each result. Its `url` is relative to the site's root. */
export async function details(results) {
  const index = await open();
  return Promise.all(results.map((result) => detail(result, index)));
}
