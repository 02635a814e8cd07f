"""Files in the cache: written whole or not at all, and named after what they were made from."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def write_table(table: pa.Table, path: Path) -> None:
    write_tables(table.schema, [table], path)


def write_tables(schema: pa.Schema, tables: Iterable[pa.Table], path: Path) -> None:
    unfinished = path.with_suffix(".unfinished")
    with pa.ipc.new_file(str(unfinished), schema) as writer:
        for table in tables:
            writer.write_table(table)
    unfinished.replace(path)


def numbers(table: pa.Table, name: str) -> NDArray[np.int64]:
    """A column of whole numbers. pyarrow's own `to_numpy` would make every worker import pandas."""
    return np.concatenate([np.empty(0, np.int64), *map(np.from_dlpack, table[name].chunks)])


def read_table(path: Path) -> pa.Table:
    # A process may map only so many files, and a corpus can have more.
    with pa.memory_map(str(path)) if path.stat().st_size > 1_000_000 else pa.OSFile(str(path)) as file:
        return pa.ipc.open_file(file).read_all()
