"""Sheets, tasks and responses in the ledger."""

import json
from collections.abc import Collection, Iterable

from duckdb import DuckDBPyConnection

from ledger.candidates import among
from ledger.store import Row
from ledger.tables import append, current_rows, make_current
from schemas.review import Response, Sheet, Task


def workspace_id(db: DuckDBPyConnection) -> str:
    return str(db.execute("SELECT id FROM workspace").fetchall()[0][0])


def sheet_ids(db: DuckDBPyConnection) -> set[str]:
    return {sheet_id for (sheet_id,) in db.execute("SELECT id FROM sheets").fetchall()}


def sheet_data(db: DuckDBPyConnection, ids: Collection[str]) -> dict[str, Row]:
    """What was sent to Label Studio for each sheet."""
    chosen, parameters = among("id", ids)
    rows = db.execute(f"SELECT id, data FROM sheets WHERE {chosen}", parameters).fetchall()
    return {sheet_id: json.loads(data) for sheet_id, data in rows}


def record_sheets(db: DuckDBPyConnection, shown: Iterable[tuple[Sheet, Row]], run: int) -> None:
    rows = (
        (
            s.id,
            s.fact.id,
            s.claim,
            s.version,
            s.round,
            s.queue,
            json.dumps(data, ensure_ascii=False),
            s.model_dump_json(),
            run,
        )
        for s, data in shown
    )
    append(db, "sheets", rows)


def known_tasks(db: DuckDBPyConnection) -> list[Task]:
    return [Task(*row) for row in current_rows(db, "tasks")]


def responses(db: DuckDBPyConnection, column: str, wanted: Collection[str]) -> list[Response]:
    chosen, parameters = among(column, wanted)
    bodies = db.execute(f"SELECT body FROM current_responses WHERE {chosen}", parameters).fetchall()
    return [Response.model_validate_json(body) for (body,) in bodies]


def replace_responses(db: DuckDBPyConnection, tasks: set[str], found: Iterable[Response], run: int) -> None:
    """`found` is all that `tasks` now hold. Responses on other tasks stand, even where the task is gone."""
    rows = [row for row in current_rows(db, "responses") if row[2] not in tasks]
    for each in found:
        ruled = (each.verdict.decision, each.verdict.reason) if each.verdict else (None, None)
        rows.append(
            (each.id, each.sheet_id, each.task, each.expert, *ruled, each.fault, each.seconds, each.model_dump_json())
        )
    make_current(db, "responses", rows, run)
