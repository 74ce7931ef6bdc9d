// Answers a query from the skills' names and the Pagefind index.
import { data, fold, listing, root } from "./shared.js";

// Chinese and Japanese are indexed as overlapping pairs of characters: see render/search.py.
const CJK = "[\\u3040-\\u30ff\\u3400-\\u4dbf\\u4e00-\\u9fff]";
const RUN = new RegExp(`${CJK}+`, "g");
const PAIR = new RegExp(`^${CJK}{2}$`);
const WIDE = /[\u3001-\u30ff\u3400-\u9fff\uff01-\uff1f]/;

function inPairs(text) {
  const pairs = (run) => Array.from({ length: Math.max(run.length - 1, 1) }, (_, at) => run.slice(at, at + 2));
  return text.replace(RUN, (run) => ` ${pairs(run).join(" ")} `).trim();
}

// From indexed words back to running text. Both are lists of [text, whether it matched].
function rejoined(words) {
  const parts = [];
  let last = "";
  for (const [word, marked] of words) {
    if (PAIR.test(word) && PAIR.test(last) && word[0] === last[1]) {
      parts.at(-1)[1] ||= marked;
      parts.push([word[1], marked]);
    } else {
      if (last && !(WIDE.test(last.at(-1)) && WIDE.test(word[0]))) parts.push([" ", false]);
      parts.push(...(PAIR.test(word) ? [...word] : [word]).map((text) => [text, marked]));
    }
    last = word;
  }
  return parts.reduce((runs, [text, marked]) => {
    if (runs.at(-1)?.[1] === marked) runs.at(-1)[0] += text;
    else runs.push([text, marked]);
    return runs;
  }, []);
}

const split = (text, marked) => text.split(/[\s\u200b]+/).filter(Boolean).map((word) => [word, marked]);

function excerpt(html) {
  const nodes = [...new DOMParser().parseFromString(html, "text/html").body.childNodes];
  return rejoined(nodes.flatMap((node) => split(node.textContent, node.nodeName === "MARK")));
}

async function open() {
  const start = async () => {
    const [pagefind, parts] = await Promise.all([import(new URL("pagefind/pagefind.js", root)), data("pagefind/parts.json")]);
    await pagefind.options({ excerptLength: 26 });
    await Promise.all(parts.map((part) => pagefind.mergeIndex(new URL(`pagefind/${part}`, root).href, { excerptLength: 26 })));
    return pagefind;
  };
  const [pagefind, { skills }] = await Promise.all([start(), listing()]);
  return { pagefind, skills, byId: new Map(skills.map((skill) => [skill.id, skill])) };
}

let opened;

export function warmUp() {
  opened ??= open();
  opened.catch(() => (opened = null));
  return opened;
}

const asName = (text) => fold(text).replace(/^[/$]/, "").replace(/\s+/g, "-");
const losersLast = (results) => results.sort((a, b) => Boolean(a.skill?.winner) - Boolean(b.skill?.winner));

// The best `limit` results, each with its url, title, text and, if it is or belongs to one, skill.
export async function find(query, limit) {
  const { pagefind, skills, byId } = await warmUp();
  const typed = asName(query);
  const named = skills
    .filter((skill) => asName(skill.name) === typed || (skill.qualified && asName(skill.qualified) === typed))
    .map((skill) => ({ skill, url: skill.url, title: skill.name, text: [[skill.description, false]] }));
  const { results } = await pagefind.search(inPairs(query));
  const pages = await Promise.all(results.slice(0, limit).map((result) => result.data()));
  const found = pages.map((page) => {
    const url = page.raw_url.replace(/^\//, "");
    const [, id, file] = url.match(/^skills\/([^/.]+)(?:\/([^/]+))?/) ?? [];
    const skill = byId.get(id);
    const title = rejoined(split(page.meta.title ?? url, false)).map(([text]) => text).join("");
    const isSkill = skill && !file;
    return { skill, url: isSkill ? skill.url : url, title: isSkill ? skill.name : title, file, text: excerpt(page.excerpt) };
  });
  const others = found.filter((result) => !named.some(({ url }) => url === result.url));
  const shown = [...losersLast(named), ...losersLast(others)];
  return { results: shown, total: Math.max(results.length, shown.length), more: results.length > limit };
}
