"""All passages of one corpus, in a table on disk."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from caremi.evidence.passage_tables import COLUMNS, SHORTEST
from caremi.evidence.storage import CHUNK, column_of, noted, notes_of, numbers, read_table, table_of, write_tables
from caremi.language.clauses import sentence_span
from caremi.schemas.base import content_id
from caremi.schemas.evidence import CorpusCount, Evidence, Support
from caremi.schemas.rows import Origin
from caremi.schemas.steps import Drop

_REACH = 2  # passages on either side
_MARKDOWN_MARKS = re.compile("^#{1,6} +", re.MULTILINE)
_PAGE_GAP = re.compile(r"[\n\f]{3,}|\n?\f\n?")
_PREFERENCE = ["date", "text", "heading", "title", "url"]
_DETAILS = {
    "too_short": f"Under {SHORTEST} characters.",
    "repeat": "The same text stands elsewhere in the corpus.",
    "quoted_myth": "It only quotes a myth or hearsay.",
}


class PassageStore:
    """Passages are addressed by key, which depends on their content alone."""

    def __init__(self, corpus: str, files: Mapping[str, Sequence[str]], path: Path, date: str | None = None) -> None:
        """`files` has the names of the files with each content. `date` is for documents that give none."""
        self.corpus, self._files = corpus, files
        self._table = table = read_table(path)
        if date:
            self._table = table.set_column(table.column_names.index("date"), "date", table["date"].fill_null(date))
        self.keys: NDArray[np.int64] = numbers(self._table, "key")
        self.searchable = self._table["searchable"]
        self._contents = sorted(files)
        self._text = lru_cache(50_000)(lambda key: self.searchable[self._place_of[key]].as_py())

    def __len__(self) -> int:
        return len(self.keys)

    def __contains__(self, key: int) -> bool:
        return key in self._place_of

    def texts(self, keys: Sequence[int]) -> list[str]:
        """Searchable headings and passage, on a line each."""
        return list(map(self._text, keys))

    def around(self, key: int) -> tuple[list[int], list[int]]:
        """Keys of the passages that stand just before and just after one in its document, nearest first."""
        first = last = place = self._place_of[key]
        while place - first < _REACH and self._follows[first]:
            first -= 1
        while last - place < _REACH and self._follows[last + 1]:
            last += 1
        return self.keys[first:place].tolist()[::-1], self.keys[place + 1 : last + 1].tolist()

    def written(self, key: int) -> str:
        """A passage as its file has it."""
        return str(self._shown["text"][self._place_of[key]].as_py())

    def all_written(self) -> Iterator[tuple[int, str, str]]:
        """The key, headings and text of every passage."""
        for batch in self._table.select(["key", "heading", "text"]).to_batches(CHUNK):
            yield from zip(*batch.to_pydict().values(), strict=True)

    def files(self) -> Iterator[tuple[tuple[str, str, bytes], range]]:
        """For each file, its name, content and keys, by which it is known to be unchanged; and its passages' places."""
        edges = np.searchsorted(self._numbers["content"], np.arange(len(self._contents) + 1)).tolist()
        for content, start, end in zip(self._contents, edges, edges[1:], strict=False):
            yield (self._files[content][0], content, self.keys[start:end].tobytes()), range(start, end)

    def records(self, name: str, places: range) -> Iterator[tuple[Any, ...]]:
        """All that can be read of the passages of the file with this name, and their order."""
        columns = self._table.slice(places.start, len(places)).drop_columns(["searchable", "turn", "content"])
        own = slice(places.start, places.stop)
        earlier = [0, *self.keys[own].tolist()]
        return zip(repeat(name), self._follows[own], earlier, *columns.to_pydict().values())

    def evidence(
        self, key: int, sentence: int | tuple[int, int] | None, support: Support, before: int = 0, after: int = 0
    ) -> Evidence:
        """A passage as `Evidence`, joined with `before` and `after` of its neighbours, and with `sentence` marked."""
        place, shown = self._place_of[key], self._shown
        text = shown["text"][place].as_py()
        start, end = sentence_span(text, sentence) if isinstance(sentence, int) else sentence or (0, 0)
        if start < (prose := self._numbers["prose"].item(place)) < end:
            start = prose
        parts = [text[:start], text[start:end], text[end:]]
        for at in range(place, place - before, -1):
            parts[0] = shown["text"][at - 1].as_py() + shown["gap"][at].as_py() + parts[0]
        for at in range(place + 1, place + 1 + after):
            parts[2] += shown["gap"][at].as_py() + shown["text"][at].as_py()
        parts = [_MARKDOWN_MARKS.sub("", part) if "#" in part else part for part in parts]
        parts = [_PAGE_GAP.sub("\n", part) if "\n\n\n" in part or "\f" in part else part for part in parts]
        text = "".join(parts)
        file = self._files[self._contents[self._numbers["content"].item(place)]][0]
        return Evidence(
            id=content_id("".join(text.split())),
            corpus=self.corpus,
            ref=f"{file}:{self._numbers['row'].item(place - before)}",
            text=text,
            sentence=None if sentence is None else (len(parts[0]), len(text) - len(parts[2])),
            support=support,
            heading=shown["heading"][place].as_py() or None,
            **{name: shown[name][place].as_py() for name in self._described},
        )

    @cached_property
    def count(self) -> CorpusCount:
        drops = []
        for content, notes in notes_of(self._table).items():
            for copy, name in enumerate(self._files[content]):
                repeats = notes["passages"] if copy else notes["passages"] - notes["kept"]
                for reason, rows in (notes | {"repeat": repeats}).items():
                    if reason in _DETAILS and rows:
                        drops.append(Drop(Origin(self.corpus, name, 0), reason, _DETAILS[reason], rows))
                drops += [Drop(Origin(self.corpus, name, row), *why) for row, *why in notes["bad_rows"]]
        files = sum(map(len, self._files.values()))
        return CorpusCount(corpus=self.corpus, files=files, kept=len(self), drops=tuple(sorted(drops)))

    @cached_property
    def furniture(self) -> frozenset[str]:
        """The lines that were left out as page numbers and running headers."""
        return frozenset(line for notes in notes_of(self._table).values() for line in notes["furniture"])

    @cached_property
    def dates(self) -> dict[int, str]:
        """The date of each dated passage, by key."""
        column = self._table["date"]
        if column.null_count == len(self):
            return {}
        return {key: date for key, date in zip(self.keys.tolist(), column.to_pylist(), strict=True) if date}

    @cached_property
    def _place_of(self) -> dict[int, int]:
        return dict(zip(self.keys.tolist(), range(len(self)), strict=True))

    @cached_property
    def _shown(self) -> dict[str, Any]:
        return {name: self._table[name] for name in ("text", "gap", "heading", "title", "url", "date")}

    @cached_property
    def _described(self) -> list[str]:
        return [name for name in ("title", "url", "date") if self._shown[name].null_count < len(self)]

    @cached_property
    def _numbers(self) -> dict[str, NDArray[np.int64]]:
        return {name: numbers(self._table, name) for name in ("row", "turn", "prose", "content")}

    @cached_property
    def _follows(self) -> bytes:
        """For each place, whether its passage continues the one before."""
        follows = (np.diff(self._numbers["turn"]) == 1) & (np.diff(self._numbers["content"]) == 0)
        return b"".join([b"\0", follows.tobytes(), b"\0"])


