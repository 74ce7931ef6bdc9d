"""Colours code with Pygments, in the classes that Material styles."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from html import escape
from itertools import groupby

from pygments.lexer import DelegatingLexer, Lexer, RegexLexer
from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name
from pygments.token import STANDARD_TYPES, Token, _TokenType
from pygments.util import ClassNotFound

from catalog_gen import limits

_ALIASES = {"jsonc": "json", "jsonl": "json", "yml": "yaml", "env": "bash", "dot": "graphviz", "mdx": "markdown"}
# These take the colour of plain text, and would be most of the markup.
_PLAIN: tuple[_TokenType, ...] = (Token.Text, Token.Punctuation, Token.Error, Token.Other)
_PLAIN_NAMES = (Token.Name, Token.Name.Other, Token.Literal.Scalar.Plain)


_REPEAT = re.compile(r"[*+]|,}")
_PIECE = re.compile(rf".{{1,{limits.HIGHLIGHT_TOKEN_CHARS}}}(?:\n|\Z)", re.S)
_Matcher = Callable[[str, int, int], re.Match[str] | None]


@cache  # finding a lexer for each block adds a fifth to the time of rendering
def _lexer(language: str, for_long_code: bool) -> Lexer | None:
    try:
        lexer = get_lexer_by_name(_ALIASES.get(language, language), stripnl=False, ensurenl=False)
    except ClassNotFound:
        return None
    if for_long_code:
        _limit_tokens(lexer)
    return lexer


def _limit_tokens(lexer: Lexer) -> None:
    """Otherwise each comment or string that is never closed is searched to the end of the code.

    Colouring the code in pieces would lose the lexer's state at every cut. Pygments has no setting for this.
    """
    if isinstance(lexer, DelegatingLexer):
        _limit_tokens(lexer.root_lexer)
        _limit_tokens(lexer.language_lexer)
    elif isinstance(lexer, RegexLexer):
        states = lexer._tokens.items()  # type: ignore[attr-defined]
        vars(lexer)["_tokens"] = {name: [(_limited(match), *rest) for match, *rest in rules] for name, rules in states}


def _limited(match: _Matcher) -> _Matcher:
    reach = limits.HIGHLIGHT_TOKEN_CHARS
    pattern = getattr(getattr(match, "__self__", None), "pattern", "*")
    if not _REPEAT.search(pattern):  # Most rules are keywords and operators, which cannot run on.
        return match

    def limited(code: str, start: int, end: int = sys.maxsize) -> re.Match[str] | None:
        return match(code, start, start + reach if start + reach < end else end)

    return limited


def _tokens(lexer: Lexer, code: str) -> Iterator[tuple[_TokenType, str]]:
    """Other lexers, mostly of console sessions, have no rules to limit. They go by lines, so cuts do little harm."""
    for piece in [code] if isinstance(lexer, RegexLexer | DelegatingLexer) else _PIECE.findall(code):
        yield from lexer.get_tokens(piece)


@cache  # asked for every token, of a few dozen kinds
def _css_class(token: _TokenType) -> str:
    if token in _PLAIN_NAMES or any(parent in _PLAIN for parent in token.split()):
        return ""
    while token not in STANDARD_TYPES and token.parent is not None:
        token = token.parent
    return STANDARD_TYPES[token]


def language_of(file_name: str) -> str:
    lexer = find_lexer_class_for_filename(file_name)
    return next(iter(lexer.aliases), "") if lexer else ""


def _runs(code: str, language: str, coloured: bool) -> Iterable[tuple[str, str]]:
    """Each stretch of one colour: its class, and its escaped text."""
    is_long = len(code) > limits.HIGHLIGHT_TOKEN_CHARS
    lexer = _lexer(language.lower(), is_long) if coloured and language.lower() not in ("", "raw") else None
    # Some lexers take time in the square of a line's length.
    if not lexer or max(map(len, code.split("\n"))) > limits.HIGHLIGHT_LINE_CHARS:
        return [("", escape(code, False))]
    runs = groupby(_tokens(lexer, code), key=lambda token: _css_class(token[0]))
    return ((name, escape("".join(text for _, text in run), False)) for name, run in runs)


def _span(name: str, text: str) -> str:
    return f'<span class="{name}">{text}</span>' if name and text else text


def code_block(code: str, language: str, coloured: bool = True) -> str:
    inner = "".join(_span(name, text) for name, text in _runs(code, language, coloured))
    label = f' data-language="{escape(language[:24])}"' if language else ""
    return f'<div class="highlight cg-code"{label}><pre><code tabindex="0">{inner}</code></pre></div>'


def source_block(code: str, language: str = "") -> str:
    """A whole file, in which line 12 has the id `L12`. The stylesheet draws the numbers."""
    inner = "".join(
        "\n".join(_span(name, piece) for piece in text.split("\n")) if name else text
        for name, text in _runs(code, language, coloured=True)
    )
    lines = inner.removesuffix("\n").split("\n", limits.NUMBERED_LINES)
    rest = f"{lines.pop()}\n" if len(lines) > limits.NUMBERED_LINES else ""
    inner = "".join([f'<span id="L{number}">{line}\n</span>' for number, line in enumerate(lines, 1)]) + rest
    return f'<div class="highlight cg-code cg-source"><pre><code tabindex="0">{inner}</code></pre></div>'
