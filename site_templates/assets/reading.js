// Finds a request's words in the index, exactly as query/search/reading.py does, and its triggers as query/search/declared.py does.
import { fold, isAscii } from "./word-index.js";

const JOINS = /[a-z0-9_+#-]/;

// A typo adds, drops or changes a letter, or swaps two.
function isWithin(first, second, typos) {
  if (first === second || !typos) return first === second;
  let same = 0;
  while (first[same] === second[same]) same++;
  const [a, b] = [first.slice(same), second.slice(same)];
  const rests = [[a.slice(1), b.slice(1)], [a.slice(1), b], [a, b.slice(1)]];
  if (a[0] === b[1] && a[1] === b[0]) rests.push([a.slice(2), b.slice(2)]);
  return rests.some(([one, other]) => isWithin(one, other, typos - 1));
}

async function corrected(word, index) {
  const { length } = [...word];
  for (let typos = 1; typos <= (length >= index.tuning.oneTypo) + (length >= index.tuning.twoTypos); typos++) {
    for (const more of [0, 1, -1, 2, -2].slice(0, 1 + 2 * typos)) {
      const found = (await index.get(`~${length + more}`))?.find((other) => isWithin(word, other, typos));
      if (found) return found;
    }
  }
}

function otherForms(word, { endings, tails, shortestBase }) {
  const bases = endings.filter((ending) => word.endsWith(ending)).map((ending) => word.slice(0, word.length - ending.length));
  return bases.filter((base) => [...base].length >= shortestBase).flatMap((base) => tails.map((tail) => base + tail));
}

async function completions(word, index) {
  const prefix = [...word].slice(0, index.unspaced.test(word) ? 1 : index.tuning.prefix).join("");
  return ((await index.get(`${prefix} ^`)) ?? []).filter((other) => other.startsWith(word));
}

export async function readWord(word, index, isLenient, isUnfinished) {
  const { tuning } = index;
  const letters = [...word];
  const own = await index.stem(word);
  const reading = (stems, used = word) => ({ typed: word, used, stems: [...new Set(stems)], isKnown: Boolean(own) });
  let longer = [];
  if (isLenient && (!own || (isUnfinished && !(await index.isInHeads(word))) || (letters.length === 1 && !isAscii(word)))) {
    longer = await completions(word, index);
  }
  // A slip is likelier than the start of a word that only some body has.
  if (!own && !(longer.length && (await index.isInHeads(longer[0])))) {
    for (const other of otherForms(word, tuning)) {
      const stem = await index.stem(other);
      if (stem) return reading([stem]);
    }
    const other = isLenient && (await corrected(word, index));
    if (other) return reading([await index.stem(other)], other);
  }
  const found = await Promise.all(longer.slice(0, tuning.completions).map((other) => index.stem(other)));
  return reading(own ? [own, ...found] : found);
}

export const nameKey = (name, index) => index.words(name).join("");
export const trimmed = (text) => text.replace(/^ +/, "").replace(/(?<! ) +$/, "");

export const isJoined = (request, index) => index.words(request).length > 1 && !trimmed(request).includes(" ");

// The words that a request writes apart and some name or description writes as one, such as "roll back".
export async function compounds(every, index) {
  const pairs = new Map(every.slice(1).map((second, at) => [`${every[at]} ${second}`, [every[at], second]]));
  const read = async ([first, second]) => {
    const word = first + second;
    if (!index.isMeaningful(first) || [...second].length < 2 || !(await index.isInHeads(word))) return [];
    return [{ typed: first, used: word, stems: [await index.stem(word)], isKnown: false }];
  };
  return (await Promise.all([...pairs.values()].map(read))).flat();
}

// Real words mean themselves, as "test" does beside `jest`, unless they are joined as in a name.
async function mayBeMisspelt(request, every, index) {
  if (isJoined(request, index)) return true;
  const meaningful = [...new Set(every.filter(index.isMeaningful))];
  if (meaningful.length > index.tuning.shortRequest) return false;
  return !(await Promise.all(meaningful.map((word) => index.stem(word)))).every(Boolean);
}

// The skills' names that the whole request is one typo from, unless it makes sense as it is.
export async function misspeltNames(request, index) {
  const every = index.words(request);
  const key = every.join("");
  const { length } = [...key];
  if (length < index.tuning.nameTypo || !(await mayBeMisspelt(request, every, index))) return [];
  const started = new Map(await index.named(key, true));
  if (started.has(key) || (await index.get(`%${key}`))) return [];
  // The start of a name or of a word is unfinished, not wrong.
  const [longer] = await completions(key, index);
  const isStart = started.size > 0 || (longer && (await index.isInHeads(longer)));
  const names = await Promise.all([1, 0, -1].map(async (more) => (await index.get(`#${length + more}`)) ?? []));
  const near = names.flat().filter((name) => isWithin(key, nameKey(name, index), 1));
  return near.filter((name) => !isStart || started.has(nameKey(name, index)));
}

export const spelling = (text) => fold(text).replace(/[ \t\n\r\f\v]+/g, " ").replace(/^ | $/g, "");

function contains(request, trigger) {
  for (let start = request.indexOf(trigger); start >= 0; start = request.indexOf(trigger, start + 1)) {
    const joinedBefore = isAscii(trigger[0]) && JOINS.test(request.charAt(start - 1));
    const joinedAfter = JOINS.test(trigger.at(-1)) && JOINS.test(request.charAt(start + trigger.length));
    if (!joinedBefore && !joinedAfter) return true;
  }
  return false;
}

// 2 if the request is the trigger, 1 if it is mainly about it, else 0.
export function exactness(trigger, request, requestWords, index) {
  if (!trigger || !contains(request, trigger)) return 0;
  if (index.words(trigger).join(" ") === index.words(request).join(" ")) return 2;
  if ("/@$".includes(trigger[0])) return 1;
  const own = new Set(index.words(trigger).filter(index.isMeaningful));
  if (!own.size || ![...own].every((word) => requestWords.has(word))) return 0;
  const reach = own.size === 1 && isAscii(trigger) ? 1 : index.tuning.triggerReach;
  return Number(trigger.split(" ").length > 2 || reach * own.size >= requestWords.size);
}
