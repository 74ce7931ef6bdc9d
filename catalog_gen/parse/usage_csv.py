"""Reads a CSV file of daily counts, however a spreadsheet saved it. No message quotes a cell, which may be personal."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from catalog_gen.model.usage import COLUMNS, Count
from catalog_gen.parse.decode import decode
from catalog_gen.text import series, slug

_HEADER_WITHIN = 20  # The header may be this many rows down, since a title may be above it.
_FIRST_YEAR = 2000
_EITHER = ("%Y-%m-%d", "%d-%b-%Y", "%d-%b-%y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y")
_DAY_FIRST, _MONTH_FIRST = ("%d-%m-%Y", "%d-%m-%y"), ("%m-%d-%Y", "%m-%d-%y")
_TIME = re.compile(r"[T ]\d\d?:\d\d.*")
_WHOLE = re.compile(r"(\d{1,12}|[1-9]\d{0,2}(?:[,.'’\s]\d{3}){1,3})(?:[.,]00?)?")


class RejectedRow(NamedTuple):
    line: int
    message: str


class _CsvRow(NamedTuple):
    line: int
    cells: Sequence[str]


def read_counts(data: bytes, agents: Collection[tuple[str, str]]) -> tuple[list[Count], list[RejectedRow]]:
    """Returns the counts and the rejected rows. `agents` has the id and the name of each agent."""
    rows = _under_header(decode(data)[0])
    if rows is None:
        return [], [RejectedRow(1, f"The file is not counted: it lacks the header `{','.join(COLUMNS)}`.")]
    ids = {slug(word): id for id, name in agents for word in (name, id)}
    days = _days({row.cells[0] for row in rows if row.cells})
    counts, problems = [], []
    for line, cells in rows:
        try:
            counts.append(_count(line, cells, days, ids))
        except ValueError as error:
            problems.append(RejectedRow(line, f"The row is not counted: {error}."))
    return counts, problems


def _count(line: int, cells: Sequence[str], days: dict[str, date | None], ids: dict[str, str]) -> Count:
    if not cells:
        raise ValueError("its cells do not fit the header, or a quote is not closed")
    when, agent, name, amount = cells
    if when not in days:
        raise ValueError("its date is not of the form YYYY-MM-DD")
    if not (day := days[when]):
        raise ValueError("its date could begin with the day or the month, so write it as YYYY-MM-DD")
    if day.year < _FIRST_YEAR:
        raise ValueError(f"its date is before {_FIRST_YEAR}, which stands for one that was not set")
    if not (id := ids.get(agent) or ids.get(slug(agent))):
        raise ValueError(f"its agent is not {series(dict.fromkeys(ids.values()), 20, 'or')}")
    if not name:
        raise ValueError("it names no skill")
    if not (whole := _WHOLE.fullmatch(amount)):
        raise ValueError("its count is not a whole number, 0 or more")
    return Count(day.toordinal(), id, name, int(re.sub(r"\D", "", whole[1])), line)


def _under_header(text: str) -> list[_CsvRow] | None:
    """Returns the rows below the header. Each has the cells of `COLUMNS`, or none if it cannot be read."""
    lines = io.StringIO(text).readlines()
    for at, line in enumerate(lines[:_HEADER_WITHIN]):
        for delimiter in ",;\t|":
            header = [cell.lower() for row in _rows([line], delimiter, 0) for cell in row.cells]
            if set(COLUMNS) <= set(header):
                return list(_in_column_order(_rows(lines[at + 1 :], delimiter, at + 1), header))
    return None


def _in_column_order(rows: Iterable[_CsvRow], header: list[str]) -> Iterator[_CsvRow]:
    places = [header.index(column) for column in COLUMNS]
    for line, cells in rows:
        fits = len(cells) > max(places) and not any(cells[len(header) :])
        if [cell.lower() for cell in cells] != header:  # The header comes again where files were joined.
            yield _CsvRow(line, [cells[place] for place in places] if fits else ())


def _rows(lines: Sequence[str], delimiter: str, lines_above: int) -> Iterator[_CsvRow]:
    """Reads line by line, so that a stray quote loses only its own row. A leading `'` only marks a cell as text."""
    for number, line in enumerate(lines, lines_above + 1):
        try:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            yield _CsvRow(number, ())
            continue
        cells = [cell.strip().lstrip("\ufeff").removeprefix("'") for cell in cells]
        if any(cells):
            yield _CsvRow(number, cells)


def _days(texts: Collection[str]) -> dict[str, date | None]:
    """Parses the dates. The whole file decides if the day or the month comes first; an ambiguous date gives None."""
    day_first, month_first = _readings(texts, _DAY_FIRST), _readings(texts, _MONTH_FIRST)
    fitting = [own for own, other in ((day_first, month_first), (month_first, day_first)) if own.keys() >= other.keys()]
    if len(fitting) == 1:
        return dict(fitting[0])
    return {text: day if day_first.get(text, day) == day else None for text, day in (day_first | month_first).items()}


def _readings(texts: Iterable[str], formats: Sequence[str]) -> dict[str, date]:
    found = {}
    for text in texts:
        plain = re.sub(r"[/., ]+", "-", _TIME.sub("", text)).rstrip("-")
        ordered = _DAY_FIRST if "." in text else formats  # With dots, the day always comes first.
        for date_format in (*_EITHER, *ordered):
            with suppress(ValueError):
                found[text] = datetime.strptime(plain, date_format).date()
                break
    return found
