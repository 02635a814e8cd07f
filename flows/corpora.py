"""A workspace's corpora, in a form that can be sent to another process and opened there."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

import loky

from caremi.flows.workers import MOST_WORKERS
from caremi.language.tables import active_extensions
from caremi.schemas.errors import CaremiError
from caremi.schemas.settings import Retrieval

if TYPE_CHECKING:
    from caremi.evidence.library import Library
    from caremi.inputs.workspace import Workspace


@dataclass(frozen=True)
class Corpora:
    files: tuple[tuple[str, tuple[Path, ...]], ...]
    cache: Path
    retrieval: Retrieval
    dates: tuple[tuple[str, str], ...] = ()  # of the corpora that are given one
    state: str = ""  # of the files, once indexed

    @classmethod
    def of(cls, workspace: "Workspace", cache: Path) -> Self:
        files = tuple((corpus.name, tuple(workspace.files(corpus.path))) for corpus in workspace.settings.corpora)
        dates = tuple((corpus.name, corpus.date) for corpus in workspace.settings.corpora if corpus.date)
        return cls(files, cache, workspace.settings.retrieval, dates)

    def indexed(self) -> Self:
        """Builds what the index lacks."""
        _library.cache_clear()
        return replace(self, state=self._open().state)

    def library(self) -> "Library":
        return _library(self, active_extensions().digest)

    def _open(self) -> "Library":
        from caremi.evidence.library import Library  # a refresh that finds nothing changed never needs it

        return Library.open(dict(self.files), self.cache, self.retrieval, dict(self.dates))


def index_ahead(corpora: Corpora, workers: Executor) -> None:
    """Leaves a core to the caller, which joins in once it needs the index, and then meets any fault itself."""
    for _ in range(max(1, min(loky.cpu_count(), MOST_WORKERS) - 1)):
        workers.submit(corpora.indexed)


@lru_cache(maxsize=1)
def _library(corpora: Corpora, _extensions: str) -> "Library":
    """An open library remembers how it read phrases, which depends on the language tables."""
    library = corpora._open()
    if library.state != corpora.state:
        raise CaremiError("A corpus changed during the run.", "Nothing was stored. Run the command again.")
    return library
