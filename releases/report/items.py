"""The report's searchable list of items."""

import base64
import gzip

from duckdb import DuckDBPyConnection
from pydantic_core import to_json

from ledger.candidates import current_facts, current_questions
from ledger.decisions import statuses
from ledger.store import Row
from schemas.evidence import Evidence
from schemas.facts import Fact
from schemas.questions import Question
from schemas.review import Accepted

BLOCK = 200  # facts whose evidence is packed together; the page unpacks a block only when it is looked at
_CORRECTED = "SELECT accepted FROM current_decisions WHERE status = 'accepted' AND (accepted ->> 'corrected')::BOOLEAN"


def packed_items(db: DuckDBPyConnection) -> Row:
    """Each fact as it was built or, where review corrected it, as it was accepted."""
    facts, questions, status = {fact.id: fact for fact in current_facts(db)}, current_questions(db), statuses(db)
    for (body,) in db.execute(_CORRECTED).fetchall():
        accepted = Accepted.model_validate_json(body)
        if (fact := accepted.fact).id in facts:
            facts[fact.id] = fact.model_copy(update={"flags": (*fact.flags, "corrected_in_review")})
            questions[fact.id] = list(accepted.questions)
    listed = list(facts.values())
    blocks = (listed[start : start + BLOCK] for start in range(0, len(listed), BLOCK))
    return {
        "facts": _packed([_item(fact, questions[fact.id], status[fact.id], at) for at, fact in enumerate(listed)]),
        "evidence": [_packed({fact.id: [*map(_passage, fact.evidence)] for fact in block}) for block in blocks],
    }


def _packed(data: object) -> str:
    """Gzipped JSON in base64: smaller, and no source text can close the page's script element."""
    return base64.b64encode(gzip.compress(to_json(data), 4, mtime=0)).decode()


def _item(fact: Fact, questions: list[Question], status: str, place: int) -> Row:
    return {
        "id": fact.id,
        "source": fact.origins[0].source,
        "refs": [origin.ref for origin in fact.origins],
        "language": fact.language,
        "subtopic": fact.subtopic,
        "support": fact.support,
        "status": status,
        "flags": fact.flags,
        "case": fact.case,
        "truth": [fact.truth.before, fact.truth.key, fact.truth.after],
        "questions": [
            [asked.id, asked.kind, asked.question.replace(fact.case, "", 1).strip(), asked.gold or asked.key]
            for asked in questions
        ],
        "passages": len(fact.evidence),
        "block": place // BLOCK,
    }


def _passage(passage: Evidence) -> Row:
    start, end = passage.sentence or (0, 0)
    bearing = f"favours the wrong answer {passage.favours}" if passage.favours else f"support: {passage.support}"
    return {
        "about": " · ".join(filter(None, (passage.corpus, passage.ref, passage.heading, passage.date, bearing))),
        "parts": [passage.text[:start], passage.text[start:end], passage.text[end:]],
    }
