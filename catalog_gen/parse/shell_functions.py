"""Finds what the shell expands inside the functions of a piece of shell code."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""
    (?P<head> (?<![\w:.-]) (?: function[ \t]++[\w:.-]++ (?:[ \t]*+\([ \t]*+\))? | [\w:.-]++[ \t]*+\([ \t]*+\) )
        \s*+[{(] )
    | \\. | (?<!\S)\#[^\n]*+ | (?<!\w)'[^']*+' | "(?:[^"\\]|\\.)*+"? | [{}()] | \$\d
    """,
    re.VERBOSE | re.DOTALL,
)
_PARAMETER = re.compile(r"""\\.|\bg?awk\b[^'\n]{0,80}+'[^']*+'|(\$\d)(?!\w)""")


def function_parameters(code: str) -> Iterator[int]:
    """Yields the offset of each parameter such as `$1`. One in single quotes belongs to another program, like awk."""
    depth, brackets = 0, "{}"
    for token in _TOKEN.finditer(code):
        text = token[0]
        if token["head"] and not depth:
            depth, brackets = 1, "{}" if text.endswith("{") else "()"
        elif not depth:
            continue
        elif text.startswith(('"', "$")):
            yield from (token.start() + each.start() for each in _PARAMETER.finditer(text) if each[1])
        elif token["head"] or len(text) == 1:
            depth += text.endswith(brackets[0]) - (text == brackets[1])