def joined(tables: Mapping[str, pa.Table]) -> pa.Table:
    """The files' tables as one, without a copy. Of passages with the same text and headings, the newest stays."""
    contents = sorted(tables)
    table = pa.concat_tables([table_of({}, COLUMNS), *(tables[content] for content in contents)])
    file_numbers = np.repeat(np.arange(len(contents)), [len(tables[content]) for content in contents])
    table = table.append_column("content", column_of(file_numbers, pa.int64()))
    keys = numbers(table, "key")
    _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    keep = sizes[group] == 1
    repeated = np.flatnonzero(~keep)
    if len(repeated):
        columns = [table[name] for name in _PREFERENCE]
        ranks = [[column[place].as_py() or "" for column in columns] for place in repeated.tolist()]
        ranked = sorted(zip(ranks, (-repeated).tolist(), strict=True))
        keep[list({keys[-place]: -place for _, place in ranked}.values())] = True
    kept = np.bincount(file_numbers[keep], minlength=len(contents)).tolist()
    notes = {content: notes_of(tables[content]) | {"kept": n} for content, n in zip(contents, kept, strict=True)}
    runs = np.flatnonzero(np.diff(keep, prepend=False, append=False)).reshape(-1, 2).tolist()
    table = pa.concat_tables([table[:0], *(table[start:end] for start, end in runs)])
    return table.replace_schema_metadata(noted(notes))


def write_store(table: pa.Table, path: Path) -> None:
    # Many small chunks would slow every look-up, and large ones take fresh memory.
    write_tables(table.schema, (table.slice(at, CHUNK).combine_chunks() for at in range(0, len(table), CHUNK)), path)
