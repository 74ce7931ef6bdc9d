"""What `update` did to each source, above the review."""

import json
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from catalog_gen.hosts.quoting import code_span, fitting_list, spelt_out
from catalog_gen.hosts.report import inert
from catalog_gen.hosts.review_report import review_as_json, review_as_markdown, review_as_text
from catalog_gen.model.lock import Move
from catalog_gen.model.review import Review
from catalog_gen.render.formats import to_json
from catalog_gen.text import count

_NO_SOURCE = "There is no git source or fetched plugin to lock."
_MOST_BYTES = 4_000  # The list of sources may take this much of a pull request's text.


def update_as_json(moves: Sequence[Move], review: Review) -> str:
    return to_json({"lock": moves, **json.loads(review_as_json(review))})


def update_as_text(moves: Sequence[Move], review: Review) -> str:
    lines = [_line(move, spelt_out) for move in moves] or [_NO_SOURCE]
    return inert("\n".join(lines)) + "\n\n" + review_as_text(_without_commits(review))


def update_as_markdown(moves: Sequence[Move], review: Review) -> str:
    sources = inert(fitting_list([_line(move, code_span) for move in moves], _MOST_BYTES)) or _NO_SOURCE
    return review_as_markdown(_without_commits(review), above=f"## Sources\n\n{sources}\n\n")


def _without_commits(review: Review) -> Review:
    """Leaves out the sources' commits, which are printed above the review."""
    leaving_out = (each for each in review.sources if each.new_skills_not_included or each.new_plugins_not_included)
    return replace(review, sources=tuple(replace(each, old_commit="", commit="") for each in leaving_out))


def _line(move: Move, quote: Callable[[str], str]) -> str:
    old, new = quote(move.old[:10]), quote(move.new[:10])
    stays = f"stays at {old}" if move.old else "is not locked, so other commands will stop"
    outcomes = {
        "unreachable": f"unreachable, and {stays}: {quote(move.problem)}",
        "lost": f"upstream has lost {old}. Name this source to move it",
        "moved": f"{old} -> {new}, {_distance(move)}",
        "added": f"newly locked at {new}",
        "dropped": f"no longer needed, and dropped from the lock; it was at {old}",
        "follows": "not locked, since it has `follow: true`",
        "kept": f"not named, and {stays}",
        "current": f"up to date at {new}",
    }
    ref = f" ({quote(move.ref)})" if move.ref else ""
    return f"{quote(move.name)}{ref}: {outcomes[move.outcome]}"


def _distance(move: Move) -> str:
    if move.commits is None:
        return "and the old commit cannot be had, so all of it is reviewed as new"
    undone = f", and {count(move.commits_undone, 'commit')} taken back" if move.commits_undone else ""
    return count(move.commits, "commit") + undone
