"""Keep the ledger's decisions in step with its facts and responses."""

from duckdb import DuckDBPyConnection

from caremi.expert_review.agreement import record_agreement
from caremi.expert_review.conflicts import record_conflicts
from caremi.expert_review.histories import CONCERNS, OBJECTIONS, histories
from caremi.expert_review.standing import decide, oldest_valid
from caremi.ledger.decisions import current_decisions
from caremi.ledger.holds import IS_HOLD
from caremi.ledger.tables import make_current
from caremi.schemas.review import Decision
from caremi.schemas.settings import Review, Settings

Change = tuple[Decision | None, Decision]  # the one that is replaced, and the new one

# The text under review is the one that experts last objected to. Without an objection, it is the one that they have
# answered, for as long as the sources say the same: a corpus can change which questions a build makes, or hold the fact
# back, and that must not undo their work.
# The basis is all that a decision follows from, so that only facts with a new one are worked out again.
_UNDER_REVIEW = f"""
    WITH present AS (FROM facts WHERE until_run IS NULL),
    objected AS (SELECT fact_id AS id, arg_max(version, (given_at, id)) AS version FROM {OBJECTIONS} GROUP BY fact_id),
    answered AS (
        SELECT f.id, arg_max(s.version, (s.run, s.id)) AS version
        FROM present f JOIN fact_sheets s ON s.fact_id = f.id AND (s.claim = f.claim OR s.version = f.version)
        WHERE s.id IN (SELECT sheet_id FROM current_responses) GROUP BY f.id
    ),
    chosen AS (
        SELECT id, digest, coalesce(o.version, a.version, f.version) AS version
        FROM present f LEFT JOIN objected o USING (id) LEFT JOIN answered a USING (id)
        WHERE NOT held_back OR coalesce(o.version, a.version) IS NOT NULL
    ),
    parts AS (
        SELECT fact_id AS id, s.id AS part, c.version = s.version AS begins
        FROM fact_sheets s JOIN chosen c ON c.id = s.fact_id
        UNION ALL SELECT fact_id, digest::TEXT, false FROM fact_responses
        UNION ALL SELECT fact_id, body, NOT {IS_HOLD} FROM {CONCERNS}
        UNION ALL SELECT fact_id, concat(body, rival_accepted), false FROM current_conflicts
    )
    SELECT id, version, md5(concat(digest, ?, string_agg(part, ',' ORDER BY part)))
    FROM chosen JOIN parts USING (id) GROUP BY id, digest, version HAVING bool_or(begins)
"""


def settle(db: DuckDBPyConnection, settings: Settings, run: int, *, compare: bool = False) -> list[Change]:
    """Every command that changes facts or responses ends with this. Returns the decisions that it worked out again.

    `compare` looks for contradictions among all facts. Otherwise that is done only if experts have changed a text.
    """
    changed = _update_decisions(db, settings.review, run)
    if compare or any(_alters_conflicts(*pair) for pair in changed):
        record_conflicts(db, run)
    elif not changed:
        return []
    return changed + _update_decisions(db, settings.review, run)  # one decision bears on the facts that contradict it


def _update_decisions(db: DuckDBPyConnection, rules: Review, run: int) -> list[Change]:
    under_review = db.execute(_UNDER_REVIEW, [f"{rules.experts} {rules.max_age_days}"]).fetchall()
    bases, before, oldest = {id_: basis for id_, _, basis in under_review}, current_decisions(db), oldest_valid(rules)
    standing = {
        fact_id: decision
        for fact_id, decision in before.items()
        if decision.basis == bases.get(fact_id)
        and not (decision.status == "accepted" and decision.decided_at and decision.decided_at < oldest)
    }
    due = {fact_id: version for fact_id, version, _ in under_review if fact_id not in standing}
    fresh = [decide(history, rules, bases[history.fact.id])[0] for history in histories(db, due)]
    if fresh or len(standing) < len(before):
        decisions = [*standing.values(), *fresh]
        make_current(db, "decisions", decisions, run)
        record_agreement(db, [decision.first_decisions for decision in decisions], run)
    return [(before.get(decision.fact_id), decision) for decision in fresh]


def _alters_conflicts(old: Decision | None, new: Decision) -> bool:
    """Finding the fields as text takes a fraction of parsing the JSON."""
    bodies = (old.accepted if old else None, new.accepted)
    return bodies[0] != bodies[1] and any(
        body and ('"corrected":true' in body or '"compatible":["' in body) for body in bodies
    )
