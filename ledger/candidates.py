"""Read the current facts and their questions back."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from duckdb import DuckDBPyConnection

from ledger.store import Row
from schemas.facts import Fact
from schemas.questions import Question

QUESTION_ORDER = "list_position(['tf', 'open', 'mcq', 'premise'], kind), gold DESC, form"


def among(column: str, wanted: Collection[str] | None) -> tuple[str, list[str]]:
    """A condition and its parameters. The ids go as one JSON string, since DuckDB binds long lists slowly."""
    if wanted is None:
        return "true", []
    return f"{column} IN (SELECT unnest(from_json(?, '[\"TEXT\"]')))", [json.dumps(list(wanted))]


def current_facts(db: DuckDBPyConnection) -> list[Fact]:
    bodies = db.execute("SELECT body FROM current_facts ORDER BY id").fetchall()
    return [Fact.model_validate_json(body) for (body,) in bodies]


def current_questions(db: DuckDBPyConnection, fact_ids: Collection[str] | None = None) -> dict[str, list[Question]]:
    by_fact = defaultdict(list)
    chosen, parameters = among("fact_id", fact_ids)
    query = f"SELECT fact_id, body FROM current_questions WHERE {chosen} ORDER BY {QUESTION_ORDER}"
    for fact_id, body in db.execute(query, parameters).fetchall():
        by_fact[fact_id].append(Question.model_validate_json(body))
    return by_fact


def candidates(db: DuckDBPyConnection) -> Iterator[Row]:
    """The text is fetched at once, so the ledger is free again while a slow reader works through it."""
    query = f"""
        WITH asked AS (
            SELECT fact_id, list(encode(body) ORDER BY {QUESTION_ORDER}) AS bodies FROM current_questions GROUP BY 1)
        SELECT encode(f.body), q.bodies, coalesce(d.shown, []), d.status
        FROM current_facts f JOIN asked q ON q.fact_id = f.id
        LEFT JOIN current_decisions d ON d.fact_id = f.id ORDER BY f.id
    """
    return (
        row | {"status": status} if row["id"] in shown else row
        for fact, asked, shown, status in db.execute(query).fetchall()
        for row in candidate_rows(
            Fact.model_validate_json(fact), map(Question.model_validate_json, asked), "unreviewed"
        )
    )


def candidate_rows(fact: Fact, questions: Iterable[Question], status: str) -> Iterator[Row]:
    origin = fact.origins[0]
    shared = fact.model_dump(mode="json", include={"subtopic", "shape", "support", "flags", "evidence", "assisted"})
    shared["origins"] = [{"source": origin.source, "ref": origin.ref} for origin in fact.origins]
    for question in questions:
        place = {"id": question.id, "fact_id": fact.id, "source": origin.source, "source_ref": origin.ref}
        yield place | question.model_dump(mode="json") | shared | {"status": status}
