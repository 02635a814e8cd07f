"""Graphs whose rows hold the names themselves: CPubMed-KG, QASystemOnMedicalKG, and a plain table of triples."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from more_itertools import chunked

from caremi.inputs.layouts import TRIPLE_COLUMNS, Glance, glance, wrong_layout
from caremi.inputs.tables import table_records
from caremi.inputs.workbooks import is_workbook
from caremi.knowledge_graphs.readers.qakg import qakg_records
from caremi.knowledge_graphs.readers.results import MAX_LISTED, MAX_NAME, GraphRows, collect, refuse_if_too_broad
from caremi.knowledge_graphs.readers.scratch import (
    Database,
    add_relations,
    count,
    create_text_table,
    line_blocks,
    top_lines,
)
from caremi.knowledge_graphs.readers.topical import create_topical
from caremi.knowledge_graphs.relation_names import (
    BIOS_RELATIONS,
    BY_TAIL,
    DIFFERENTIAL,
    ENGLISH_RELATIONS,
    FAMILY,
    SYNONYM,
)
from caremi.schemas.errors import CaremiError
from caremi.schemas.families import GraphFormat
from caremi.schemas.rows import Origin
from caremi.schemas.steps import Rejection
from caremi.topics.topic import Topic

_TABLE_BATCH = 100_000

_EDGES = """CREATE TABLE edges (file INT, row BIGINT, head TEXT, relation TEXT, tail TEXT,
    head_type TEXT, tail_type TEXT, reason TEXT, found TEXT)"""

# {cells} gives row, line, a, b and c as written, the types where they have columns, and any fault already known.
_INSERT = f"""
INSERT INTO edges
SELECT $file, row, head, relation, tail, head_type, tail_type, reason, CASE WHEN reason NOT NULL THEN line[:200] END
FROM (
    SELECT row, line, trim(h[1]) AS head, trim(b) AS relation, trim(t[1]) AS tail,
        coalesce(trim(h[2]), a_type) AS head_type, coalesce(trim(t[2]), c_type) AS tail_type,
        CASE WHEN fault NOT NULL THEN fault
            WHEN is_damaged(line) THEN 'damaged_text'
            WHEN '' IN (head, relation, tail) THEN 'empty_field'
            WHEN len(h) > 2 OR len(t) > 2 OR ($typed AND len(h) + len(t) < 4) THEN 'bad_entity'
            WHEN greatest(length(a), length(b), length(c)) > {MAX_NAME} THEN 'too_long' END AS reason
    FROM (SELECT *, string_split(a, '@@') AS h, string_split(c, '@@') AS t FROM ({{cells}}))
)"""

_CELLS_OF_LINES = """
SELECT row, line, f[1] AS a, f[2] AS b, f[3] AS c, '' AS a_type, '' AS c_type,
    CASE WHEN len(f) != 3 THEN 'wrong_field_count' END AS fault
FROM (SELECT *, fields(line, chr(9)) AS f FROM lines)"""

_CELLS_OF_TABLE = "SELECT * REPLACE (row::BIGINT AS row), concat_ws(' | ', a, b, c) AS line FROM cells"

_FORWARD = """
CREATE VIEW faults AS SELECT file, row, reason, found FROM edges WHERE reason NOT NULL;
CREATE VIEW forward AS
SELECT file, row, name AS relation, if(flipped, tail, head) AS head, if(flipped, head, tail) AS tail,
    if(flipped, tail_type, head_type) AS head_type, if(flipped, head_type, tail_type) AS tail_type
FROM edges JOIN relations ON relation = written WHERE reason IS NULL"""

_TYPES_BY_RELATION = """
UPDATE edges SET head_type = '疾病', tail_type = type FROM types
WHERE relation = written AND head_type = '' AND tail_type = ''"""

# NEC is on the topic if the graph gives it one other name that is not an abbreviation, and that name is.
_TOPICAL_BY_SYNONYM = f"""
INSERT INTO topical
WITH pairs AS (
    SELECT head AS one, tail AS other FROM forward WHERE relation = '{SYNONYM}'
    UNION SELECT tail, head FROM forward WHERE relation = '{SYNONYM}')
SELECT one, min(subtopic) FROM pairs LEFT JOIN topical ON other = name
WHERE one NOT IN (SELECT name FROM topical) AND strlen(other) > length(other)
GROUP BY one HAVING count(subtopic) = count(*)"""

_KEPT = "CREATE TABLE kept AS SELECT forward.*, subtopic FROM forward JOIN topical ON head = name"
_KEPT_BY_TAIL = """
INSERT INTO kept
SELECT forward.*, subtopic FROM forward JOIN topical ON tail = name
WHERE relation IN {relations} AND head NOT IN (SELECT name FROM topical)"""
# Either of two look-alikes can be the subject, so the one on the topic becomes it.
_KEPT_TURNED = f"""
INSERT INTO kept
SELECT forward.* REPLACE (tail AS head, head AS tail, tail_type AS head_type, head_type AS tail_type), subtopic
FROM forward JOIN topical ON forward.tail = name
WHERE relation = '{DIFFERENTIAL}' AND forward.head NOT IN (SELECT name FROM topical)"""

_OFF_TOPIC = f"""
SELECT file, row, concat_ws(' | ', head, relation, tail)
FROM (FROM edges WHERE row <= {MAX_LISTED} AND reason IS NULL) ANTI JOIN kept USING (file, row) ORDER BY ALL"""

# A linked condition off the topic may lend a false tail, so some of its triples are read too.
_CONTEXT = f"""
CREATE VIEW context AS
WITH ends AS (SELECT head FROM kept UNION SELECT tail FROM kept),
links AS (
    SELECT head, relation, tail FROM forward
    WHERE relation IN {(*FAMILY, DIFFERENTIAL)} AND (head IN (FROM ends) OR tail IN (FROM ends))),
