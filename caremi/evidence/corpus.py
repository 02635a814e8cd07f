"""One corpus, ready to search: its passage store and index, built or reused in the cache."""

import json
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from caremi.evidence.changes import Changes, write_changes
from caremi.evidence.index import Index, bigrams
from caremi.evidence.passage_store import PassageStore, joined, write_store
from caremi.evidence.passage_tables import cut_file
from caremi.evidence.postings import Postings, Terms, write_postings
from caremi.evidence.storage import numbers, read_table, replacing
from caremi.inputs.digests import code_digest, digest
from caremi.schemas.base import content_id

_STORE, _NAMES, _CHANGES = "passages.arrow", "names.json", "changes.json"
_PART = 1000  # passages whose terms are listed at a time
_MOST_GROWTH = 0.1  # past this share, sorting all passages again is quicker than inserting the new ones


class CorpusFiles:
    """A corpus's files by their content, and the place of its index in the cache."""

    def __init__(self, name: str, paths: Sequence[Path], cache_folder: Path) -> None:
        self.name = name
        self.by_content: dict[str, list[Path]] = defaultdict(list)
        for path in sorted(set(paths), key=lambda path: (path.name, path)):
            self.by_content[digest(path)[:24]].append(path)
        self.folder = cache_folder / f"{content_id(name)}-{code_digest('evidence', 'language', 'inputs')}"
        self.names = _names(self.by_content)
        self.state = content_id(json.dumps(self.names, sort_keys=True))
        self.built = self.folder / f"index-{self.state}"

    def cut(self, wait: bool = True) -> dict[str, Path]:
        """Each content's table of passages. Processes that call this at once share the files between them."""
        (cuts := self.folder / "files").mkdir(parents=True, exist_ok=True)
        tables = {content: cuts / f"{content}.arrow" for content in self.by_content}
        for content, (path, *_) in sorted(self.by_content.items(), key=lambda each: -each[1][0].stat().st_size):
            cut_file(path, tables[content], wait)
        return tables


class Corpus:
    """Create it only while holding the cache's lock, since it may build files there."""

    def __init__(self, files: CorpusFiles, date: str | None = None) -> None:
        self.name, self.folder, self.state, self.built = files.name, files.folder, files.state, files.built
        if not self.built.exists():
            for outdated in set(self.folder.parent.glob(f"{content_id(self.name)}-*")) - {self.folder}:
                shutil.rmtree(outdated, ignore_errors=True)
            _build(files)
        self.store = PassageStore(self.name, files.names, self.built / _STORE, date)
        self.index = Index(self.built, self.name)
        self._holding_character = cache(self._scan)

    def passages_with(self, terms: Sequence[str], limit: int) -> list[tuple[int, str]]:
        """Keys and searchable passages, lowest key first. A term in the headings alone does not count."""
        grams = sorted({gram for term in terms for gram in bigrams(term)}, key=lambda g: (self.index.frequency(g), g))
        found: list[tuple[int, str]] = []
        read, wanted = 0, 2 * limit
        while True:
            keys = self.index.holding(grams[:5], wanted) if grams else self._holding_character(terms[0])[:wanted]
            for key, text in zip(keys[read:], self.store.texts(keys[read:]), strict=True):
                body = text.partition("\n")[2]
                if all(term in body for term in terms):
                    found.append((key, body))
            if len(found) >= limit or len(keys) < wanted:
                return found[:limit]
            read, wanted = wanted, wanted * 8

    def changes_since(self, state: str) -> Changes | None:
        """None unless that was its last state, and little has changed."""
        changes = Changes.load(self.built / _CHANGES)
        return changes if changes and changes.since == state else None

    def _scan(self, character: str) -> list[int]:
        import pyarrow.compute as pc  # slow to import, and only a search for single characters needs it

        return sorted(self.store.keys[pc.match_substring(self.store.searchable, character).to_numpy()].tolist())


def _names(files: Mapping[str, Sequence[Path]]) -> dict[str, list[str]]:
    """wikiextractor writes a wiki_00 in every folder, so a name that recurs is given with its folder."""
    uses = Counter(path.name for paths in files.values() for path in paths)
    return {
        content: [path.name if uses[path.name] == 1 else f"{path.parent.name}/{path.name}" for path in paths]
        for content, paths in files.items()
    }


def _build(files: CorpusFiles) -> None:
    cut, built = files.cut(), files.built
    earlier = sorted(built.parent.glob("index-*"))
    table = joined({content: read_table(path) for content, path in cut.items()})
    with replacing(earlier, built) as folder, ThreadPoolExecutor(1) as thread:
        stored = thread.submit(write_store, table, folder / _STORE)
        keys, growing = numbers(table, "key"), None
        is_due = np.ones(len(keys), bool)
        for indexed in map(Postings.load, earlier[:1]):
            is_new = ~np.isin(keys, indexed.keys, assume_unique=True)
            # If passages were only added, the old index can grow.
            if len(keys) - len(indexed.keys) == is_new.sum() <= _MOST_GROWTH * len(keys):
                growing, is_due = indexed, is_new
        terms = _terms(table, is_due)
        del table  # so that the files are unmapped before the sort
        write_postings(terms, folder, growing)
        stored.result()
        (folder / _NAMES).write_text(json.dumps(files.names), encoding="ascii")
        for old in earlier[:1]:
            both = (old, folder)
            stores = [PassageStore("", json.loads((each / _NAMES).read_bytes()), each / _STORE) for each in both]
            write_changes(old.name.removeprefix("index-"), stores, list(map(Index, both)), folder / _CHANGES)
    for path in set(built.with_name("files").iterdir()) - set(cut.values()):
        path.unlink(missing_ok=True)


def _terms(table: pa.Table, wanted: NDArray[np.bool_]) -> Iterator[Terms]:
    keys, texts = numbers(table, "key"), table["searchable"]
    for at in range(0, len(keys), _PART):
        if (own := wanted[at : at + _PART]).any():
            chosen = list(compress(texts[at : at + _PART].to_pylist(), own.tolist()))
            yield Terms.of_bigrams(keys[at : at + _PART][own].tolist(), chosen)
