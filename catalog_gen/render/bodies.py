"""Renders many texts on every core, and remembers the results between builds."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain

import msgspec

from catalog_gen.cache import Part, Store
from catalog_gen.progress import track
from catalog_gen.render.markup import Rendered, Text, render
from catalog_gen.workers import batches, in_parallel

# Below this, starting processes and filling a cache cost more than they save.
MANY_TEXTS = 100
_HTML = Part("html", Rendered)


def _content(text: Text) -> bytes:
    return f"{text.file_name}\0{text.content}".encode()


def _packed(text: Text) -> msgspec.Raw:
    """One emoji makes a string take four bytes for each character, so results are kept as bytes."""
    return msgspec.Raw(msgspec.msgpack.encode(render(text)))


def _all_packed(texts: Sequence[Text]) -> list[msgspec.Raw]:
    return list(map(_packed, texts))


class Bodies:
    def __init__(self, store: Store | None = None) -> None:
        self._rendered: dict[Text, msgspec.Raw] = {}
        self._awaited: list[Text] = []
        self._results: Iterator[msgspec.Raw] = iter(())
        self._children = ExitStack()
        self._has_started = False
        self._most_kept = MANY_TEXTS
        self._store = store or Store()

    def carried_over(self, store: Store | None = None) -> "Bodies":
        """For a preview's next build. Each edit adds a text, so the oldest go once there are more than a site's."""
        bodies = Bodies(store)
        bodies._rendered, bodies._most_kept = dict(list(self._rendered.items())[-self._most_kept :]), self._most_kept
        return bodies

    def __getitem__(self, text: Text) -> Rendered:
        if text not in self._rendered:
            self._rendered[text] = _packed(text)
        return _HTML.decode(self._rendered[text])

    def start(self, texts: Iterable[Text]) -> None:
        """Renders them in other processes, until `finish` or `stop`."""
        self._has_started = True
        shown = dict.fromkeys(texts)
        self._rendered = {text: rendered for text, rendered in self._rendered.items() if text in shown}
        self._most_kept = len(shown) + MANY_TEXTS
        wanted = [text for text in shown if text not in self._rendered]
        texts = self._awaited = self._load(wanted) if len(wanted) >= MANY_TEXTS else []
        jobs = [partial(_all_packed, batch) for batch in batches(texts, 16)]
        self._results = chain.from_iterable(self._children.enter_context(in_parallel(jobs, len(texts) >= MANY_TEXTS)))

    def finish(self, texts: Iterable[Text]) -> None:
        """Waits for those that were started, or else renders these."""
        if not self._has_started:
            self.start(texts)
        amount = len(self._awaited)
        results = track(self._results, amount, "Rendering skills") if amount >= MANY_TEXTS else self._results
        for text, rendered in zip(self._awaited, results, strict=True):
            self._rendered[text] = rendered
            self._store.put(_HTML, _content(text), rendered)
        self.stop()

    def stop(self) -> None:
        self._children.close()
        self._awaited, self._results = [], iter(())

    def _load(self, texts: Sequence[Text]) -> list[Text]:
        """Returns those that the store lacks."""
        missing = []
        for text in texts:
            if packed := self._store.packed(_HTML, _content(text)):
                self._rendered[text] = packed
            else:
                missing.append(text)
        return missing
