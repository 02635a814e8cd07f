"""Start a build or a refresh: check what is quick to check, and index while the sources are read."""

from functools import partial
from importlib.util import find_spec

from caremi.expert_review.settling import settle
from caremi.flows.fingerprints import Fingerprints
from caremi.inputs.workspace import SETTINGS_FILE, Workspace
from caremi.ledger.attempts import attempting
from caremi.ledger.changes import is_up_to_date, record_changes, refresh_basis
from caremi.ledger.recording import record_run
from caremi.ledger.store import Ledger
from caremi.schemas.errors import CaremiError

_WORTH_A_WORKER = 2_000_000  # bytes of corpus


def run_build(workspace: Workspace, *, progress: bool) -> dict[str, int]:
    """The caller is the ledger's sole writer, here and in `run_refresh`."""
    Ledger(workspace.ledger_path).check()
    with attempting(workspace, "build"):
        return _run(workspace, Fingerprints.of(workspace), "build", guarded=False, progress=progress)


def run_refresh(workspace: Workspace, *, confirmed: bool, progress: bool) -> dict[str, int]:
    with attempting(workspace, "refresh"):
        return _refresh(workspace, confirmed, progress)


def _refresh(workspace: Workspace, confirmed: bool, progress: bool) -> dict[str, int]:
    inputs = Fingerprints.of(workspace)
    if workspace.ledger_path.exists():
        with Ledger(workspace.ledger_path).writing() as db:
            if is_up_to_date(db, inputs.everything):
                run = record_run(db, "refresh", workspace.settings.topic, 0)
                settle(db, workspace.settings, run)  # verdicts age even so
                return record_changes(db, run, refresh_basis(db, inputs.everything))
    return _run(workspace, inputs, "refresh", guarded=not confirmed, progress=progress)


def _run(workspace: Workspace, inputs: Fingerprints, kind: str, *, guarded: bool, progress: bool) -> dict[str, int]:
    from caremi.flows.corpora import Corpora, index_ahead
    from caremi.flows.engine import collector_paused, has_server, prefect_session
    from caremi.flows.job import TopicSetting, load_topic, source_files
    from caremi.flows.stages import open_job, run_stages
    from caremi.flows.workers import worker_processes

    source_files(workspace)
    load_topic(TopicSetting(workspace.settings.topic, workspace.root, inputs.topic))
    if workspace.settings.cluster.scheduler and not find_spec("prefect_dask"):
        remedy = "Install caremi with its dask extra, caremi[dask], or remove [cluster] to run here."
        raise CaremiError(
            "A Dask scheduler is named, but prefect-dask is missing.", remedy, workspace.root / SETTINGS_FILE
        )
    corpora = Corpora.of(workspace, workspace.cache)
    with worker_processes() as workers:
        if sum(path.stat().st_size for _, paths in corpora.files for path in paths) > _WORTH_A_WORKER:
            index_ahead(corpora, workers)
        opener = partial(open_job, workspace, inputs, workers, progress)
        # A server of its own would take longer to start than a small build takes, and nobody would see its record.
        if not (has_server(workspace) or workspace.settings.cluster.scheduler):
            return run_stages(opener, kind, guarded)
        with prefect_session(workspace):
            with collector_paused():
                from caremi.flows.build import build
            return build.with_options(name=f"caremi {kind}")(opener, kind, guarded)
