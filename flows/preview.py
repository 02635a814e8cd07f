"""A look at what a build would make. It needs no Prefect and stores nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from caremi.claims.amounts import implausible_amounts
from caremi.claims.current import starter_claims
from caremi.claims.superseding import CurrentAdvice
from caremi.evidence.revisions import concerns_about
from caremi.flows.curating import apply_entries, curated
from caremi.flows.fingerprints import Fingerprints
from caremi.flows.finishing import screen_together
from caremi.flows.job import Job, lane_of
from caremi.flows.runner import Runner, progress_bars
from caremi.inputs.workspace import Workspace
from caremi.ledger.decisions import statuses
from caremi.ledger.reviewed import reviewed_facts
from caremi.ledger.store import Ledger
from caremi.schemas.construction import Construction, body_with_origins
from caremi.schemas.facts import Fact
from caremi.schemas.families import FAMILIES
from caremi.schemas.questions import Question

TRIAL = 200  # rows of each family


@dataclass(frozen=True)
class Preview:
    trial: list[tuple[Fact, list[Question]]]
    rows: int
    facts: int  # estimated from the trial, as is `questions`
    questions: int
    steps: list[dict[str, Any]]  # what each assisted step would spend


def preview(workspace: Workspace, progress: bool) -> Preview:
    trials, steps, claims = [], [], list[Fact]()
    with progress_bars(progress) as bars, TemporaryDirectory(prefix="caremi-") as cache:
        job = Job(workspace, Fingerprints.of(workspace), Runner(bars), Path(cache))
        for family in filter(job.sources_of, FAMILIES):
            if rows := (lane := lane_of(family)).read(job, job.made):
                claims += rows if family == "claims" else []
                sampled, tried = nsmallest(TRIAL, rows, key=lane.row_id), Construction()
                lane.finish(job, sampled, tried)
                trials.append((tried, sampled, len(rows)))
        if workspace.settings.assist.steps:
            from caremi.flows.estimating import estimate_steps

            steps = estimate_steps(job, trials)
        trial, all_facts, all_questions, is_held = [], 0.0, 0.0, _currency_check(job, claims)
        for tried, sampled, total in trials:
            apply_entries(job, tried, job.inputs.curation)
            screen_together(tried)
            for origins, row, passed in tried.candidate_facts():
                if not is_held(fact := Fact.model_validate_json(body_with_origins(row, origins))):
                    all_facts += total / len(sampled)
                    all_questions += len(passed) * total / len(sampled)
                    trial.append((fact, [Question.model_validate_json(question.body) for question in passed]))
    read = sum(total for *_, total in trials) + sum(drop.rows for _, drop in job.made.drops)
    return Preview(sorted(trial, key=lambda shown: shown[0].id), read, round(all_facts), round(all_questions), steps)


def _currency_check(job: Job, read: Sequence[Fact]) -> Callable[[Fact], bool]:
    """Whether a build would hold a fact back. Every claim counts, in the trial or not, as experts have left it."""
    settings, ledger = job.workspace.settings, Ledger(job.workspace.ledger_path)
    claims = {fact.id: fact for fact in (*(starter_claims() if settings.checks_starter else ()), *read)}
    claims = {fact.id: fact for fact in curated(claims.values(), job.inputs.curation)}
    status: dict[str, str] = {}
    if ledger.path.exists():
        with ledger.reading(built=False) as db:
            status = statuses(db)
            claims |= {each.fact.id: each.fact for each in reviewed_facts(db, list(claims)) if each.accepted}
    advice = CurrentAdvice([fact for fact in claims.values() if status.get(fact.id) != "rejected"])
    library, ranks = job.corpora.library(), {corpus.name: corpus.rank for corpus in settings.corpora}

    def is_held(fact: Fact) -> bool:
        return status.get(fact.id) != "accepted" and bool(
            advice.against(fact) or implausible_amounts(fact) or concerns_about([fact], library, ranks, False)[0]
        )

    return is_held
