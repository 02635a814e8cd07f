"""From the responses in the ledger to a decision on each fact."""

from datetime import UTC, datetime, timedelta

from duckdb import DuckDBPyConnection

from expert_review.agreement import record_agreement
from expert_review.corrections import as_corrected
from expert_review.histories import History, histories
from expert_review.rounds import Round, verdicts_of
from ledger.decisions import current_decisions
from ledger.tables import make_current
from schemas.review import Accepted, Concern, Decision, Status, statements_digest
from schemas.settings import Review, Settings

# The text under review is the one that experts have answered, for as long as the sources say the same: a corpus can
# change which questions a build makes, or hold the fact back, and that must not undo their work.
# The basis is all that a decision follows from, so that only facts with a new one are worked out again.
_UNDER_REVIEW = """
    WITH present AS (FROM facts WHERE until_run IS NULL),
    answered AS (
        SELECT f.id, arg_max(s.version, (s.run, s.id)) AS version
        FROM present f JOIN sheets s ON s.fact_id = f.id AND (s.claim = f.claim OR s.version = f.version)
        WHERE s.id IN (SELECT sheet_id FROM current_responses) GROUP BY f.id
    ),
    parts AS (
        SELECT s.fact_id, s.version, concat(s.id, r.digest) AS part
        FROM sheets s LEFT JOIN current_responses r ON r.sheet_id = s.id
        UNION ALL SELECT fact_id, NULL, digest::TEXT FROM concerns WHERE until_run IS NULL
    )
    SELECT f.id, coalesce(a.version, f.version) AS reviewed,
           md5(concat(f.digest, ?, string_agg(part, ',' ORDER BY part)))
    FROM present f LEFT JOIN answered a USING (id)
    JOIN parts p ON p.fact_id = f.id AND coalesce(p.version = coalesce(a.version, f.version), true)
    WHERE NOT f.held_back OR a.version IS NOT NULL
    GROUP BY f.id, f.digest, reviewed
"""


def settle(db: DuckDBPyConnection, settings: Settings, run: int) -> None:
    """Bring the decisions up to date. Every command that changes facts or responses ends with this."""
    rules = settings.review
    oldest = datetime.now(UTC).replace(tzinfo=None) - timedelta(days=rules.max_age_days)
    under_review = db.execute(_UNDER_REVIEW, [f"{rules.experts} {rules.max_age_days}"]).fetchall()
    bases = {fact_id: basis for fact_id, _, basis in under_review}
    standing = {
        fact_id: decision
        for fact_id, decision in current_decisions(db).items()
        if decision.basis == bases.get(fact_id)
        and not (decision.status == "accepted" and decision.decided_at and decision.decided_at < oldest)
    }
    due = {fact_id: version for fact_id, version, _ in under_review if fact_id not in standing}
    fresh = [_decide(history, bases[history.fact.id], rules, oldest) for history in histories(db, due)]
    decisions = [*standing.values(), *fresh]
    make_current(db, "decisions", decisions, run)
    record_agreement(db, [decision.first_decisions for decision in decisions], run)


def _decide(history: History, basis: str, rules: Review, oldest: datetime) -> Decision:
    last = max((sheet.round for sheet in history.sheets), default=0)
    rounds = [history.round(number, rules.experts) for number in range(last + 2)]
    settled = max((number for number, held in enumerate(rounds) if held.binding), default=-1)
    seen = {concern.id for sheet in history.sheets if sheet.round <= settled for concern in sheet.concerns}
    concerns = [concern for concern in history.concerns if concern.id not in seen]

    accepted, reason, decided_at = None, None, None
    status: Status = "disputed" if rounds[0].complete else "pending"
    if settled >= 0:
        decided_at = max(response.updated_at for response in rounds[settled].binding)
        accepted, reason = _outcome(history, rounds[settled], decided_at)
        status = "accepted" if accepted else "rejected"
        if decided_at < oldest:
            concerns.append(Concern(reason="verdict_expired", old=f"{decided_at:%Y-%m-%d}"))
    if concerns and status != "rejected":
        status, reason = "stale", concerns[0].reason
    current = settled if status in ("accepted", "rejected") else settled + 1
    judged = [verdict.decision for verdict in verdicts_of(rounds[0].first) if verdict.decision != "skip"]
    return Decision(
        fact_id=history.fact.id,
        basis=basis,
        version=history.version,
        shown=[question.id for question in history.questions],
        status=status,
        reason=reason,
        round=current,
        awaits=rounds[current].awaits,
        kept=len(accepted.questions) if accepted else 0,
        decided_at=decided_at,
        counted=[response.id for held in rounds for response in held.first + held.third],
        first_decisions=list(judged) if len(judged) == rules.experts else [],
        concerns=[concern.model_dump_json() for concern in concerns] if status == "stale" else [],
        accepted=accepted.model_dump_json() if accepted else None,
    )


def _outcome(history: History, held: Round, decided_at: datetime) -> tuple[Accepted | None, str | None]:
    """One expert's strike removes a question, and one expert's tick keeps a passage."""
    verdicts = verdicts_of(held.binding)
    if verdicts[0].decision == "reject":
        return None, verdicts[0].reason
    struck = {question_id for verdict in verdicts for question_id in verdict.struck}
    shown = next(sheet for sheet in history.sheets if sheet.id == held.binding[0].sheet_id)
    fact, questions = as_corrected(shown.fact, shown.questions, verdicts[0], struck)
    if not questions:
        return None, "no_question_left"
    ticked = {passage_id for verdict in verdicts for passage_id in verdict.ticked}
    today = {passage.id: passage for passage in history.fact.evidence}  # the same text, under its present file name
    evidence = {passage.id: today.get(passage.id, passage) for passage in fact.evidence if passage.id in ticked}
    accepted = Accepted(
        fact=fact.model_copy(update={"evidence": tuple(evidence.values()), "origins": history.fact.origins}),
        questions=tuple(questions),
        corrected=statements_digest(fact) != statements_digest(history.sheets[0].fact),
        adjudicated=bool(held.third),
        verdicts=len(held.first + held.third),
        scripted=any(response.scripted for response in held.first + held.third),
        decided_at=decided_at,
    )
    return accepted, None
