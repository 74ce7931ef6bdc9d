"""Finds what an installer's record gives away: a login in the source's URL, or a path on its user's machine."""

import re
from collections.abc import Iterator

from catalog_gen.parse.credentials.literals import MASK, masked_command

_RECORD_FILES = ("skills-lock.json", ".skill-lock.json", "agents.lock", "agents.toml")
_IN_RECORD = re.compile(r'\b(?:source|sourceUrl|resolved_url)"?\s*+[:=]\s*+"(?P<value>[^"\n]++)')
_IN_FRONTMATTER = re.compile(r"""(?m)^[ \t]++(?:local-path|github-repo): *+["']?(?P<value>[^"'\r\n]++)""")
_ABSOLUTE = re.compile(r"(?:path:|file:)?(?:[/~\\]|[A-Za-z]:[/\\])")


def sources_in_record(name: str, text: str) -> Iterator[tuple[int, int, str]]:
    """Yields the start, the end and the masked text of each revealing source. A local path is masked whole."""
    if name in _RECORD_FILES:
        found = _IN_RECORD.finditer(text)
    else:
        found = _IN_FRONTMATTER.finditer(text, 0, max(text.find("\n---", 3), 0) if name == "SKILL.md" else 0)
    for source in found:
        shown = MASK if _ABSOLUTE.match(source["value"]) else masked_command(source["value"])
        if shown != source["value"]:
            yield *source.span("value"), shown
