"""The files that the browser searches: the word index, with a short record of each result that it may show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

from catalog_gen.model.skills import BundledFile, Skill
from catalog_gen.model.snapshot import Collection
from catalog_gen.model.sources import Plugin
from catalog_gen.parse.language.terms import read_terms, searched_files
from catalog_gen.parse.language.wording import Wording
from catalog_gen.parse.language.words import WordCounter
from catalog_gen.query.search.rows import SearchRows, TermsOf, copies_here, flags, name_only_note
from catalog_gen.query.search.shards import index_files
from catalog_gen.query.search.word_index import Indexed, WordIndex
from catalog_gen.render import assets
from catalog_gen.render.pages.views import Views
from catalog_gen.render.reveal import revealed_json
from catalog_gen.text import one_line, printable

_LONGEST_TEXT = 10_000  # Characters of a record in which to look for an excerpt.


@dataclass(frozen=True)
class Record:
    url: str
    title: str
    summary: str = ""
    words: str = ""
    tier: str = ""


class Search:
    def __init__(self, views: Views, pages: Sequence[Record], terms_of: TermsOf, listing: str) -> None:
        """`listing` is the version of the listing's data."""
        self._listing = listing
        self._views, self._terms_of, self._rows = views, terms_of, SearchRows(views.snapshot)
        plugins = views.snapshot.plugins.values()
        self._others = [("plugin", p.id, _plugin(views, p)) for p in plugins]
        self._others += [("collection", c.name, _collection(views, c)) for c in views.snapshot.collections.values()]
        self._others += [("page", page.url, page) for page in pages]
        self._documents: list[Indexed] = []

    def read_words(self) -> list[Indexed]:
        self._documents = self._documents or self._rows.documents(self._terms_of, self._views.snapshot)
        return self._documents

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Returns the files of the word index, by their paths in the site."""
        snapshot, rows, counter = self._views.snapshot, self._rows, WordCounter()
        wordings = (Wording(each.title, each.summary, "", (), (), (), each.words, 0) for _, _, each in self._others)
        others = [Indexed(read_terms(wording, counter), (wording.name,)) for wording in wordings]
        offers = {agent.id: self._offered(agent.id) for agent in snapshot.agents}
        positions = range(len(rows.skills))
        marks = {f"@{agent}": "".join(str(int(at in offered)) for at in positions) for agent, offered in offers.items()}
        return index_files(
            WordIndex(self.read_words(), others),
            {**marks, **self._records(), **self._loaded_records(offers)},
            {
                "scripts": assets.VERSION,
                "listing": self._listing,
                "plugins": len(snapshot.plugins),
                "collections": len(snapshot.collections),
                "agents": [
                    {
                        "id": a.id,
                        "name": a.name,
                        "note": name_only_note(self._views.outcomes, a.id, offers[a.id].values()),
                    }
                    for a in snapshot.agents
                ],
            },
        )

    def _offered(self, agent: str) -> dict[int, Skill]:
        """Returns the skills that `match --agent` names, by the positions of their rows on the site."""
        snapshot = self._views.snapshot
        offered = SearchRows(snapshot, copies_here(snapshot, agent)).offered(self._views.outcomes, agent)
        return {self._rows.position(skill): skill for skill in offered.values()}

    def _loaded_records(self, offers: dict[str, dict[int, Skill]]) -> dict[str, object]:
        """Adds a record, and a pointer to it, wherever an agent loads a variant or a copy of a row's own skill."""
        records: dict[str, object] = {}
        for agent, offered in offers.items():
            for position, skill in offered.items():
                if skill is self._rows.skills[position]:
                    continue
                key = f"{position}/{skill.id}"
                records[f"${position}@{agent}"] = key
                if f"${key}" not in records:
                    records[f"${key}"] = self._skill(skill)
        return records

    def _records(self) -> dict[str, msgspec.Raw]:
        """A skill's files are under a key of their own, since few results need them."""
        records = {}
        for position, skill in enumerate(self._rows.skills):
            records[f"${position}"] = self._skill(skill)
            if files := searched_files(self._views.snapshot.bundles[skill.id]):
                records[f"&{position}"] = _json([self._file(skill, file) for file in files])
        for position, other in enumerate(self._others, len(self._rows.skills)):
            records[f"${position}"] = _other(*other)
        return records

    def _skill(self, skill: Skill) -> msgspec.Raw:
        urls, facts = self._views.urls, skill.facts
        return _json(
            {
                "kind": "skill",
                "id": skill.id,
                "title": skill.name,
                "url": urls.url(urls.skill(skill)),
                "prefix": skill.plugin.name if skill.plugin else "",
                "tier": skill.tier,
                "flags": flags(self._views.snapshot, self._views.outcomes, skill),
                **({"spread": spread} if (spread := self._views.snapshot.spread(skill)) else {}),
                "summary": one_line(f"{facts.description} {facts.when_to_use}")[:_LONGEST_TEXT],
                "body": {"form": "skill", "at": urls.raw(skill, skill.location.file_name, is_text=True)},
            }
        )

    def _file(self, skill: Skill, file: BundledFile) -> dict[str, str]:
        urls, original = self._views.urls, self._views.snapshot.shown_with(skill)
        return {
            "path": printable(file.path),
            "url": urls.url(urls.file(original, file.path)),
            "form": "markdown" if file.is_markdown else "plain",
            "at": urls.raw(original, file.path, is_text=True),
        }


def _plugin(views: Views, plugin: Plugin) -> Record:
    """A plugin's record leaves out its skills, which are results of their own."""
    names = dict.fromkeys(each.name for each in views.snapshot.components[plugin.id] if each.kind != "skill")
    return Record(views.urls.plugin_url(plugin), plugin.name, plugin.description, ", ".join(names))


def _collection(views: Views, collection: Collection) -> Record:
    names = ", ".join(skill.name for skill in views.snapshot.each(collection.skills))
    return Record(
        views.urls.url(views.urls.collection(collection.name)), collection.name, collection.description, names
    )


def _other(kind: str, id: str, record: Record) -> msgspec.Raw:
    summary, words = (one_line(text[:_LONGEST_TEXT]) for text in (record.summary, record.words))
    body = {"form": "page", "at": record.url} if kind == "page" and words else {"form": "given", "text": words}
    shown = {"kind": kind, "id": id, "title": record.title, "url": record.url}
    return _json(shown | {"prefix": "", "tier": "", "flags": [], "summary": summary, "body": body})


def _json(value: object) -> msgspec.Raw:
    """Escapes `<`, so that the file has no tag whatever type a server gives it."""
    return msgspec.Raw(revealed_json(value).replace(b"<", rb"\u003c"))
