"""The shortcuts in the Python lexer change no colour."""

import random
from pathlib import Path

from pygments.lexers.python import PythonLexer

from catalog_gen.render import highlight

TOKENS = """
    name _x é xé 1 1e5 .5 0x1f r b f rb u self print len match case lazy def class from import as in not None yield
    __init__ ValueError @ . , : := = == != - -> * % { } ( ) [ ] ; # #! ' " ''' \"\"\" \\ %s {0}
"""
PIECES = [*TOKENS.split(), " ", " ", "    ", "\t", "\n", "\n", "\n    "]


def test_python_is_coloured_as_by_the_stock_lexer(monkeypatch):
    chance = random.Random(0)
    texts = ["".join(chance.choices(PIECES, k=12)) for _ in range(3000)]
    texts += [path.read_text("utf-8") for path in Path(highlight.__file__).parent.glob("*.py")]
    quick = [highlight.code_block(text, "python") for text in texts]
    stock = PythonLexer(stripnl=False, ensurenl=False)
    monkeypatch.setattr(highlight, "_lexer", lambda _: stock)
    assert [text for text, html in zip(texts, quick, strict=True) if highlight.code_block(text, "python") != html] == []
