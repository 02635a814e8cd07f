"""Tables as people save them: CSV, TSV or a workbook, with any separator, a title above, and empty rows."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path

from inputs.text import MAX_LINE, excerpt, text_lines
from inputs.workbooks import is_workbook, sheets
from language.folding import fold
from schemas.errors import CaremiError
from schemas.steps import Rejection

Row = list[str]
TableRecord = dict[str, str]

SEPARATORS = "\t,;|，；"
MAX_CELL = 1_000_000  # characters
MAX_COLUMNS = 16_384  # as in Excel
HEADER_SEARCH_ROWS = 30

_REMARK = re.compile(r"(?<=\w)\s*\([^()]*\)\s*$")
_NOT_A_WORD = re.compile(r"[\W_]+")

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


@lru_cache(maxsize=4096)
def heading(name: str) -> str:
    """A column's name without case, width, script, punctuation or a closing remark: `Option_A (必填)` is `optiona`."""
    return _NOT_A_WORD.sub("", _REMARK.sub("", fold(name[:100])))


@dataclass(frozen=True)
class Columns:
    """What a table's columns, or a JSON record's fields, may be called."""

    aliases: Mapping[str, Sequence[str]]  # our name for a column, then its other names, best first
    required: Sequence[str] = ()
    without_header: Mapping[int, Sequence[str]] | None = None  # the columns' order, by the table's width

    @cached_property
    def _headings(self) -> dict[str, list[str]]:
        return {name: [heading(alias) for alias in (name, *aliases)] for name, aliases in self.aliases.items()}

    def positions(self, header: Iterable[str]) -> dict[str, int]:
        """Where each known column stands."""
        found = [heading(cell) for cell in header]
        best = {name: next((h for h in headings if h in found), None) for name, headings in self._headings.items()}
        return {name: found.index(match) for name, match in best.items() if match is not None}

    def is_header(self, row: Row) -> bool:
        found = self.positions(row)
        return bool(found) and all(name in found for name in self.required)


def table_records(path: Path, columns: Columns) -> Iterator[tuple[int, TableRecord | Rejection]]:
    """Rows by our column names, with their numbers from 1. Titles, headers and empty rows are not records.

    A workbook's sheets are numbered straight through; those without the header are passed over.
    """
    tables = [(list(islice(rows, HEADER_SEARCH_ROWS)), rows) for rows in _tables(path, columns)]
    headed = [(top, rest) for top, rest in tables if any(map(columns.is_header, top))]
    if headed:
        return enumerate(chain.from_iterable(_below_header(chain(*table), columns, path) for table in headed), 1)
    top, rest = next((table for table in tables if table[0]), ([], iter(())))
    if not top:
        return iter(())
    # Spreadsheets pad rows with empty cells, and may leave a margin on the left.
    untitled = [row for row in top if sum(map(bool, row)) > 1] or top
    margin = min(next(i for i, cell in enumerate(row) if cell) for row in untitled)
    width = _usual([_width(row) - margin for row in top])[1]
    if names := (columns.without_header or {}).get(width):
        titles = top.index(untitled[0])
        positions = {name: margin + i for i, name in enumerate(names)}
        return enumerate((_record(row, positions, margin + width) for row in chain(top[titles:], rest)), 1)
    nearest = max(top, key=lambda row: len(columns.positions(row)))
    missing = [name for name in columns.required if name not in columns.positions(nearest)]
    known = "; ".join(f"{name} (or {', '.join(columns.aliases[name])})" for name in missing if columns.aliases[name])
    raise CaremiError(
        f"No header row names the columns {', '.join(missing)}. Found: {excerpt(' | '.join(nearest))}.",
        f"Name the columns {known or ', '.join(missing)} in one of the first {HEADER_SEARCH_ROWS} rows.",
        path,
    )


def top_rows(path: Path, columns: Columns) -> list[Row]:
    """The first rows of each sheet, to tell what a file is."""
    return [row for rows in _tables(path, columns, HEADER_SEARCH_ROWS) for row in islice(rows, HEADER_SEARCH_ROWS)]


def _tables(path: Path, columns: Columns, limit: int | None = None) -> list[Iterator[Row]]:
    if is_workbook(path):
        return sheets(path, limit)
    lines = list(islice((line[:50_000] for line in text_lines(path) if line.strip()), 4 * HEADER_SEARCH_ROWS))

    def fit(separator: str) -> tuple[bool, tuple[int, int]]:
        rows = list(islice(_split(lines, separator, path), HEADER_SEARCH_ROWS))
        return any(len(row) > 1 and columns.is_header(row) for row in rows), _usual([len(row) for row in rows])

    return [_split(text_lines(path), max(SEPARATORS, key=fit), path)]


def _usual(widths: list[int]) -> tuple[int, int]:
    """How many rows have the commonest width over 1, and that width."""
    return max(((count, width) for width, count in Counter(widths).items() if width > 1), default=(0, 1))


def _width(row: Row) -> int:
    return max(i for i, cell in enumerate(row, 1) if cell)


def _split(lines: Iterable[str], separator: str, path: Path) -> Iterator[Row]:
    """The rows that are not empty. A stray quote is a plain character, and does not swallow the rows below it."""
    source = iter(lines)
    taken: list[str] = []
    returned: deque[str] = deque()
    held = repeated = 0

    def take() -> str | None:
        nonlocal held
        if taken and held > MAX_LINE:
            raise csv.Error("the quote is never closed")
        line = returned.popleft() if returned else next(source, None)
        if line is not None:
            held = len(line) + (held if taken else 0)
            taken.append(line)
        return line

    def split() -> Iterator[Row]:
        nonlocal repeated
        while True:
            try:
                for cells in csv.reader(iter(take, None), delimiter=separator, strict=True, skipinitialspace=True):
                    taken.clear()
                    yield cells
                return
            except csv.Error:
                yield taken[0].split(separator)
                repeated += len(taken) - 1
                returned.extendleft(reversed(taken[1:]))
                taken.clear()

    for rows, cells in enumerate(split()):
        # Where every row opens a quote that runs to the end, the time would grow as the square of the rows.
        if repeated > 2_000_000 + 10 * rows:
            raise CaremiError("The quotes in this table do not pair up.", "Save it again from a spreadsheet.", path)
        if any(row := [cell.strip() for cell in cells[:MAX_COLUMNS]]):
            yield row


def _below_header(rows: Iterator[Row], columns: Columns, path: Path) -> Iterator[TableRecord | Rejection]:
    header = next(filter(columns.is_header, rows))
    positions = columns.positions(header)
    headings = [heading(cell) for cell in header]
    for position in positions.values():
        if headings.count(headings[position]) > 1:
            raise CaremiError(f"Two columns are called {excerpt(header[position])}.", "Rename one of them.", path)
    return (_record(row, positions, len(header)) for row in rows if row != header)


def _record(row: Row, positions: Mapping[str, int], width: int) -> TableRecord | Rejection:
    if any(row[width:]):
        return Rejection("extra_cells", f"The row has more than {width} cells: quote those that hold the separator.")
    if max(map(len, row)) > MAX_CELL:
        return Rejection("too_long", f"A cell is over {MAX_CELL:,} characters long.")
    return {name: row[position] if position < len(row) else "" for name, position in positions.items()}
