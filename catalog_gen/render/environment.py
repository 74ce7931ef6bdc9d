"""The Jinja environment. Escaping is on, and a skill's text is only ever a value in it."""

import re
from importlib.resources import files
from pathlib import Path

from jinja2 import BytecodeCache, ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from catalog_gen.model.sources import from_elsewhere
from catalog_gen.model.urls import ROOT
from catalog_gen.text import byte_size, count, series, shorten

TEMPLATES = Path(str(files("catalog_gen.site_templates")))


class MemoryBytecodeCache(BytecodeCache):
    """Under `serve`, spares every rebuild the compiling of templates that have not changed."""

    def __init__(self) -> None:
        self._compiled: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        if bucket.key in self._compiled:
            bucket.bytecode_from_string(self._compiled[bucket.key])

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._compiled[bucket.key] = bucket.bytecode_to_string()


COMPILED = MemoryBytecodeCache()


def with_code(text: str) -> Markup:
    """Our own messages mark names with backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def make_environment(overrides: str | None) -> Environment:
    """A team's templates come first, and can extend ours as `default/NAME`."""
    ours = FileSystemLoader(TEMPLATES)
    loaders = [*([FileSystemLoader(overrides)] if overrides else []), ours, PrefixLoader({"default": ours})]
    environment = Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=COMPILED,
    )
    environment.filters |= {"code": with_code, "count": count, "series": series, "shorten": shorten, "bytes": byte_size}
    environment.filters["from_elsewhere"] = from_elsewhere
    environment.globals["root"] = ROOT
    return environment
