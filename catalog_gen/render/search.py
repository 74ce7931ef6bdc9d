"""The files that the browser searches: the word index, and a small file for each result that it may show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from catalog_gen.model.skills import BundledFile, Skill
from catalog_gen.model.snapshot import Collection
from catalog_gen.model.sources import Plugin
from catalog_gen.model.urls import SEARCH
from catalog_gen.parse.terms import FILE_GROUPS, read_terms, searched_files
from catalog_gen.parse.wording import Wording
from catalog_gen.parse.words import WordCounter
from catalog_gen.query.rows import Rows, TermsOf, flags, name_only_note
from catalog_gen.query.shards import index_files
from catalog_gen.query.word_index import Document, WordIndex
from catalog_gen.render.pages.files import shown_text
from catalog_gen.render.pages.views import Views
from catalog_gen.render.reveal import revealed_json
from catalog_gen.text import one_line, printable

_LONGEST_TEXT = 100_000  # Characters in which to look for an excerpt.


@dataclass(frozen=True)
class Record:
    url: str
    title: str
    summary: str = ""
    words: str = ""
    tier: str = ""


class Search:
    def __init__(self, views: Views, pages: Sequence[Record], terms_of: TermsOf) -> None:
        self._views, self._terms_of, self._rows = views, terms_of, Rows(views.snapshot)
        plugins = views.snapshot.plugins.values()
        self._others = [("plugin", p.id, _plugin(views, p)) for p in plugins]
        self._others += [("collection", c.name, _collection(views, c)) for c in views.snapshot.collections.values()]
        self._others += [("page", page.url, page) for page in pages]

    def make(self, path: str) -> bytes | None:
        make = self.text_files.get(path)
        return make() if make else self._index_files.get(path)

    @cached_property
    def _index_files(self) -> dict[str, bytes]:
        return self.indexer()()

    def indexer(self) -> Callable[[], dict[str, bytes]]:
        """Makes the word index's files. It holds no snapshot, so it can be sent to another process."""
        snapshot, rows, counter = self._views.snapshot, self._rows, WordCounter()
        wordings = (Wording(each.title, each.summary, "", (), (), (), each.words, 0) for _, _, each in self._others)
        others = [Document(read_terms(wording, counter), (wording.name,)) for wording in wordings]
        offers = {agent.id: rows.offered(self._views.outcomes, agent.id) for agent in snapshot.agents}
        positions = range(len(rows.skills))
        return partial(
            index_files,
            WordIndex(rows.documents(self._terms_of), others),
            {f"@{agent}": "".join(str(int(at in offered)) for at in positions) for agent, offered in offers.items()},
            {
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

    @cached_property
    def text_files(self) -> dict[str, Callable[[], bytes]]:
        makers: dict[str, Callable[[], bytes]] = {}
        for position, skill in enumerate(self._rows.skills):
            makers[f"{position}"] = partial(self._skill, skill)
            files = searched_files(self._views.snapshot.bundles[skill.id])
            for group in range(min(len(files), FILE_GROUPS)):
                makers[f"{position}-{group}"] = partial(self._files, skill, files[group::FILE_GROUPS])
        for position, other in enumerate(self._others, len(self._rows.skills)):
            makers[f"{position}"] = partial(_other, *other)
        return {f"{SEARCH}/texts/{name}.json": make for name, make in makers.items()}

    def _text(self, skill: Skill, file: BundledFile | None = None) -> str:
        return one_line(self._views.bodies[shown_text(skill, file)].words[:_LONGEST_TEXT])

    def _skill(self, skill: Skill) -> bytes:
        urls, facts = self._views.urls, skill.facts
        shown = {"kind": "skill", "id": skill.id, "title": skill.name, "url": urls.url(urls.skill(skill))}
        prefix = skill.plugin.name if skill.plugin else ""
        texts = [one_line(f"{facts.description} {facts.when_to_use}"), self._text(skill)]
        notes = flags(self._views.outcomes, skill)
        return _json(shown | {"prefix": prefix, "tier": skill.tier, "flags": notes, "texts": texts})

    def _files(self, skill: Skill, files: Sequence[BundledFile]) -> bytes:
        urls = self._views.urls
        return _json(
            [
                {"path": printable(f.path), "url": urls.url(urls.file(skill, f.path)), "text": self._text(skill, f)}
                for f in files
            ]
        )


def _plugin(views: Views, plugin: Plugin) -> Record:
    """Its skills are results of their own."""
    names = dict.fromkeys(each.name for each in views.snapshot.components[plugin.id] if each.kind != "skill")
    return Record(views.urls.plugin_url(plugin), plugin.name, plugin.description, ", ".join(names))


def _collection(views: Views, collection: Collection) -> Record:
    names = ", ".join(skill.name for skill in views.snapshot.each(collection.skills))
    return Record(
        views.urls.url(views.urls.collection(collection.name)), collection.name, collection.description, names
    )


def _other(kind: str, id: str, record: Record) -> bytes:
    texts = [one_line(text[:_LONGEST_TEXT]) for text in (record.summary, record.words)]
    shown = {"kind": kind, "id": id, "title": record.title, "url": record.url}
    return _json(shown | {"prefix": "", "tier": "", "flags": [], "texts": texts})


def _json(value: object) -> bytes:
    """With no tag in it, whatever type a server gives the file."""
    return revealed_json(value).replace(b"<", rb"\u003c")
