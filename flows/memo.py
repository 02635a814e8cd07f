"""Results of steps, kept between runs under a digest of everything that they were made from."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from schemas.errors import CaremiError

In = TypeVar("In")
Out = TypeVar("Out")

_AT_ONCE = 1200  # results in a transaction


class Memo(Generic[Out]):
    """Holds one step's latest results and no older ones. They are stored as JSON: loading a cache runs no code."""

    def __init__(self, cache: Path, step: str, result: type[Out]) -> None:
        self._path, self._json = cache / "steps" / f"{step}.sqlite", TypeAdapter(result)

    def one(self, key: str, work: Callable[[], Out]) -> Out:
        return self.many([key], [None], lambda _: [work()])[0]

    def many(self, keys: Sequence[str], records: Sequence[In], work: Callable[[list[In]], Iterable[Out]]) -> list[Out]:
        """A result for each record. `work` is given only those whose key is new; what it finishes outlasts a crash."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        wanted = dict(zip(keys, records, strict=True))
        try:
            with closing(sqlite3.connect(self._path)) as db:
                db.execute("CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, result BLOB)")
                stored = {key for (key,) in db.execute("SELECT key FROM results")}
                with db:
                    db.executemany("DELETE FROM results WHERE key = ?", [(key,) for key in stored - wanted.keys()])
                due = [key for key in wanted if key not in stored]
                done = map(self._json.dump_json, work([wanted[key] for key in due]) if due else ())
                fresh = zip(due, done, strict=True)
                while rows := list(islice(fresh, _AT_ONCE)):
                    with db:
                        db.executemany("INSERT INTO results VALUES (?, ?)", rows)
                # New results are read back too: a string that has been serialised holds a second copy of its text.
                results = {key: self._json.validate_json(result) for key, result in db.execute("SELECT * FROM results")}
        except sqlite3.DatabaseError as error:
            remedy = "Check that the disk has room, and delete this folder, which is only a cache."
            raise CaremiError(f"The cache cannot be used: {error}.", remedy, self._path.parents[1]) from error
        return [results[key] for key in keys]
