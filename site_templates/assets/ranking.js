// The one search behind every box. It ranks exactly as query/search/ranking.py does, and a test compares the two.
import { compounds, exactness, isJoined, misspeltNames, nameKey, readWord, spelling, trimmed } from "./reading.js";
import { isNumber, open, own } from "./word-index.js";

const idf = (count, total) => Math.log(1 + (total - count + 0.5) / (count + 0.5));
const share = (weight, percent) => Math.max(1, Math.floor((weight * percent) / 100));

class Tallies extends Map {
  at(position) {
    if (!this.has(position)) {
      this.set(position, { position, points: 0, level: 0, priority: 0, trigger: null, isFirm: false, hits: 0, words: "", against: "" });
    }
    return this.get(position);
  }
}

// How strongly a stem points to each document, and how much it tells skills apart.
function weigh(entry, index) {
  const { tuning: T, skills: size } = index;
  const [heads, openings, weights] = [new Map(), new Map(), new Map()];
  for (const postings of Object.values(entry.forms ?? {})) {
    index.each(postings, (position, part, amount) => {
      if (part === T.head) heads.set(position, (heads.get(position) ?? 0) + amount);
      else if (part === T.opening) openings.set(position, (openings.get(position) ?? 0) + amount);
      else weights.set(position, Math.max(weights.get(position) ?? 0, part === T.rest ? amount : T.fileWeight));
    });
  }
  const inHeads = [...heads.keys()].filter((position) => position < size).length;
  let inBodies = 0;
  for (const position of new Set([...heads.keys(), ...openings.keys()])) {
    const amount = (heads.get(position) ?? 0) + Math.min(openings.get(position) ?? 0, T.mostOpening);
    weights.set(position, Math.floor((T.fullWeight * amount) / (amount + T.unit)));
    inBodies += position < size;
  }
  for (const [position, weight] of entry.against ?? []) weights.set(position, weight);
  const scale = Math.min(size, T.bodyScale);
  const rarity = Math.ceil((T.rarityUnit * (idf(inHeads, size) + idf((inBodies * scale) / Math.max(size, 1), scale))) / 2);
  return { weights, rarity };
}

function grouped(items, keyOf) {
  const groups = new Map();
  items.forEach((item, at) => groups.set(keyOf(item, at), [...(groups.get(keyOf(item, at)) ?? []), item]));
  return groups;
}

// The positions whose whole name is one of these keys.
async function havingName(keys, index) {
  const found = await Promise.all(keys.map((key) => index.get(`=${key}`)));
  return new Set(found.flatMap((positions) => positions ?? []));
}

async function score(sequence, index, isShort) {
  const T = index.tuning;
  const stems = [...new Set(sequence.flatMap((reading) => reading.stems))];
  const entries = new Map(await Promise.all(stems.map(async (stem) => [stem, await index.entry(stem)])));
  const keys = sequence.map((reading) => reading.stems[0] ?? reading.typed);
  const alike = grouped(sequence, (_, at) => keys[at]);
  const wholeNames = new Map(await Promise.all([...alike].map(async ([key, [{ used }]]) => [key, await havingName([used, key], index)])));
  const [tallies, rarities, worths] = [new Tallies(), new Map(), []];
  for (const [key, readings] of alike) {
    const [reading] = readings;
    const typed = [...new Set(readings.map((each) => each.typed))];
    const entry = reading.stems.length ? entries.get(key) : {};
    const { weights, rarity: fullRarity } = weigh(entry, index);
    const isGeneral = alike.size > 1 && alike.size <= T.oneSentence && T.generalVerbs.includes(reading.used);
    const rarity = isGeneral ? share(fullRarity, T.generalVerb) : fullRarity;
    rarities.set(key, rarity);
    for (const at of wholeNames.get(key)) if (weights.get(at) > 0) weights.set(at, weights.get(at) + T.wholeNameWeight);
    if (isShort && reading.isKnown) {
      const [holders, inOwnText] = [new Set(), new Set()];
      for (const word of typed) {
        index.each(own(entry.forms, word), (position, part) => {
          holders.add(position);
          if (position < index.skills && part !== T.file) inOwnText.add(position);
        });
      }
      for (const [at, weight] of weights) if (!holders.has(at) && weight > 0) weights.set(at, share(weight, T.otherForm));
      // Bundled files count only if no skill has the word in its own text.
      const skills = [...(inOwnText.size ? inOwnText : holders)].filter((at) => at < index.skills);
      if (sequence.length === 1 && skills.length <= T.few) {
        for (const at of skills) if (weights.get(at) > 0) tallies.at(at).level = T.rareWord;
      }
    }
    for (const stem of reading.stems.slice(1)) {
      for (const [at, weight] of weigh(entries.get(stem), index).weights) {
        if (weight > 0) weights.set(at, Math.max(weights.get(at) ?? 0, share(weight, T.completion)));
      }
    }
    const worth = rarity * (readings.length > 1 ? T.repeated : T.once);
    const listed = `${typed.join(" ")} `;
    worths.push(worth);
    for (const [position, weight] of weights) {
      const tally = tallies.at(position);
      tally.points += worth * weight;
      tally.hits += weight > 0;
      tally.isFirm ||= weight >= T.firmWeight || 2 * tally.hits > alike.size;
      tally[weight > 0 ? "words" : "against"] += listed;
    }
  }
  const pairs = keys.slice(1).map((second, at) => [keys[at], second]);
  for (const repeats of grouped(pairs, (pair) => pair.join(" ")).values()) {
    const [first, second] = repeats[0];
    const worth = Math.min(rarities.get(first), rarities.get(second)) * (repeats.length > 1 ? T.repeated : T.once);
    for (const position of own(entries.get(first)?.before, second) ?? []) tallies.at(position).points += worth * T.pairWeight;
  }
  const rarest = worths.sort((a, b) => b - a).slice(0, 2 * T.shortRequest);
  return { tallies, entries, ideal: rarest.reduce((sum, worth) => sum + worth, 0) * T.strongWeight || 1 };
}

