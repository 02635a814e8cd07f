"""All that the ledger holds on a fact's review."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from expert_review.rounds import Round, round_of
from ledger.candidates import among, current_questions
from schemas.facts import Fact
from schemas.questions import Question
from schemas.review import Concern, Response, Sheet, sheet_id

_FACTS = "(FROM facts WHERE until_run IS NULL)"  # those held back too
_RESPONSES = "(SELECT version, r.body FROM current_responses r JOIN sheets s ON s.id = r.sheet_id)"
_CONCERNS = "(FROM concerns WHERE until_run IS NULL)"


@dataclass
class History:
    """A fact, with all that experts were shown of one version of its text and all that they answered."""

    fact: Fact  # as last built
    claim: str
    version: str
    questions: list[Question]
    sheets: list[Sheet]
    responses: list[Response]
    concerns: list[Concern]

    def round(self, number: int, experts: int) -> Round:
        sheets = (sheet_id(self.version, number, queue) for queue in ("first", "third"))
        first, third = ([each for each in self.responses if each.sheet_id == sheet] for sheet in sheets)
        return round_of(first, third, experts)


def histories(db: DuckDBPyConnection, versions: dict[str, str]) -> Iterator[History]:
    """`versions`: for each fact's id, the version of its text that is under review.

    One is parsed at a time, since a record takes several times the memory of its JSON.
    """
    if not versions:
        return
    sheets, responses = (stored_bodies(db, table, "version", versions.values()) for table in ("sheets", _RESPONSES))
    concerns = stored_bodies(db, _CONCERNS, "fact_id", versions)
    questions = current_questions(db, [fact_id for fact_id, version in versions.items() if not sheets[version]])
    chosen, parameters = among("id", versions)
    facts = db.execute(f"SELECT id, claim, body FROM {_FACTS} WHERE {chosen}", parameters).fetchall()
    for fact_id, claim, body in sorted(facts):
        version = versions[fact_id]
        shown = sorted(map(Sheet.model_validate_json, sheets[version]), key=lambda sheet: (sheet.round, sheet.queue))
        yield History(
            fact=Fact.model_validate_json(body),
            claim=claim,
            version=version,
            questions=list(shown[0].questions) if shown else questions[fact_id],
            sheets=shown,
            responses=list(map(Response.model_validate_json, responses[version])),
            concerns=list(map(Concern.model_validate_json, sorted(concerns[fact_id]))),
        )


def stored_bodies(db: DuckDBPyConnection, table: str, column: str, wanted: Collection[str]) -> dict[str, list[str]]:
    """The JSON of the rows that have a `wanted` value in `column`, by that value. Any other value gives none."""
    found, (chosen, parameters) = defaultdict(list), among(column, wanted)
    for value, body in db.execute(f"SELECT {column}, body FROM {table} WHERE {chosen}", parameters).fetchall():
        found[value].append(body)
    return found
