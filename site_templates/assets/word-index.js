// Reads the index that query/search/shards.py writes, and splits text as parse/language/words.py does.
// Every list, pattern and number comes from the index's manifest.
import { data, json } from "./shared.js";

const fetched = new Map();

// A shard is named by its content, so it is right or gone. A failure is forgotten, so that a later call tries again.
function load(path) {
  if (!fetched.has(path)) {
    const request = json(path);
    request.catch(() => fetched.delete(path));
    fetched.set(path, request);
  }
  return fetched.get(path);
}

// A request may well contain "constructor", which every object inherits.
export const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);
export const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase();
export const isAscii = (text) => /^[\x00-\x7f]*$/.test(text);
export const isNumber = (word) => /^[0-9]+$/.test(word);

class WordIndex {
  constructor(manifest) {
    Object.assign(this, manifest);
    const { unspaced } = manifest;
    this.stopWords = new Set(manifest.stopWords);
    this.shadowed = new Set(manifest.shadowed);
    this.dotnet = new RegExp(manifest.dotnet, "g");
    this.unspaced = new RegExp(`^[${unspaced}]`);
    this.word = new RegExp(`[${unspaced}]+|[cC]\\+\\+|[cfCF]#|(?:(?![${unspaced}])[\\p{L}\\p{N}])+`, "gu");
  }

  words(text) {
    return (fold(text.replace(this.dotnet, " dotnet")).match(this.word) ?? []).flatMap((word) =>
      word.length > 2 && this.unspaced.test(word) ? [...word.slice(1)].map((letter, at) => word[at] + letter) : [word],
    );
  }

  isMeaningful = (word) =>
    !this.stopWords.has(word) && [...word].length <= this.longestWord && !(word.length < this.shortestNumber && isNumber(word));

  shard(number) {
    return load(`search/${this.files[number]}.json`);
  }

  shardOf(key) {
    return Math.max(0, this.shards.findLastIndex((first) => first <= key));
  }

  async get(key) {
    return own(await this.shard(this.shardOf(key)), key);
  }

  // Pairs of a name and the positions that have it.
  async named(text, orLonger) {
    const key = `=${text}`;
    const [first, last] = [this.shardOf(key), this.shardOf(orLonger ? `${key}\uffff` : key)];
    const shards = await Promise.all(Array.from({ length: last - first + 1 }, (_, at) => this.shard(first + at)));
    return shards.flatMap((shard) =>
      Object.keys(shard).filter((each) => each === key || (orLonger && each.startsWith(key))).map((each) => [each.slice(1), shard[each]]),
    );
  }

  async entry(stem) {
    return (await this.get(`${stem} :`)) ?? {};
  }

  // Undefined for a word that the index lacks.
  async stem(word) {
    return (await this.get(`${word} =`)) ?? (own((await this.entry(word)).forms, word) && word);
  }

  // Calls `visit` with the position, part and amount of each posting.
  each(differences, visit) {
    const { parts, amounts } = this.tuning;
    let posting = 0;
    for (const difference of differences ?? []) {
      posting += difference;
      const place = Math.floor(posting / amounts);
      visit(Math.floor(place / parts), place % parts, posting % amounts);
    }
  }

  async isInHeads(word) {
    const stem = await this.stem(word);
    let found = false;
    if (stem) this.each(own((await this.entry(stem)).forms, word), (_, part) => (found ||= part === this.tuning.head));
    return found;
  }
}

let opened;

// The next search asks which build is deployed.
export function forget() {
  opened = undefined;
}

export function open() {
  if (!opened) {
    opened = data("search/manifest.json").then((manifest) => new WordIndex(manifest));
    opened.catch(forget);
  }
  return opened;
}
