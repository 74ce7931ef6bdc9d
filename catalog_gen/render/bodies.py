"""Renders many texts on every core, and remembers the results between builds."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain

import msgspec

from catalog_gen.cache import ContentCache
from catalog_gen.progress import track
from catalog_gen.render.markup import Rendered, Text, render
from catalog_gen.workers import in_parallel

# Below this, starting processes and filling a cache cost more than they save.
MANY_TEXTS = 100


def _packed(text: Text) -> bytes:
    """One emoji makes a string take four bytes for each character, so results are kept as bytes."""
    return msgspec.msgpack.encode(render(text))


def _all_packed(texts: Sequence[Text]) -> list[bytes]:
    return list(map(_packed, texts))


class Bodies:
    def __init__(self) -> None:
        self._rendered: dict[Text, bytes] = {}
        self._awaited: dict[Text, str] = {}  # with their keys in the cache
        self._results: Iterator[bytes] = iter(())
        self._children = ExitStack()
        self._has_started = False
        self._most_kept = MANY_TEXTS
        self._cache = ContentCache("bodies")

    def carried_over(self) -> "Bodies":
        """For a preview's next build. Each edit adds a text, so the oldest go once there are more than a site's."""
        bodies = Bodies()
        bodies._rendered, bodies._most_kept = dict(list(self._rendered.items())[-self._most_kept :]), self._most_kept
        return bodies

    def __getitem__(self, text: Text) -> Rendered:
        if text not in self._rendered:
            self._rendered[text] = _packed(text)
        return msgspec.msgpack.decode(self._rendered[text], type=Rendered)

    def start(self, texts: Iterable[Text]) -> None:
        """Renders them in other processes, until `finish` or `stop`."""
        self._has_started = True
        shown = dict.fromkeys(texts)
        self._rendered = {text: rendered for text, rendered in self._rendered.items() if text in shown}
        self._most_kept = len(shown) + MANY_TEXTS
        wanted = [text for text in shown if text not in self._rendered]
        self._awaited = self._load(wanted) if len(wanted) >= MANY_TEXTS else {}
        texts = list(self._awaited)
        jobs = [partial(_all_packed, texts[at : at + 16]) for at in range(0, len(texts), 16)]
        self._results = chain.from_iterable(self._children.enter_context(in_parallel(jobs, len(texts) >= MANY_TEXTS)))

    def finish(self, texts: Iterable[Text]) -> None:
        """Waits for those that were started, or else renders these."""
        if not self._has_started:
            self.start(texts)
        amount = len(self._awaited)
        results = track(self._results, amount, "Rendering skills") if amount >= MANY_TEXTS else self._results
        for (text, key), rendered in zip(self._awaited.items(), results, strict=True):
            self._rendered[text] = rendered
            self._cache.put(key, rendered)
        self.stop()
        if amount:
            self._cache.prune()

    def stop(self) -> None:
        self._children.close()
        self._awaited, self._results = {}, iter(())

    def _load(self, texts: Sequence[Text]) -> dict[Text, str]:
        """Returns those that the cache lacks, with their keys."""
        missing = {}
        for text in texts:
            key = self._cache.key(f"{text.file_name}\0{text.content}".encode())
            if data := self._cache.get(key):
                self._rendered[text] = data
            else:
                missing[text] = key
        return missing