async function liftNames(tallies, every, readings, index, typing) {
  const typed = every.join("");
  if (!typed) return;
  const corrected = every.map((word) => readings.get(word)?.used ?? word).join("");
  const isStart = every.length > 1 || (!(await index.isInHeads(typed)) && (typing || !(await index.stem(typed))));
  for (const text of new Set([typed, corrected])) {
    for (const [name, positions] of await index.named(text, isStart)) {
      for (const tally of positions.map((position) => tallies.at(position))) {
        tally.level = Math.max(tally.level, name === text ? index.tuning.name : index.tuning.nameStart);
      }
    }
  }
}

async function skillsNamed(name, index, isAmong) {
  return [...(await havingName([nameKey(name, index)], index))].filter((at) => at < index.skills && isAmong(at));
}

// The skills that the request calls as a command: `/name` or `$name`, with any arguments.
async function calledBy(request, index, isAmong) {
  const command = spelling(request).match(/^[/$]([^ /]+)(?: |$)/);
  return command ? skillsNamed(command[1], index, isAmong) : [];
}

// The skills whose former name the request is, with their names today.
async function renamedFrom(request, index, isAmong) {
  return new Map(((await index.get(`%${nameKey(request, index)}`)) ?? []).filter(([at]) => isAmong(at)));
}

// The skills whose name is one typo from the request, with that name.
async function misspeltIn(request, index, isAmong) {
  const found = new Map();
  for (const name of await misspeltNames(request, index)) {
    for (const at of await skillsNamed(name, index, isAmong)) if (!found.has(at)) found.set(at, name);
  }
  return found;
}

// As a percentage.
function strengthOf({ level, points }, ideal, T) {
  return level > T.trigger ? 100 : Math.min(100, Math.max(1, Math.floor((100 * points) / ideal)));
}

// Ordinary words mean themselves while some other skill fits them. Words joined as in a name mean the name.
function formerNameLeads(request, renamed, found, ideal, index) {
  if (isJoined(request, index)) return true;
  const others = found.filter(({ position }) => position < index.skills && !renamed.has(position));
  return others.every((tally) => strengthOf(tally, ideal, index.tuning) < index.tuning.fitting);
}

async function liftTriggers(tallies, request, words, index) {
  const spelled = spelling(request);
  const filed = await Promise.all(["", ...words.keys()].map(async (word) => (await index.get(`${word} !`)) ?? []));
  for (const [position, , priority, trigger] of filed.flat().sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
    const exact = exactness(spelling(trigger), spelled, words, index);
    if (!exact) continue;
    const [tally, level] = [tallies.at(position), index.tuning.trigger + exact];
    if (level > tally.level) Object.assign(tally, { level, priority, trigger });
    tally.trigger ??= trigger;
  }
}

// These words of the request, spelled as they are there unless they were corrected.
function asTyped(request, wanted, corrected, index) {
  const found = new Map();
  for (const word of request.replace(index.dotnet, " dotnet").normalize("NFKC").match(index.word) ?? []) {
    if (index.unspaced.test(word) && word.length > 2) {
      const kept = [...word].map((letter, at) =>
        wanted.has(word.slice(Math.max(0, at - 1), at + 1)) || wanted.has(word.slice(at, at + 2)) ? letter : " ",
      );
      for (const run of kept.join("").split(" ")) if (run) found.set(run, run);
    } else if (index.words(word).some((each) => wanted.has(each))) {
      const shown = corrected.get(index.words(word)[0]) ?? word;
      if (!found.has(shown.toLowerCase())) found.set(shown.toLowerCase(), word === "dotnet" && !request.includes(word) ? ".NET" : shown);
    }
  }
  return [...found.values()];
}

