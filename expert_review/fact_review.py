"""The review of facts: its two queues, and what a user can ask of them."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from caremi.expert_review.agenda import plan_review
from caremi.expert_review.focus import focus_of, remember
from caremi.expert_review.form.display import form_and_guide
from caremi.expert_review.form.reading import read_verdict
from caremi.expert_review.form.wording import QUEUES
from caremi.expert_review.queues import Queue
from caremi.expert_review.rechecking import settle_verdicts
from caremi.expert_review.round_trip import RoundTrip
from caremi.expert_review.studio import Studio
from caremi.inputs.workspace import Workspace
from caremi.ledger.decisions import status_counts
from caremi.ledger.recording import record_run
from caremi.ledger.store import Ledger, Row
from caremi.ledger.tables import append
from caremi.ledger.tracing import fact_id_of
from caremi.schemas.errors import CaremiError
from caremi.schemas.review import Concern, Level, Response, Sent, Sheet
from caremi.schemas.selection import Priority, Selection


def fact_review(workspace: Workspace, studio: Studio) -> RoundTrip:
    with Ledger(workspace.ledger_path).reading():  # refuses a workspace where nothing was built
        pass
    experts_of: dict[Level, int] = {"first": workspace.settings.review.experts, "third": 1}
    queues = [
        Queue(level, QUEUES[level], *form_and_guide(level), experts, Response, _read, may_skip=level == "first")
        for level, experts in experts_of.items()
    ]
    return RoundTrip(workspace, studio, queues, lambda db, run: settle_verdicts(db, workspace.settings, run))


def push(
    workspace: Workspace,
    studio: Studio,
    limit: int | None = None,
    only: Selection | None = None,
    first_by: Sequence[Priority] = (),
) -> tuple[dict[str, int], dict[str, int]]:
    """Returns counts, and each queue's project."""
    rules = workspace.settings.review
    with Ledger(workspace.ledger_path).reading() as db:
        focus = focus_of(db, workspace, only or Selection(), first_by)
    plan = partial(plan_review, rules, rules.limit if limit is None else limit, focus=focus)
    pushed = fact_review(workspace, studio).push(plan)
    with Ledger(workspace.ledger_path).reading() as db:
        facts = status_counts(db)
        remember(db, workspace, focus)
    first, third = pushed["first"], pushed["third"]
    counts = {
        "sent": first.sent,
        "sent_to_third": third.sent,
        "withdrawn": first.withdrawn + third.withdrawn,
        "waiting": first.waiting,
        "waiting_for_third": third.waiting,
        "stale": facts["stale"],
        "not_sent": facts["unreviewed"],
    }
    return counts, {name: each.project for name, each in pushed.items()}


def reopen(workspace: Workspace, ids: Sequence[str] | None) -> Row:
    """Send facts back for review; with None, all that have a verdict. They stay as they were left until then."""
    with Ledger(workspace.ledger_path).writing() as db:
        query = "SELECT DISTINCT fact_id FROM fact_responses SEMI JOIN current_decisions USING (fact_id)"
        judged = {fact_id for (fact_id,) in db.execute(query).fetchall()}
        chosen = judged if ids is None else {fact_id_of(db, id_) for id_ in ids}
        if unjudged := sorted(chosen - judged):
            remedy = "Only a current fact with a verdict can be sent back. `caremi why` tells where it stands."
            raise CaremiError(f"Fact {unjudged[0]} has no verdict to reconsider.", remedy)
        run = record_run(db, "reopen", workspace.settings.topic, 0)
        concern = Concern(reason="reopened", old=f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC")
        append(db, "reopenings", ((fact_id, concern.model_dump_json(), run) for fact_id in sorted(chosen)))
        settle_verdicts(db, workspace.settings, run)
    return {"reopened": len(chosen)}


def _read(result: Any, skipped: bool, sheet: Sent) -> object:
    return read_verdict(result, skipped, Sheet.model_validate_json(sheet.body))
