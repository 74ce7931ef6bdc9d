"""The Jinja environment. Escaping is on, and a skill's text is only ever a value in it."""

import re
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from jinja2 import BytecodeCache, ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from catalog_gen.cache import read_cached, write_cached
from catalog_gen.model.sources import from_elsewhere
from catalog_gen.model.urls import ROOT
from catalog_gen.text import byte_size, count, series, shorten

TEMPLATES = Path(str(files("catalog_gen.site_templates")))


class CompiledTemplates(BytecodeCache):
    """Spares each build the compiling of templates. Jinja itself checks that a template has not changed."""

    def load_bytecode(self, bucket: Bucket) -> None:
        if code := read_cached(f"template {bucket.key}"):
            bucket.bytecode_from_string(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        write_cached(f"template {bucket.key}", bucket.bytecode_to_string())


COMPILED = CompiledTemplates()


@lru_cache(maxsize=1024, typed=True)  # Most sentences stand on every skill's page.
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
