"""Decides which passages may be quoted: those that are now in a file of a redistributable corpus."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from caremi.evidence.documents import Document, documents
from caremi.inputs.workspace import Workspace
from caremi.ledger.store import Row
from caremi.schemas.errors import CaremiError
from caremi.schemas.evidence import CLAIM, Evidence

# A document is sampled at every fourth character. Together these fit the shortest passage, of eight.
_PROBE, _STRIDE = 5, 4


class _Place(NamedTuple):
    corpus: str
    file: str
    row: int
    title: str | None
    url: str | None
    date: str | None


class Quotations:
    """Looks each passage up by its text. Its stored corpus name is no guide, since files move and settings change."""

    def __init__(self, workspace: Workspace, passages: Iterable[Evidence]) -> None:
        closed, opened = (dict(_files(workspace, redistributable)) for redistributable in (False, True))
        self._closed = {path.name: corpus for path, corpus in closed.items()}
        opened = {path: corpus for path, corpus in opened.items() if path not in closed}
        names = {path.name for path in opened}
        passages = list(passages)
        self._claims = {passage.text for passage in passages if passage.corpus == CLAIM}  # they are in no corpus
        cited = {passage.text: _file_name(passage.ref) for passage in passages if passage.corpus != CLAIM}
        # To look for the passages of a file that is known to be closed would mean reading every corpus to its end.
        texts = {_bare(text) for text, name in cited.items() if name in names or name not in self._closed}
        likely = set(cited.values())
        self._places = _find(texts, sorted(opened.items(), key=lambda file: (file[0].name not in likely, file)))

    def allows(self, text: str) -> bool:
        return text in self._claims or _bare(text) in self._places

    def published(self, passage: Row) -> Row:
        """Quoted or only cited, under the corpus that now holds it."""
        if passage["corpus"] == CLAIM:
            return passage | {"quoted": True}
        name = _file_name(passage["ref"])
        if not (place := self._places.get(_bare(passage["text"]))):
            corpus = self._closed.get(name, passage["corpus"])
            return passage | {"corpus": corpus, "text": "", "sentence": None, "heading": None, "quoted": False}
        if place.file != name:
            described = {"title": place.title, "url": place.url, "date": place.date}
            passage = passage | {"ref": f"{place.file}:{place.row}", "heading": None, **described}
        return passage | {"corpus": place.corpus, "quoted": True}


def _files(workspace: Workspace, redistributable: bool) -> Iterator[tuple[Path, str]]:
    for corpus in workspace.settings.corpora:
        if corpus.redistributable == redistributable:
            with suppress(CaremiError):  # a missing corpus is not quoted
                yield from ((path.parent.resolve() / path.name, corpus.name) for path in workspace.files(corpus.path))


def _file_name(ref: str) -> str:
    return ref.rpartition(":")[0].rpartition("/")[2]


def _bare(text: str) -> str:
    """Passages are shown without the marks of Markdown's headings."""
    return "".join(text.replace("#", "").split())


def _find(texts: set[str], files: Iterable[tuple[Path, str]]) -> dict[str, _Place]:
    probes = defaultdict(list)
    for text in texts:
        for offset in range(_STRIDE):
            probes[text[offset : offset + _PROBE]].append((text, offset))
    places: dict[str, _Place] = {}
    for path, corpus in files:
        if len(places) == len(texts):
            break
        for document in _documents(path):
            lines = list(map(_bare, document.rows()))
            whole, ends = "".join(lines), list(accumulate(map(len, lines)))
            for at in range(0, len(whole), _STRIDE):
                for text, offset in probes.get(whole[at : at + _PROBE], ()):
                    if text not in places and whole.startswith(text, at - offset):
                        row = document.row + bisect(ends, at - offset)
                        places[text] = _Place(corpus, path.name, row, document.title, document.url, document.date)
    return places


def _documents(path: Path) -> Iterator[Document]:
    with suppress(CaremiError):  # a file that cannot be read is not quoted
        yield from (found for found in documents(path) if isinstance(found, Document))
