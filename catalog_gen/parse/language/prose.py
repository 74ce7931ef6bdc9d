"""Splits Markdown prose into blocks, sentences and quotations."""

import re
from collections.abc import Iterable, Iterator

# Bounds the work on any input. The spec allows a description 1,024 characters.
LONGEST_TEXT = 6000

_LINK = re.compile(r"!?\[([^\[\]]{1,200})\]\([^()]{0,300}\)")
_EMPHASIS = re.compile(r"(?<![\w*/])(\*{1,3})(?=[\w\"“`\[])([^*]{1,200})(?<![ /])\1(?![a-z*])")
QUOTED = re.compile(r"\"([^\"]{1,160})\"|“([^“”]{1,160})”|「([^「」]{1,160})」|(?<!\w)['‘](\S.{0,158}?)['’](?!\w)")
_SENTENCE_END = re.compile(r"[.!?。！？](?:(?<![.!?])|(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.)(?<!\.\.\.)(?: (?![a-z])|$))")
_MAY_END_SENTENCE = re.compile(r"[.!?。！？](?:[\"']? |(?<![.!?]))")
BULLET = re.compile(r"\s*+(?:[-*+•]|\d{1,2}[.)])\s+(?:\[[ xX]\] )?")


def plain(markdown: str) -> str:
    """Returns the text on one line, without inline Markdown."""
    text = " ".join(markdown[:LONGEST_TEXT].split())
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    if "*" in text:
        text = _EMPHASIS.sub(r"\2", text)
    return text.replace("`", "")


def mask_quotes(text: str) -> str:
    """Blanks out quotations and keeps the offsets, so that quoted words are not read as the author's own."""
    if not has_quotes(text):
        return text
    return QUOTED.sub(lambda quote: '"' + "_" * (len(quote[0]) - 2) + '"', text)


def has_quotes(text: str) -> bool:
    return '"' in text or "'" in text or "“" in text or "‘" in text or "「" in text


def split_sentences(text: str) -> Iterator[str]:
    if not _MAY_END_SENTENCE.search(text):
        yield text if text.endswith("...") else text.removesuffix(".")
        return
    masked = mask_quotes(text)
    # A sentence can also end inside its closing quotation mark.
    if '." ' in text or ".' " in text:
        for end in re.finditer(r"\.[\"'] (?=[A-Z])", text):
            masked = masked[: end.start() + 1] + "。" + masked[end.start() + 2 :]
    start = 0
    for end in _SENTENCE_END.finditer(masked):
        yield text[start : end.start() + (text[end.start()] in "\"'")].strip()
        start = end.end()
    if start < len(text):
        yield text[start:].strip()


def blocks(lines: Iterable[str]) -> Iterator[tuple[bool, str]]:
    """Yields whether each block is a list item, and its text with wrapped lines joined. Headings stand alone."""
    item, parts = False, list[str]()
    for line in lines:
        bullet = BULLET.match(line) if line else None
        text = line[bullet.end() :] if bullet else line.strip()
        apart = not text or text[0] in "#|>" or text.startswith(("---", "<!--"))
        # Lines that open with a bold label are a list in all but syntax.
        if parts and (bullet or apart or line.startswith("**") or (item and not line.startswith(" "))):
            yield item, " ".join(parts)
            parts = []
        if text.startswith("#") and not bullet:
            yield False, text.lstrip("# ") + ":"
        elif not apart:
            item = bool(bullet) or (item and bool(parts))
            parts.append(text)
    if parts:
        yield item, " ".join(parts)
