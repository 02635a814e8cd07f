"""Store a construction, with what it means for outdated facts and those that experts have accepted."""

import json
import time

from caremi.expert_review.settling import settle
from caremi.flows.job import Job
from caremi.flows.outdating import current_concerns
from caremi.ledger.changes import changed_answers, guard_against_loss, record_changes, refresh_basis
from caremi.ledger.recording import record_construction, record_run
from caremi.ledger.store import Ledger
from caremi.ledger.tables import make_current


def update_ledger(job: Job, kind: str, guarded: bool, started: float) -> dict[str, int]:
    """One transaction. Returns the counts of facts that are new, changed, retired, stale and unchanged."""
    made, settings, ledger = job.made, job.workspace.settings, Ledger(job.workspace.ledger_path)
    with ledger.rewriting() as db:
        run = record_run(db, kind, settings.topic, time.monotonic() - started)
        record_construction(db, made, run)
        made.results.clear()  # the checks below read every fact again, and need the memory
        make_current(db, "input_files", job.inputs.files, run)
        make_current(db, "build_settings", [(json.dumps(settings.shareable),)], run)
        if guarded:
            guard_against_loss(db, run, settings.refresh.max_retired_share)
        settle(db, settings, run)  # first, for the acceptances of facts that have returned
        concerns = current_concerns(db, job) + changed_answers(db)
        make_current(db, "concerns", [(fact_id, each.model_dump_json()) for fact_id, each in concerns], run)
        settle(db, settings, run, compare=True)
        inputs = "unanswered" if made.unanswered() else job.inputs.everything  # so that the next refresh asks again
        return record_changes(db, run, refresh_basis(db, inputs))