// A result's key for what `details` needs of its search. A symbol survives a copy, and stays out of JSON.
export const ENTRIES = Symbol("entries");
export const INDEX = Symbol("index");

/**
 * Gives {results, corrections}, best first and skills before the rest. Rejects if the index cannot be loaded.
 * With `agent`, only the skills that its model is offered. With `typing`, the last word may be unfinished.
 * An agent knows no `formerNames`.
 */
export async function search(text, { agent, limit = Infinity, typing = false, formerNames = true } = {}) {
  const index = await open();
  const { tuning: T, skills: size } = index;
  const offered = agent && ((await index.get(`@${agent}`)) ?? "");
  const isAmong = (position) => !agent || offered[position] === "1";
  const asked = [...text].slice(0, T.longestRequest).join("");
  const called = await calledBy(asked, index, isAmong);
  const renamed = formerNames && !called.length ? await renamedFrom(asked, index, isAmong) : new Map();
  const misspelt = called.length || renamed.size ? new Map() : await misspeltIn(asked, index, isAmong);
  const named = new Set([...called, ...renamed.keys(), ...misspelt.keys()]);
  const isMisspelt = misspelt.size > 0;
  const [request] = isMisspelt ? misspelt.values() : [asked];
  const said = [...new Set(isMisspelt ? [request] : renamed.values())].map((used) => ({ typed: trimmed(asked), used, isRenamed: !isMisspelt }));
  const every = index.words(request);
  const meaningful = every.filter(index.isMeaningful);
  const isShort = new Set(meaningful).size <= T.shortRequest;
  const sequence = meaningful.filter((word) => isShort || !isNumber(word));
  const unfinished = typing && !isMisspelt && /\S$/.test(request) ? every.at(-1) : undefined;
  const joined = await compounds(every, index);

  let readings, scored, found;
  for (const isLenient of isShort ? [true] : [false, true]) {
    const read = async (word) => [word, await readWord(word, index, isLenient, word === unfinished)];
    readings = new Map(await Promise.all([...new Set(sequence)].map(read)));
    scored = await score([...sequence.map((word) => readings.get(word)), ...joined], index, isShort);
    await liftNames(scored.tallies, every, readings, index, unfinished !== undefined);
    for (const position of named) scored.tallies.at(position);
    await liftTriggers(scored.tallies, request, readings, index);
    found = [...scored.tallies.values()].filter(
      (each) => isAmong(each.position) && (named.has(each.position) || each.level || (each.points > 0 && each.isFirm)),
    );
    if (found.length) break;
  }

  const lift = (positions, level) => {
    for (const tally of [...positions].map((position) => scored.tallies.at(position))) tally.level = Math.max(tally.level, level);
  };
  lift(called, T.command);
  lift(misspelt.keys(), T.otherName);
  if (renamed.size && formerNameLeads(request, renamed, found, scored.ideal, index)) lift(renamed.keys(), T.otherName);
  for (const each of found) if (index.shadowed.has(each.position)) each.points = Math.floor((each.points * T.shadowed) / 100);
  // What is not a skill follows the skills, unless it was named.
  const group = ({ level, position }) => 2 * Number(level < T.name) + Number(position >= size);
  found.sort(
    (a, b) => group(a) - group(b) || b.level - a.level || a.priority - b.priority || b.points - a.points || a.position - b.position,
  );
  // A level outranks any score, so it takes on the best score below it.
  let best = 1;
  for (const each of found.toReversed()) {
    best = Math.max(best, each.points);
    each.score = Math.ceil((best * 100) / (T.fullWeight * T.rarityUnit * T.once)) / 100;
    if (each.position >= size && each.level < T.name) best = 1;
  }

  const corrections = [...readings.values()].filter(({ typed, used }) => found.length && typed !== used);
  const corrected = new Map(corrections.map(({ typed, used }) => [typed, used]));
  const spelled = new Map([["", []]]);
  const spell = (words) => spelled.get(words) ?? spelled.set(words, asTyped(request, new Set(words.split(" ")), corrected, index)).get(words);
  const results = found.slice(0, Math.max(0, limit)).map(({ position, score, level, points, words, against, trigger }) => ({
    kind: position < size ? "skill" : otherKind(index, position - size),
    position,
    score,
    strength: strengthOf({ level, points }, scored.ideal, T) / 100,
    words: spell(words),
    against: spell(against),
    trigger,
    [ENTRIES]: scored.entries,
    [INDEX]: index,
  }));
  return { results, corrections: [...said, ...corrections.map(({ typed, used }) => ({ typed, used, isRenamed: false }))] };
}

/** The agents that `search` can rank for, as {id, name}. */
export const agents = async () => (await open()).agents;

// After the skills come the plugins, the collections and the pages.
function otherKind({ plugins, collections }, at) {
  return at < plugins ? "plugin" : at < plugins + collections ? "collection" : "page";
}
