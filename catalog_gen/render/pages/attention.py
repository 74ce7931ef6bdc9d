"""The figures at the top of the overview, each linked to what it counts."""

from collections import Counter, defaultdict

from msgspec import Struct

from catalog_gen.model import rules
from catalog_gen.render.pages.causes import REJECTED, Causes
from catalog_gen.render.pages.filters import Ownership, whose
from catalog_gen.render.pages.health import concern_url
from catalog_gen.render.pages.views import Views

_REJECTIONS = f"&consequence={REJECTED}"
_NOUNS = {
    "": "",
    f"&rule={rules.NEVER_LOADED.name}": "never-loaded skill",
    _REJECTIONS: "rejection",
    f"&rule={rules.SHADOWED.name}": "name conflict",
    f"&rule={rules.TRIGGER_CLASH.name}": "trigger clash",
    f"&rule={rules.DRIFTED_COPY.name}": "drifted copy",
}
_SEVERITIES = "error", "warning"  # A note needs no attention.


class Figure(Struct, frozen=True):
    noun: str
    url: str
    counts: Counter[tuple[Ownership, ...]]  # They are counted by owner, so that a filter can count them again.


def figures(views: Views, causes: Causes) -> list[Figure]:
    counts: dict[tuple[str, str], Counter[tuple[Ownership, ...]]] = defaultdict(Counter)
    for finding in views.snapshot.findings:
        if finding.severity in _SEVERITIES:
            ownerships = causes.case(finding).ownerships
            for query in ("", f"&rule={finding.rule}", *([_REJECTIONS] if finding.is_rejection else [])):
                counts[finding.severity, query][ownerships] += 1
    page = views.urls.href(views.urls.report("findings"))
    found = [
        Figure(noun or severity, f"{page}?severity={severity}{query}#cg-findings", counts[severity, query])
        for query, noun in _NOUNS.items()
        for severity in _SEVERITIES
    ]
    unused = (each.skill for each in (views.checkups if views.snapshot.usage else ()) if "unused" in each.concerns)
    found.append(
        Figure("unused skill", concern_url(views, "unused"), Counter((whose(views, each),) for each in unused))
    )
    return [figure for figure in found if figure.counts]
