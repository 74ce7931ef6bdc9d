// The words of a raw file or a page that the site publishes, as one line in which to look for an excerpt.
import { root } from "./shared.js";
import { forget } from "./word-index.js";

/** @typedef {{form: "given" | "skill" | "markdown" | "plain" | "page", at?: string, text?: string}} Source */

const LONGEST = 100_000;
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\ufff9-\ufffb]+/gu;
// Scripts and emoji need a joiner or a selector, which alone can spell and reorder nothing.
const NEEDED = /^\ufe0f?(?:\u200c|\u200d)?$/;
const FRONTMATTER = /^\s*---[^\S\n]*\n(?:[^\n]*\n)*?---/;
const FENCE = /^\s*(?:```|~~~)/;
const RULE = /^[\s|:=*_-]*$/;
const LINE_MARKS = /^(?:\s|>|(?:#{1,6}|[-*+]|\d+\.|\[[ x]\])\s)+/;
// Code, a link, and the marks of emphasis and tables.
const INLINE = /`([^`]+)`|!?\[([^[\]]*)\]\([^()]*\)|\*\*|\B\*\b|\b\*\B|\|(?=\s|$)/g;

/** @type {Map<string, Promise<string>>} */
const fetched = new Map();

/** @param {string} markdown */
function withoutMarks(markdown) {
  let isCode = false;
  /** @type {(line: string) => string} */
  const inline = (line) => line.replace(INLINE, (_, code, label) => code ?? inline(label ?? ""));
  const lines = markdown.split("\n").map((line) => {
    if (FENCE.test(line)) isCode = !isCode;
    else if (isCode) return line;
    else if (!RULE.test(line)) return inline(line.replace(LINE_MARKS, ""));
    return "";
  });
  return lines.join(" ");
}

/** @param {string} html */
function article(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const unread of page.querySelectorAll("script, style, .headerlink")) unread.remove();
  return (page.querySelector("article") ?? page.body).textContent ?? "";
}

/** A raw file is in its author's encoding. @param {Uint8Array} bytes */
function decoded(bytes) {
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  return new TextDecoder(marked ?? "utf-8").decode(bytes);
}

/** @type {(url: string, form: Source["form"]) => Promise<string>} */
async function read(url, form) {
  const response = await fetch(new URL(url, root), { priority: "low" });
  if (response.status === 404) forget();
  if (!response.ok) throw new Error(`${url} could not be loaded (${response.status}).`);
  const whole = decoded(new Uint8Array(await response.arrayBuffer()));
  let text = (form === "page" ? article(whole) : whole).slice(0, LONGEST);
  if (form === "skill") text = text.replace(FRONTMATTER, "");
  if (form === "skill" || form === "markdown") text = withoutMarks(text);
  return text
    .replace(INVISIBLE, (run) => (NEEDED.test(run) ? run : ""))
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
}

/**
 * Empty if it cannot be had. `version` keeps the browser's cache from answering with an older build's file.
 * @type {(source: Source, version: string) => Promise<string>}
 */
export async function publishedText({ form, at = "", text = "" }, version) {
  if (form === "given") return text;
  const url = `${at}?v=${version}`;
  const request = fetched.get(url) ?? read(url, form);
  fetched.set(url, request);
  return request.catch(() => {
    fetched.delete(url);
    return "";
  });
}
