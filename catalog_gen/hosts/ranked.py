"""Prints the answer of `match`, wherever it came from."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import click

from catalog_gen.parse.audit.invisible import visible
from catalog_gen.query.search.ranking import Correction, Match
from catalog_gen.text import one_line, printable, shorten


class Ranked(NamedTuple):
    name: str
    tier: str
    description: str
    flags: Sequence[str]
    match: Match


def print_corrections(corrections: Iterable[Correction]) -> None:
    for typed, used, is_renamed in corrections:
        if is_renamed:
            click.echo(f"`{_plain(typed)}` was renamed to `{_plain(used)}`.", err=True)
        else:
            click.echo(f"No skill has the word `{_plain(typed)}`, so `{_plain(used)}` was used.", err=True)


def print_ranked(ranked: Sequence[Ranked]) -> None:
    for number, (name, tier, description, flags, match) in enumerate(ranked, 1):
        notes = "".join(f"  ({_plain(flag)})" for flag in flags)
        click.echo(visible(f"{number}. {click.style(_plain(name), bold=True)}  {match.score:.1f}  [{tier}]{notes}"))
        click.echo(f"   {shorten(visible(description), 110)}")
        for label, words in (("trigger", [match.trigger]), ("matched", match.words), ("not for", match.against)):
            if any(words):
                click.echo(visible(f"   {label}: {_plain(', '.join(map(str, words)))}"))
    caveat = "A lexical estimate from shared words: a model may choose otherwise."
    click.echo(caveat if ranked else "No skill matches this request.", err=not ranked)


def _plain(text: str) -> str:
    return one_line(printable(text))
