"""Pygments' Python lexer with shortcuts for the commonest tokens. It gives the same colours in a quarter of the time.

Most code in skills is Python, and the lexer tries some fifty rules before it finds that a word is a plain name.
"""

import keyword
from typing import Any, ClassVar

from pygments.lexer import inherit, words
from pygments.lexers.python import PythonLexer
from pygments.regexopt import regex_opt
from pygments.token import Comment, Operator, String, Text


def _coloured_names() -> set[str]:
    names = {*keyword.kwlist, "match", "case", "lazy", "self", "cls", "Ellipsis", "NotImplemented"}
    for rules in PythonLexer.tokens.values():
        for rule in rules:
            if isinstance(rule, tuple) and isinstance(rule[0], words):
                names.update(rule[0].words)
    return names


# Before a quote, a name may be a string's prefix.
_NAME = rf"""\b(?!{regex_opt(sorted(_coloured_names()))}\b)[A-Za-z_][A-Za-z0-9_]*+(?![^\0-\x7f]|["'])"""
# The rules for docstrings and `match` start at a line's indentation.
_SPACE = r"""[ ]++(?![rRuUbB]{0,2}(?:\"\"\"|''')|match|case|\t)"""
_PLAIN = rf"(?:{_NAME}|{_SPACE}|[\n()\[\]{{}},;]|:(?!=))++"


class QuickPythonLexer(PythonLexer):
    tokens: ClassVar[dict[str, Any]] = {
        "root": [
            (_PLAIN, Text),
            (r"[-~+/*%=<>&^|]++|\.(?!\d)", Operator),
            (r"""'(?!'')[^\\'%{\n]*+'""", String.Single),
            (r'''"(?!"")[^\\"%{\n]*+"''', String.Double),
            (r"#(?!!).*", Comment.Single),
            inherit,
        ]
    }
