"""Finds the "When to use" and "When not to use" sections of a Markdown body."""

import re
from collections.abc import Iterator
from itertools import islice

_MOST_SECTIONS = 8
_LONGEST_SECTION = 3000

# Patterns begin with a literal newline, not "^", so that the regex engine can skip to it: bodies are most of the input.
_HEADING = re.compile(
    r"\n(#{1,4})[ \t]+[^\w\n]{0,4}(?:\d{1,2}\.? )?(?i:"
    r"(?P<avoid>when not to (?:use|activate|apply|invoke)|(?:do not|don['’]t) use|not for|"
    r"何时不要?使用|何时不用|不适用(?:的?场景)?)|"
    r"when to (?:use|activate|apply|invoke|trigger)|use(?= (?:this skill )?when)|trigger (?:phrases|conditions)|"
    r"何时使用|使用场景|适用场景|使用时机|触发条件)"
    r"(?i: (?:this|the)(?: skill| workflow)?| it)?(?i: when| for| if)?(?: \([^\n)]{0,40}\))?[^\w\n]{0,6}(?=\n)"
)
_FENCE = re.compile(r"\n[ \t]*+(`{3,}+|~{3,}+)([^\n]*)")


def usage_sections(body: str) -> Iterator[tuple[bool, list[str]]]:
    """Yield (whether the section says when NOT to use the skill, its lines outside code fences)."""
    text = f"\n{body}\n"
    fence, scanned = "", 0
    for heading in islice(_HEADING.finditer(text), _MOST_SECTIONS):
        for marker, rest in _FENCE.findall(text, scanned, heading.start()):
            fence = _fence_after(fence, marker, rest)
        scanned = heading.start()
        if not fence:
            yield heading["avoid"] is not None, _section_lines(text, heading.end(), len(heading[1]))


def _fence_after(fence: str, marker: str, rest: str) -> str:
    """The fence that is open after a line that begins with `marker`, or ""."""
    if fence:
        return "" if marker.startswith(fence) and not rest.strip() else fence
    return "" if marker[0] == "`" and "`" in rest else marker


def _section_lines(text: str, start: int, level: int) -> list[str]:
    lines: list[str] = []
    fence = ""
    # The last piece is empty or was cut short.
    for line in text[start : start + _LONGEST_SECTION].split("\n")[:-1]:
        if ("```" in line or "~~~" in line) and (marker := _FENCE.match("\n" + line)):
            fence = _fence_after(fence, marker[1], marker[2])
            lines.append("")
        elif not fence:
            if line.startswith("#"):
                depth = len(line) - len(line.lstrip("#"))
                if depth <= max(level, 2) or _HEADING.match(f"\n{line}\n"):
                    break
            lines.append(line.rstrip())
    return lines
