"""Caches search results, and repeats a search only if a change to the corpus could alter its result."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from pydantic_core import from_json, to_json

from caremi.evidence.corpus import Corpus
from caremi.evidence.index import Probe
from caremi.evidence.queries import FactSummary, queries_of
from caremi.evidence.search import Search, SearchResult
from caremi.inputs.cache import Cache
from caremi.language.tables import active_extensions
from caremi.schemas.base import content_id
from caremi.schemas.settings import Retrieval


class Entry(NamedTuple):
    state: bytes  # of the corpus; while it lasts, nothing need be searched
    finding: bytes
    trail: bytes


class Dependencies(NamedTuple):
    """What a cached result depends on, by which to tell whether it is still valid."""

    weighed: str  # the texts whose bigrams' rarities it used
    probes: list[Probe]
    neighbours: str  # an id of the passages around those chosen


class CachedSearch:
    def __init__(self, corpus: Corpus, retrieval: Retrieval) -> None:
        self._corpus, self._search = corpus, Search(corpus, retrieval)
        self._settings = retrieval.model_dump_json()
        self._has_probes = retrieval.method == "bigram"

    def results(self, summaries: Sequence[FactSummary]) -> list[SearchResult]:
        ids = [content_id(self._settings, active_extensions().digest, repr(summary[:])) for summary in summaries]
        state = self._corpus.state.encode()
        with closing(Cache[bytes](self._corpus.folder / "findings.sqlite")) as cache:
            known = {id: Entry(*lines.split(b"\n")) for id, lines in cache.get_many(ids).items()}
            behind = {id: entry for id, entry in known.items() if entry.state != state}
            fresh = {id: entry._replace(state=state) for id, entry in behind.items() if self._stands(entry)}
            asked = zip(ids, summaries, strict=True)
            due = {id: summary for id, summary in asked if id not in known or (id in behind and id not in fresh)}
            all_hits = list(map(self._search.hits, queries_of(list(due.values()))))
            for id, hits, finding in zip(due, all_hits, self._search.read(all_hits), strict=True):
                trail = Dependencies(hits.weighed, hits.probes, self._neighbours(finding))
                fresh[id] = Entry(state, to_json(finding), to_json(trail))
            cache.put_many((id, b"\n".join(entry)) for id, entry in fresh.items())
        known |= fresh
        return [SearchResult.from_json(known[id].finding) for id in ids]

    def _stands(self, entry: Entry) -> bool:
        """Whether passages have only been added since, and none of them could alter the result."""
        additions = self._corpus.added_since(entry.state.decode()) if self._has_probes else None
        trail = Dependencies(*from_json(entry.trail))
        return bool(
            additions
            and not additions.reweighs(trail.weighed)
            and not any(map(additions.could_enter, trail.probes))
            and self._neighbours(SearchResult.from_json(entry.finding)) == trail.neighbours
        )

    def _neighbours(self, finding: SearchResult) -> str:
        store = self._corpus.store
        return content_id(repr([snippet.key in store and store.around(snippet.key) for snippet in finding.passages]))
