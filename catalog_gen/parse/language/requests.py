"""The example requests that an author keeps in a skill's `evals/`."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from catalog_gen.model.index import RequestEntry
from catalog_gen.model.skills import Bundle, BundledFile
from catalog_gen.parse.decode import decode
from catalog_gen.text import printable, shorten

MOST_REQUESTS, _LONGEST_REQUEST = 100, 1000


class Examples(NamedTuple):
    requests: tuple[RequestEntry, ...]
    left_out: int  # those over the limit
    unread: tuple[str, ...]  # a sentence on each file that could not be read


def is_evals_file(file: BundledFile) -> bool:
    return file.folder == "evals" and file.name.endswith(".json")


def examples_in(bundle: Bundle) -> Examples:
    """Files that test triggering come first, so the limit spares them and they settle a contradiction."""
    found: dict[str, bool] = {}
    unread = []
    for file in sorted(filter(is_evals_file, bundle.files), key=lambda file: file.name == "evals.json"):
        try:
            content = json.loads(decode(file.shown)[0])
        except (ValueError, RecursionError) as error:
            where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            why = f"is not valid JSON{where}. Correct it" if file.is_text else "is too large, or not text. Split it"
            unread.append(f"`{file.path}` {why}, so that its requests are read.")
            continue
        own = list(_requests(content))
        if not own and file.name == "evals.json":
            unread.append(f"`{file.path}` lists no request. Give each item a `prompt`.")
        for text, should_trigger in own:
            found.setdefault(shorten(printable(text.strip()), _LONGEST_REQUEST), should_trigger)
    requests = [RequestEntry(text=text, should_trigger=should) for text, should in found.items() if text]
    return Examples(tuple(requests[:MOST_REQUESTS]), len(requests[MOST_REQUESTS:]), tuple(unread))


def _requests(content: object) -> Iterator[tuple[str, bool]]:
    """JSON of any other shape may be a test's data."""
    items = content.get("evals") if isinstance(content, dict) else content
    for item in items if isinstance(items, list) else ():
        match item:
            case {"query": str(text), "should_trigger": bool(should)}:
                yield text, should
            case {"prompt": str(text)}:
                yield text, item.get("should_trigger") is not False
