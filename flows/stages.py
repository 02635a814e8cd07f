"""The stages of a build, in order. Each returns its counts, and leaves its records in the job."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from operator import call

from caremi.flows.fingerprints import Fingerprints
from caremi.flows.finishing import screen_together
from caremi.flows.job import Job, lane_of
from caremi.flows.runner import Runner, progress_bars
from caremi.flows.updating import update_ledger
from caremi.inputs.workspace import Workspace
from caremi.schemas.construction import Construction

Counts = dict[str, int]
Opener = Callable[[], AbstractContextManager[Job]]


def run_stages(opener: Opener, kind: str, guarded: bool, run: Callable[..., Counts] = call) -> Counts:
    """`run` calls a stage with its arguments."""
    started = time.monotonic()
    with opener() as job:
        families = job.workspace.settings.source_names
        with _models(job):
            for family in families:
                run(read_sources, job, family)
            run(index_corpora, job)
            for family in families:
                run(make_facts, job, family)
            if job.assistance:
                run(check_with_models, job)
        if job.inputs.curation.exclude or job.inputs.curation.fix:
            run(apply_curation, job)
        run(screen_questions, job)
        return run(record, job, kind, guarded, started)


def read_sources(job: Job, family: str) -> Counts:
    made = Construction()  # its own, so that a retry counts no row twice
    job.rows[family] = lane_of(family).read(job, made)
    job.made.add(made)
    return {"kept": len(job.rows[family]), "dropped": sum(drop.rows for _, drop in made.drops)}


def index_corpora(job: Job) -> Counts:
    job.made.corpora = job.corpora.library().counts()
    return {"corpora": len(job.made.corpora), "passages": sum(corpus.kept for corpus in job.made.corpora)}


def make_facts(job: Job, family: str) -> Counts:
    made = Construction()
    lane_of(family).finish(job, job.rows[family], made)
    job.made.add(made)
    facts = len(made.candidate_facts())
    return {"facts": facts, "dropped": len(job.rows.pop(family)) - facts}


def check_with_models(job: Job) -> Counts:
    from caremi.flows.assisting import model_steps

    job.made.model_steps = model_steps(job, job.assistance.check_facts(job.made) if job.assistance else [])
    return {"facts": len(job.made.candidate_facts()), "unanswered": job.made.unanswered().total()}


def apply_curation(job: Job) -> Counts:
    from caremi.flows.curating import curate

    return curate(job, job.inputs.curation)


def screen_questions(job: Job) -> Counts:
    screen_together(job.made)
    passed = [len(questions) for *_, questions in job.made.candidate_facts()]
    return {"facts": len(passed), "questions": sum(passed)}


def record(job: Job, kind: str, guarded: bool, started: float) -> Counts:
    return update_ledger(job, kind, guarded, started)


def _models(job: Job) -> AbstractContextManager[None]:
    if not job.workspace.settings.assist.steps:
        return nullcontext()
    from caremi.flows.assisting import models_at_work

    return models_at_work(job)


@contextmanager
def open_job(workspace: Workspace, inputs: Fingerprints, workers: Executor, progress: bool) -> Iterator[Job]:
    with progress_bars(progress) as bars, ExitStack() as stack:
        runner = Runner(bars, workers)
        if workspace.settings.cluster.scheduler:
            from caremi.flows.dask_cluster import connected
            from caremi.flows.dask_runner import DaskRunner

            runner = DaskRunner(bars, stack.enter_context(connected(workspace)))
        yield Job(workspace, inputs, runner, workspace.cache)
