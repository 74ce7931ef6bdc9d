"""Finds the "When to use" and "When not to use" sections of a Markdown body."""

import re
from collections.abc import Iterator
from itertools import islice

from catalog_gen.parse.markdown.events import without_code

_MOST_SECTIONS = 8
_LONGEST_SECTION = 3000

# Patterns begin with a literal newline, not "^", so that the regex engine can skip to it: bodies are most of the input.
_HEADING = re.compile(
    r"\n#(#{0,3})[ \t]++[^\w\n]{0,4}(?:\d{1,2}\.? )?(?i:"
    r"(?P<avoid>when not to (?:use|activate|apply|invoke)|(?:do not|don['’]t) use|not for|"
    r"何时不要?使用|何时不用|不适用(?:的?场景)?)|"
    r"when to (?:use|activate|apply|invoke|trigger)|use(?= (?:this skill )?when)|trigger (?:phrases|conditions)|"
    r"何时使用|使用场景|适用场景|使用时机|触发条件)"
    r"(?i: (?:this|the)(?: skill| workflow)?| it)?(?i: when| for| if)?(?: \([^\n)]{0,40}\))?[^\w\n]{0,6}(?=\n)"
)
_NEGATION = re.compile(r"not (?:use|for|to|ideal|suit)|n['’]t use|never use|skip |avoid|exception|❌|不")


def usage_sections(body: str, with_triggers: bool) -> Iterator[tuple[bool, list[str]]]:
    """Yields whether each section says when not to use the skill, and its lines outside code fences.

    Without `with_triggers`, a "When to use" section is read only if it may hold exclusions.
    """
    text = f"\n{body}\n"
    sections = list(_sections(text, with_triggers))
    # Parsing is the costly part, so it stops where the last section does.
    text = text[: max((end for *_, end in sections), default=0)]
    if "```" in text or "~~~" in text:
        sections = list(_sections(without_code(text), with_triggers))
    for avoid, passage, level, _ in sections:
        yield avoid, _section_lines(passage, level)


def _sections(text: str, with_triggers: bool) -> Iterator[tuple[bool, str, int, int]]:
    """Yields whether each section says when not to use the skill, and its text, level and end."""
    for heading in islice(_HEADING.finditer(text), _MOST_SECTIONS):
        avoid, start = heading["avoid"] is not None, heading.end()
        end = text.find("\n## ", start, start + _LONGEST_SECTION)
        # A line that the limit cuts is dropped.
        passage = text[start : start + _LONGEST_SECTION if end < 0 else end + 1].rpartition("\n")[0]
        if avoid or with_triggers or _NEGATION.search(passage.lower()):
            yield avoid, passage, 1 + len(heading[1]), start + len(passage) + 1


def _section_lines(passage: str, level: int) -> list[str]:
    lines: list[str] = []
    for line in passage.split("\n"):
        if line.startswith("#"):
            depth = len(line) - len(line.lstrip("#"))
            if depth <= max(level, 2) or _HEADING.match(f"\n{line}\n"):
                break
        lines.append(line.rstrip())
    return lines
