"""Results of steps, kept between runs under a digest of everything that they were made from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from more_itertools import chunked
from pydantic import TypeAdapter

from caremi.flows.stream import Counted, Stream
from caremi.inputs.cache import Cache
from caremi.schemas.errors import CaremiError

if TYPE_CHECKING:
    from caremi.evidence.library import Library

In = TypeVar("In")
Out = TypeVar("Out")

_AT_ONCE = 1200  # results in a transaction
_STATE = "state"  # the key of the library's state, in which all stored results hold


class Memo(Generic[Out]):
    """Holds one step's latest results and no older ones. They are stored as JSON: loading a cache runs no code.

    New results are read back like old ones: a string that has been serialised holds a second copy of its text.
    """

    def __init__(self, cache: Path, step: str, result: type[Out]) -> None:
        self._path, self._json = cache / "steps" / f"{step}.sqlite", TypeAdapter(result)

    def parts(self, key: str, work: Callable[[], Iterable[Out]]) -> Stream[Out]:
        """One result that comes in parts, and is stored whole or not at all."""
        with closing(Cache[bytes](self._path)) as cache:
            if f"{key} 0" not in (stored := cache.stored_keys()):
                cache.delete(stored)
                cache.put_many((f"{key} {number}", self._json.dump_json(part)) for number, part in enumerate(work()))
            keys = [f"{key} {number}" for number in range(len(cache.stored_keys()))]
        return Stream(len(keys), partial(self._read, keys, 1))

    def many(
        self, keys: Sequence[str], records: Iterable[In], work: Callable[[Counted[In]], Iterable[Out]]
    ) -> Stream[Out]:
        """A result for each record. `work` is given only those whose key is new; what it finishes outlasts a crash."""
        return self.traced(keys, records, lambda due: zip(work(due), repeat(b"")))

    def traced(
        self,
        keys: Sequence[str],
        records: Iterable[In],
        work: Callable[[Counted[In]], Iterable[tuple[Out, bytes]]],
        library: "Library | None" = None,
    ) -> Stream[Out]:
        """As `many`, where `work` gives each result with its trail in the library. Keys need not cover its files."""
        with closing(Cache[bytes](self._path)) as cache:
            stored = cache.stored_keys() - {_STATE}
            cache.delete(stored.difference(keys))
            stored.intersection_update(keys)
            if library:
                stored -= _forget_altered(cache, stored, library)
            if due := dict.fromkeys(key for key in keys if key not in stored):
                done = work(Stream(len(due), lambda: _once_each(set(due), keys, records)))
                lines = (b"\n".join([trail, self._json.dump_json(result)]) for result, trail in done)
                for rows in chunked(zip(due, lines, strict=True), _AT_ONCE):
                    cache.put_many(rows)
        return Stream(len(keys), partial(self._read, keys, _AT_ONCE))

    def _read(self, keys: Sequence[str], at_once: int) -> Iterator[Out]:
        for some in chunked(keys, at_once):
            with closing(Cache[bytes](self._path)) as cache:
                found = cache.get_many(some)
            if len(found) < len(set(some)):
                cause = "The cache was deleted during the run."
                raise CaremiError(cause, "Nothing was stored. Run the command again.", self._path.parents[1])
            yield from (self._json.validate_json(found[key].rpartition(b"\n")[2]) for key in some)


def _forget_altered(cache: Cache[bytes], stored: set[str], library: "Library") -> set[str]:
    """Deletes the results that a change of the corpora may have altered, and returns their keys."""
    state = (cache.get(_STATE) or b"{}").decode()
    if state == library.state:
        return set()
    is_altered = library.altered_since(state)
    rows = (row for some in chunked(stored, _AT_ONCE) for row in cache.get_many(some).items())
    altered = {key for key, lines in rows if is_altered(lines.partition(b"\n")[0])}
    cache.delete(altered)
    cache.put(_STATE, library.state.encode())
    return altered


def _once_each(due: set[str], keys: Sequence[str], records: Iterable[In]) -> Iterator[In]:
    for key, record in zip(keys, records, strict=True):
        if key in due:
            due.remove(key)
            yield record