neighbours AS (
    SELECT name FROM (SELECT unnest([head, tail]) AS name FROM links) WHERE name NOT IN (SELECT name FROM topical)
    GROUP BY name ORDER BY count(*) DESC, name LIMIT 2000)
FROM links UNION (
    SELECT head, relation, tail FROM forward WHERE head IN (FROM neighbours)
    QUALIFY dense_rank() OVER (PARTITION BY head ORDER BY md5(tail)) <= 60)"""


def read_named(db: Database, files: Sequence[Path], format: GraphFormat, source: str, topic: Topic) -> GraphRows:
    db.execute(_EDGES)
    totals = [0] * len(files)
    for number, path in enumerate(files):
        for rows in _load(db, path, number, format):
            totals[number] += rows
            if topic.terms is None:  # every good row will be kept, so there is no need to read on
                refuse_if_too_broad(count(db, "edges WHERE reason IS NULL"), path)
        if not totals[number]:
            raise CaremiError("This file holds no triples.", "Add some, or leave it out of `path`.", path)
    written = db.execute("SELECT DISTINCT relation FROM edges WHERE reason IS NULL").fetchall()
    add_relations(db, {relation: relation for (relation,) in written})
    types = [(spelling, type) for both, (_, type) in ENGLISH_RELATIONS.items() for spelling in both]
    create_text_table(db, "types", ("written", "type"), types)
    db.execute(_TYPES_BY_RELATION)
    db.execute(_FORWARD)
    # In BIOS's relations the subject may be either end: 叶酸 可治疗 妊娠期贫血.
    by_tail = (*BY_TAIL, *(BIOS_RELATIONS if format == "triples" else ()))
    tails = f"SELECT tail FROM forward WHERE relation IN {(*by_tail, SYNONYM)}"
    names = f"SELECT head AS name FROM forward UNION ALL {tails}"
    # OFFSET 0 keeps DuckDB from matching the terms against every row before it takes the distinct names.
    create_topical(db, f"SELECT DISTINCT name FROM ({names}) OFFSET 0", topic, files[0])
    db.execute(_TOPICAL_BY_SYNONYM)
    db.execute(_KEPT)
    db.execute(_KEPT_BY_TAIL.format(relations=by_tail))
    db.execute(_KEPT_TURNED)
    db.execute(_CONTEXT)
    found = collect(db, files, totals, source)
    found.texts = [(Origin(source, files[at].name, row), text) for at, row, text in db.execute(_OFF_TOPIC).fetchall()]
    return found


def _load(db: Database, path: Path, number: int, format: GraphFormat) -> Iterator[int]:
    """Add the file to `edges` a block at a time, and give each block's number of rows."""
    seen = glance(path)
    # A table without a header has no mark to know it by.
    fits = ("cpubmed", "triples", None) if format == "triples" else (format,)
    if seen.is_json != (format == "qakg") or seen.format not in fits or not seen.text.strip():
        raise wrong_layout(path, format, seen)
    parameters = {"file": number, "typed": format == "cpubmed"}
    lines = top_lines(seen.text)
    if format == "cpubmed" and not is_workbook(path) and _is_as_published(lines):
        for rows in line_blocks(db, path, _header_lines(lines)):
            db.execute(_INSERT.format(cells=_CELLS_OF_LINES), parameters)
            yield rows
        return
    records = qakg_records(path) if format == "qakg" else _table_records(path, format, seen)
    for batch in chunked(records, _TABLE_BATCH):
        cells = [
            (str(row), "", "", "", "", "", record.reason)
            if isinstance(record, Rejection)
            else (str(row), *(record.get(name, "") for name in TRIPLE_COLUMNS.aliases), None)
            for row, record in batch
        ]
        create_text_table(db, "cells", ("row", "a", "b", "c", "a_type", "c_type", "fault"), cells)
        db.execute(_INSERT.format(cells=_CELLS_OF_TABLE), parameters)
        yield len(batch)


def _table_records(path: Path, format: GraphFormat, seen: Glance) -> Iterable[tuple[int, dict[str, str] | Rejection]]:
    try:
        return table_records(path, TRIPLE_COLUMNS)
    except CaremiError as error:
        raise wrong_layout(path, format, seen, "it has neither the header nor three columns") from error


def _is_as_published(lines: list[str]) -> bool:
    """Tabs, no quoting and the head first, as against a copy that a spreadsheet saved again."""
    header = lines[_header_lines(lines) - 1].split("\t")
    if TRIPLE_COLUMNS.is_header(header) and list(TRIPLE_COLUMNS.positions(header).values()) != [0, 1, 2]:
        return False
    rows = [line.rstrip("\t").split("\t") for line in lines if "@@" in line]
    return 2 * sum(len(row) == 3 and not row[0].endswith('"') for row in rows) >= len(rows)


def _is_header(line: str) -> bool:
    cells = line.strip().split("\t")
    return TRIPLE_COLUMNS.is_header(cells) or TRIPLE_COLUMNS.is_loose_header(cells)


def _header_lines(lines: list[str]) -> int:
    """Up to the header, whatever its wording. Bad rows between it and the first good one still count as rows."""
    above = next((i for i, line in enumerate(lines) if "@@" in line and not _is_header(line)), len(lines))
    return next((i for i, line in enumerate(lines[:above], 1) if line.strip("\t").count("\t") == 2), above)
