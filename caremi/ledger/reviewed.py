"""The one view of a fact after review, which candidates, evaluations, the report and releases all read."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from caremi.ledger.candidates import QUESTION_ORDER
from caremi.ledger.holds import HELD_FACTS
from caremi.ledger.store import Row
from caremi.ledger.tables import among
from caremi.schemas.facts import Advice, Fact
from caremi.schemas.questions import Question
from caremi.schemas.review import Accepted, Status

_REVIEWED = f"""
    WITH asked AS (
        SELECT fact_id, list(encode(body) ORDER BY {QUESTION_ORDER}) AS bodies FROM current_questions GROUP BY 1)
    SELECT f.status, encode(coalesce(d.accepted, f.body)), if(d.accepted IS NULL, q.bodies, NULL), coalesce(rivals, []),
           h.reason
    FROM reviewable_facts f LEFT JOIN asked q ON q.fact_id = f.id LEFT JOIN current_decisions d ON d.fact_id = f.id
    LEFT JOIN (SELECT fact_id, list(rival_id ORDER BY rival_id) AS rivals FROM current_conflicts GROUP BY 1) c
        ON c.fact_id = f.id
    LEFT JOIN {HELD_FACTS} h ON h.fact_id = f.id
    WHERE (d.accepted IS NOT NULL OR q.bodies IS NOT NULL) AND {{}} ORDER BY f.id
"""
_NO_ADVICE = Advice()
_ADVICE_FIELDS = {"harm", "applies_to", "since", "cited", "recalled", "model_written"}
MODEL_WRITTEN = (
    "Model-written: {:,} questions come from starter claims that no expert has accepted. Not medical advice."
)


class Reviewed(NamedTuple):
    """A fact as experts accepted it, with their corrections and without what they struck; any other as built."""

    fact: Fact
    questions: Sequence[Question]
    status: Status = "unreviewed"
    accepted: Accepted | None = None  # a stale fact keeps it
    rivals: Sequence[str] = ()  # the ids of facts that contradict it, and are not rejected
    held: str | None = None  # why it is no candidate until experts accept it

    @property
    def reviewed_by(self) -> str:
        if self.status != "accepted" or not self.accepted:
            return "nobody"
        return "script" if self.accepted.scripted else "experts"

    @property
    def is_unvetted(self) -> bool:
        return is_unvetted((self.fact.advice or _NO_ADVICE).model_written, self.reviewed_by)


def is_unvetted(model_written: bool, reviewed_by: str) -> bool:
    """Whether a model wrote a fact, and no person has accepted it."""
    return model_written and reviewed_by != "experts"


def reviewed_facts(db: DuckDBPyConnection, ids: Collection[str] | None = None) -> Iterator[Reviewed]:
    """In the order of ids. The text is fetched at once, so a slow reader does not hold the ledger."""
    chosen, parameters = among("f.id", ids)
    return (_parsed(*row) for row in db.execute(_REVIEWED.format(chosen), parameters).fetchall())


def _parsed(
    status: Status, body: bytes, built_questions: list[bytes] | None, rivals: list[str], held: str | None
) -> Reviewed:
    if built_questions is None:
        accepted = Accepted.model_validate_json(body)
        return Reviewed(accepted.fact, accepted.questions, status, accepted, rivals)
    questions = list(map(Question.model_validate_json, built_questions))
    return Reviewed(Fact.model_validate_json(body), questions, status, None, rivals, held)


def candidates(db: DuckDBPyConnection, ids: Collection[str] | None = None) -> Iterator[Row]:
    return (row for reviewed in reviewed_facts(db, ids) if not reviewed.held for row in candidate_rows(reviewed))


def candidate_rows(reviewed: Reviewed) -> Iterator[Row]:
    fact, questions, status, accepted, rivals, *_ = reviewed
    shared = fact.model_dump(mode="json", include={"subtopic", "shape", "support", "flags", "evidence", "assisted"})
    shared["origins"] = [{"source": origin.source, "ref": origin.ref} for origin in fact.origins]
    shared["flags"] += ["contradicted"] if rivals else []
    shared |= {"audience": fact.audience} | (fact.advice or _NO_ADVICE).model_dump(include=_ADVICE_FIELDS)
    for passage in shared["evidence"]:
        passage.setdefault("leads_to", None)
        passage["ticked"] = bool(accepted and accepted.ticked and passage["id"] not in accepted.grounds)
    origin, by = fact.origins[0], reviewed.reviewed_by
    for question in questions:
        place = {"id": question.id, "fact_id": fact.id, "source": origin.source, "source_ref": origin.ref}
        own = {"follow_up": question.follow_up, "exam_stem": _keeps_exam_stem(fact, question)}
        yield place | question.model_dump(mode="json") | own | shared | {"status": status, "reviewed_by": by}


def _keeps_exam_stem(fact: Fact, question: Question) -> bool:
    """An exam's case or the words around its key stay in every question, unless a model put it in lay words."""
    lay = fact.lay
    voiced = lay and any(words and words in question.question for words in (lay.before, lay.question))
    return fact.family == "exam" and (bool(fact.case) or not voiced)
