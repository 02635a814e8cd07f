"""Turns a corpus file into a table of passages, which is cached under a digest of the file's content."""

from bisect import bisect
from codecs import utf_16_le_encode
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import blake2b
from itertools import accumulate, chain, compress, islice
from operator import add, not_
from pathlib import Path
from typing import Any

import pyarrow as pa
from filelock import FileLock, Timeout

from caremi.evidence.documents import BadRow, Document, documents
from caremi.evidence.headings import SEPARATOR
from caremi.evidence.myths import asserted_heading, without_myths
from caremi.evidence.pages import without_furniture
from caremi.evidence.passages import passages
from caremi.evidence.patients import patient_tags
from caremi.evidence.spelling import all_searchable
from caremi.evidence.storage import CHUNK, noted, table_of, write_table
from caremi.language.en_es import is_spaced

SHORTEST = 8  # characters
_TEXT = pa.large_string()
COLUMNS = pa.schema(
    {
        "key": pa.int64(),  # from `searchable`
        "searchable": _TEXT,  # the headings on one line, the passage on the next
        "row": pa.int64(),
        "turn": pa.int64(),  # one more than that of the passage before it in the document
        "prose": pa.int64(),  # where its heading lines end
        "gap": _TEXT,  # what stands between the passage before and this one
        **dict.fromkeys(("text", "heading", "title", "url", "date"), _TEXT),
    }
)
_STEP = SEPARATOR.strip()  # between searchable headings
_WIDEST_GAP = 40  # characters between passages that still count as neighbours
_SAMPLED = 50  # documents, which show the file's language


def cut_file(source: Path, path: Path, wait: bool = True) -> None:
    """Writes the passages of `source` to `path`, unless they are there or another process is writing them."""
    if not path.exists():
        with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=-1 if wait else 0):
            if not path.exists():
                write_table(_cut(source), path)


def _cut(source: Path) -> pa.Table:
    bad_rows: list[BadRow] = []
    counts: Counter[str] = Counter(too_short=0, quoted_myth=0)
    furniture: set[str] = set()

    def readable() -> Iterator[Document]:
        for found in documents(source):
            if isinstance(found, BadRow):
                bad_rows.append(found)
            elif found.row_ends:  # its reader knew the layout, and has left the furniture out
                yield found
            else:
                text, removed = without_furniture(found.text)
                furniture.update(removed)
                yield found._replace(text=text)

    chunks = [table_of(columns, COLUMNS) for columns in _columns(readable(), counts)]
    table = pa.concat_tables(chunks)
    notes = {"passages": len(table), "bad_rows": bad_rows, "furniture": sorted(furniture), **counts}
    return table.replace_schema_metadata(noted(notes))


def _columns(found: Iterator[Document], counts: Counter[str]) -> Iterator[dict[str, list[Any]]]:
    """A chunk of passages at a time: as Python objects, a whole Wikipedia would not fit."""
    opening = list(islice(found, _SAMPLED))
    en_es = is_spaced(" ".join(document.text[:: 1 + len(document.text) // 500] for document in opening))
    columns: dict[str, list[Any]] = defaultdict(list)
    turn = 0
    for document in chain(opening, found):
        own = _columns_of(document, en_es, turn, counts)
        turn = own["turn"][-1] + 1 if own else turn + 1
        for name, values in own.items():
            columns[name] += values
        if len(columns["key"]) >= CHUNK:
            yield columns
            columns = defaultdict(list)
    yield columns


def _columns_of(document: Document, en_es: bool, turn: int, counts: Counter[str]) -> dict[str, Sequence[Any]]:
    """Its passages' turns follow `turn`."""
    first, whole, title, url, date, rows_are_lines, row_ends = document
    cut = list(passages(whole, title, en_es=en_es))
    written = all_searchable(all_texts := [passage.text for passage in cut])
    bodies = without_myths(all_texts, written)
    is_kept = [len(body) >= SHORTEST for body in bodies]
    for text in compress(written, map(not_, is_kept)):
        counts["too_short" if len(text) < SHORTEST else "quoted_myth"] += 1
    if not any(is_kept):
        return {}
    lines, headings, texts, starts, proses = zip(*compress(cut, is_kept), strict=True)
    above = _searchable_headings(headings)
    marks, bodies = compress(patient_tags(written), is_kept), list(compress(bodies, is_kept))
    spelt = [f"{mark}{_STEP}{above[path]}\n{body}" for mark, path, body in zip(marks, headings, bodies, strict=True)]
    gaps = [whole[end:start] for end, start in zip([0, *map(add, starts, map(len, texts))], starts, strict=False)]
    return {
        "key": [int.from_bytes(blake2b(utf_16_le_encode(text)[0], digest_size=8).digest()) >> 1 for text in spelt],
        "searchable": spelt,
        "row": [first + line * rows_are_lines + bisect(row_ends, at) for line, at in zip(lines, starts, strict=True)],
        "turn": list(accumulate([1 if len(gap) <= _WIDEST_GAP else 2 for gap in gaps], initial=turn))[1:],
        "prose": proses,
        "gap": gaps,
        "text": texts,
        "heading": headings,
        **{name: [value] * len(texts) for name, value in (("title", title), ("url", url), ("date", date))},
    }


def _searchable_headings(headings: Iterable[str]) -> dict[str, str]:
    paths = list(dict.fromkeys(headings))
    asserted = (_STEP.join(filter(None, map(asserted_heading, path.split(_STEP)))) for path in all_searchable(paths))
    return dict(zip(paths, asserted, strict=True))
