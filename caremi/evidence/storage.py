"""Reads and writes the Arrow tables of the evidence cache."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from caremi.inputs.atomic import atomic, draft_of

CHUNK = 5000  # rows


@contextmanager
def replacing(earlier: Iterable[Path], folder: Path) -> Iterator[Path]:
    """Gives an empty folder, which then becomes `folder`, and the `earlier` ones go. The caller holds a lock."""
    for left in folder.parent.glob(draft_of(Path(f"{folder.name.rpartition('-')[0]}-*")).name):  # by killed builds
        shutil.rmtree(left)
    with atomic(folder) as draft:
        draft.mkdir()
        yield draft
    for old in earlier:
        shutil.rmtree(old.rename(draft))  # renamed, so that a half-deleted index is never taken for a whole one


def write_table(table: pa.Table, path: Path) -> None:
    write_tables(table.schema, [table], path)


def write_tables(schema: pa.Schema, tables: Iterable[pa.Table], path: Path) -> None:
    with atomic(path) as draft, pa.ipc.new_file(str(draft), schema) as writer:
        for table in tables:
            writer.write_table(table)


def read_table(path: Path) -> pa.Table:
    # A process may map only so many files, and a corpus can have more.
    with pa.memory_map(str(path)) if path.stat().st_size > 1_000_000 else pa.OSFile(str(path)) as file:
        return pa.ipc.open_file(file).read_all()


def numbers(table: pa.Table, name: str) -> NDArray[np.int64]:
    """A column of whole numbers. pyarrow's own `to_numpy` would make every worker import pandas."""
    return np.concatenate([np.empty(0, np.int64), *map(np.from_dlpack, table[name].chunks)])


def table_of(columns: Mapping[str, Sequence[Any]], schema: pa.Schema) -> pa.Table:
    """Of whole numbers and large strings. `pa.table` would import pandas, which takes as long as cutting ten books."""
    return pa.Table.from_arrays([column_of(columns.get(each.name, ()), each.type) for each in schema], schema=schema)


def column_of(values: Sequence[Any] | NDArray[np.int64], kind: pa.DataType) -> pa.Array:
    if kind == pa.int64():
        return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(np.array(values, np.int64))])
    present = None
    if not any(values) and "" not in values:
        return pa.nulls(len(values), kind)
    if not all(values):
        present = pa.py_buffer(np.packbits([text is not None for text in values], bitorder="little"))
    encoded = [text.encode() if text else b"" for text in values]
    offsets = np.fromiter(chain([0], map(len, encoded)), np.int64, len(values) + 1).cumsum()
    return pa.Array.from_buffers(kind, len(values), [present, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))])


def noted(notes: dict[str, Any]) -> dict[str, str]:
    """Metadata for a table, from which `notes_of` reads the notes back."""
    return {"notes": json.dumps(notes)}


def notes_of(table: pa.Table) -> dict[str, Any]:
    return dict(json.loads(table.schema.metadata[b"notes"]))
