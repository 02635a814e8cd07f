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

from caremi.evidence.additions import Additions
from caremi.evidence.index import Index, bigrams
from caremi.evidence.passage_store import PassageStore, joined, write_store
from caremi.evidence.passage_tables import cut_file
from caremi.evidence.postings import Postings, Terms, write_postings
from caremi.evidence.storage import numbers, read_table, replacing
from caremi.inputs.digests import code_digest, digest
from caremi.schemas.base import content_id

_STORE, _ADDED = "passages.arrow", "added.json"
_MOST_ADDED = 3000  # passages; past this, most queries are affected and it is quicker to search for all
_MOST_STATES = 20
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
        self.state = content_id(*sorted(self.by_content))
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
        contents = sorted(content for content, copies in files.by_content.items() for _ in copies)
        self.content_id = content_id(*contents, date or "")
        if not self.built.exists():
            for outdated in set(self.folder.parent.glob(f"{content_id(self.name)}-*")) - {self.folder}:
                shutil.rmtree(outdated, ignore_errors=True)
            _build(files.cut(), self.built)
        self.store = PassageStore(self.name, _names(files.by_content), self.built / _STORE, date)
        self.index = Index(self.built)
        self._holding_character = cache(self._scan)
        self.added_since = cache(self._added_since)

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

    def _added_since(self, state: str) -> Additions | None:
        """What was added since an earlier state, if that is all that changed."""
        added = json.loads((self.built / _ADDED).read_bytes()).get(state)
        return None if added is None else Additions(dict(zip(added, self.store.texts(added), strict=True)), self.index)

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


def _build(cut: Mapping[str, Path], built: Path) -> None:
    earlier = sorted(built.parent.glob("index-*"))
    table = joined({content: read_table(path) for content, path in cut.items()})
    with replacing(earlier, built) as folder, ThreadPoolExecutor(1) as thread:
        stored = thread.submit(write_store, table, folder / _STORE)
        keys, growing = numbers(table, "key"), None
        is_new = np.ones(len(keys), bool)
        added_since: dict[str, list[int]] = {}
        for old in earlier[:1]:
            indexed = Postings.load(old)
            is_known = np.isin(keys, indexed.keys, assume_unique=True)
            if is_known.sum() == len(indexed.keys):  # passages were only added, so the old index can grow
                is_new = ~is_known
                growing = indexed if is_new.sum() <= max(_MOST_ADDED, _MOST_GROWTH * len(keys)) else None
                added_since = json.loads((old / _ADDED).read_bytes()) | {old.name.removeprefix("index-"): []}
        terms = _terms(table, is_new if growing else np.ones(len(keys), bool))
        del table  # so that the files are unmapped before the sort
        write_postings(terms, folder, growing)
        stored.result()
        recent, added = list(added_since.items())[-_MOST_STATES:], keys[is_new].tolist()
        added_since = {state: known + added for state, known in recent if len(known) + len(added) <= _MOST_ADDED}
        (folder / _ADDED).write_text(json.dumps(added_since), encoding="ascii")
    for path in set(built.with_name("files").iterdir()) - set(cut.values()):
        path.unlink(missing_ok=True)


def _terms(table: pa.Table, wanted: NDArray[np.bool_]) -> Iterator[Terms]:
    keys, texts = numbers(table, "key"), table["searchable"]
    for at in range(0, len(keys), _PART):
        if (own := wanted[at : at + _PART]).any():
            chosen = list(compress(texts[at : at + _PART].to_pylist(), own.tolist()))
            yield Terms.of_bigrams(keys[at : at + _PART][own].tolist(), chosen)
