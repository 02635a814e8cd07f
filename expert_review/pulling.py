"""Bring the ledger up to date with Label Studio. A pull only reads from the server, and stores all or nothing."""

import time
from functools import lru_cache
from typing import get_args

from expert_review.form.display import project_marker
from expert_review.form.reading import read_verdict
from expert_review.histories import stored_bodies
from expert_review.queues.survey import Pulled, Survey
from expert_review.settling import settle
from expert_review.studio import Studio
from inputs.workspace import Workspace
from ledger import review
from ledger.recording import record_run
from ledger.store import Ledger
from ledger.tables import make_current
from schemas.review import Queue, Response, Sheet


def pull(workspace: Workspace, studio: Studio, run: int | None = None) -> Pulled:
    """`run` is the run of the push that this pull is a part of."""
    started, ledger = time.monotonic(), Ledger(workspace.ledger_path)
    pulled, fetched, found = _read(ledger, studio)
    with ledger.writing() as db:
        run = run or record_run(db, "pull", workspace.settings.topic, time.monotonic() - started)
        make_current(db, "tasks", pulled.tasks, run)
        if any(pulled.changes.values()):
            review.replace_responses(db, fetched, found, run)
        settle(db, workspace.settings, run)
    return pulled


def _read(ledger: Ledger, studio: Studio) -> tuple[Pulled, set[str], list[Response]]:
    """Also returns the keys of the tasks that changed, and every response on them."""
    with ledger.reading() as db:
        workspace_id, known = review.workspace_id(db), review.known_tasks(db)
    survey = Survey(studio, {queue: project_marker(workspace_id, queue) for queue in get_args(Queue)}, known)
    with ledger.reading() as db:
        sent = review.sheet_data(db, survey.claimed.values())
        bodies = stored_bodies(db, "sheets", "id", survey.answered)
        before = review.responses(db, "task", survey.claimed)

    @lru_cache(maxsize=1)  # a task's responses come together
    def sheet(sheet_id: str) -> Sheet:
        return Sheet.model_validate_json(bodies[sheet_id][0])

    pulled, found = survey.read(
        sent, before, lambda sheet_id, result, skipped: read_verdict(result, skipped, sheet(sheet_id)), Response
    )
    return pulled, set(survey.claimed), found
