"""Colours code with Pygments, in the classes that Material styles."""

import re
from collections.abc import Iterable
from functools import cache
from html import escape
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
from pygments.token import STANDARD_TYPES, Token
from pygments.util import ClassNotFound

from catalog_gen import limits

_ALIASES = {"jsonc": "json", "jsonl": "json", "yml": "yaml", "env": "bash", "dot": "graphviz", "mdx": "markdown"}
# These take the colour of plain text, and would be most of the markup.
_PLAIN = (Token.Text, Token.Punctuation, Token.Error, Token.Other)
_PLAIN_NAMES = (Token.Name, Token.Name.Other, Token.Literal.Scalar.Plain)
# What opens and closes a comment, a string or a bracket, in any language.
_PAIRS = (
    *(("/*", "*/"), ("/+", "+/"), ("(*", "*)"), ("{-", "-}"), ("{#", "#}"), ("{%", "%}"), ("{{", "}}")),
    *(("<!--", "-->"), ("<![CDATA[", "]]>"), ("<#", "#>"), ("<?", "?>"), ("<%", "%>"), ("#|", "|#"), ("#=", "=#")),
    *(("[[", "]]"), ("[=", "=]"), ("=begin", "\n=end"), ("=pod", "\n=cut"), ("=head", "\n=cut"), ('#"', '"#')),
    *(("@'", "\n'@"), ("<script", "</script"), ("<style", "</style"), ("(", ")"), ("[", "]"), ("{", "}"), ("<", ">")),
)
_HEREDOC = re.compile(r"""<<(?:[-~<]?|[-~<]? (?=['"A-Z]))['"\\]?(\w++)""")
_MOST_UNCLOSED = 64


@cache  # finding a lexer for each block adds a fifth to the time of rendering
def _lexer(language: str) -> Lexer | None:
    try:
        kind = find_lexer_class_by_name(_ALIASES.get(language, language))
    except ClassNotFound:
        return None
    if kind.name == "Python":
        from catalog_gen.render.python_lexer import QuickPythonLexer  # noqa: PLC0415 - lexers are slow to load

        kind = QuickPythonLexer
    return kind(stripnl=False, ensurenl=False)


@cache  # asked for every token, of a few dozen kinds
def _css_class(token: Any) -> str:
    if token in _PLAIN_NAMES or any(parent in _PLAIN for parent in token.split()):
        return ""
    while token not in STANDARD_TYPES and token.parent is not None:
        token = token.parent
    return STANDARD_TYPES[token]


def language_of(file_name: str) -> str:
    lexer = find_lexer_class_for_filename(file_name)
    return next(iter(lexer.aliases), "") if lexer else ""


def _is_slow(code: str) -> bool:
    """Lexers take time in the square of a line's length, and seek the end of all that is unclosed to the last line."""
    if len(code) < limits.HIGHLIGHT_LINE_CHARS // 2:
        return False  # Most blocks are this short, and no lexer can be slow on them.
    lines = code.split("\n")
    if max(map(len, lines)) > limits.HIGHLIGHT_LINE_CHARS:
        return True
    plain = code.replace("<<", "")  # A shift or a heredoc opens no bracket.
    unclosed = [plain.count(opener, plain.rfind(closer) + 1) for opener, closer in _PAIRS]
    for quote in "\"'`":  # A lexer may take an escaped quote to open a string, which only a plain one closes.
        last_plain = code.replace(f"\\{quote}", "  ").rfind(quote)
        unclosed.append(code.count(quote, last_plain + 1))
    ends = {line.strip("\t ;") for line in lines}
    unclosed.append(sum(word not in ends for word in _HEREDOC.findall(code)))
    return max(unclosed) > _MOST_UNCLOSED


def _runs(code: str, language: str, coloured: bool) -> Iterable[tuple[str, str]]:
    """Returns the class and the escaped text of each stretch of one colour."""
    lexer = _lexer(language.lower()) if coloured and language.lower() not in ("", "raw") else None
    if not lexer or _is_slow(code):
        return [("", escape(code, False))]
    runs, name, pieces = [], "", list[str]()
    for token, text in lexer.get_tokens(code):
        if (token_name := _css_class(token)) != name:
            runs.append((name, escape("".join(pieces), False)))
            name, pieces = token_name, []
        pieces.append(text)
    return [*runs, (name, escape("".join(pieces), False))]


def _span(name: str, text: str) -> str:
    return f'<span class="{name}">{text}</span>' if name and text else text


def code_block(code: str, language: str, coloured: bool = True) -> str:
    inner = "".join(_span(name, text) for name, text in _runs(code, language, coloured))
    label = f' data-language="{escape(language[:24])}"' if language else ""
    return f'<div class="highlight cg-code"{label}><pre><code tabindex="0">{inner}</code></pre></div>'


def source_block(code: str, language: str = "") -> str:
    """Renders a whole file, in which line 12 has the id `L12`. The stylesheet draws the numbers."""
    inner = "".join(
        "\n".join(_span(name, piece) for piece in text.split("\n")) if name else text
        for name, text in _runs(code, language, coloured=True)
    )
    lines = inner.removesuffix("\n").split("\n", limits.NUMBERED_LINES)
    rest = f"{lines.pop()}\n" if len(lines) > limits.NUMBERED_LINES else ""
    inner = "".join([f'<span id="L{number}">{line}\n</span>' for number, line in enumerate(lines, 1)]) + rest
    return f'<div class="highlight cg-code cg-source"><pre><code tabindex="0">{inner}</code></pre></div>'
