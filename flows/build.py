"""The Prefect flow that builds and refreshes. Each of `stages` is a task that logs its counts.

Records stay in the job: Prefect would walk through a task's arguments and result one record at a time.
"""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from prefect import State, Task, flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE

from caremi.flows import stages
from caremi.flows.stages import Counts, Opener
from caremi.schemas.errors import CaremiError

Stage = Callable[..., Counts]


def _without_traceback(record: logging.LogRecord) -> bool:
    """A traceback means a bug in caremi, so Prefect's log has none for a fault that a user can fix."""
    if record.exc_info and isinstance(record.exc_info[1], CaremiError):
        record.exc_info = None
    return True


for _name in ("prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(_name).addFilter(_without_traceback)


@flow(name="caremi build", persist_result=False, validate_parameters=False)
def build(opener: Opener, kind: str, guarded: bool) -> Counts:
    """`opener` stands in for the job, since Prefect stores a flow's arguments and settings can hold secrets."""
    return stages.run_stages(opener, kind, guarded, lambda stage, *arguments: _TASKS[stage](*arguments))


def _lost_connection(_task: Any, _run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, ConnectionError | TimeoutError)


def _task(stage: Stage, run_name: str, options: dict[str, Any]) -> Task[..., Counts]:
    @wraps(stage)
    def logged(*args: Any, **kwargs: Any) -> Counts:
        counts = stage(*args, **kwargs)
        get_run_logger().info(", ".join(f"{name} {count:,}" for name, count in counts.items()))
        return counts

    name = run_name.replace("{family} ", "")
    return task(name=name, task_run_name=run_name, cache_policy=NO_CACHE, persist_result=False, **options)(logged)


# For stages that can call a model server or Dask. What they had finished is cached, so nothing is paid for twice.
_RETRIED = {"retries": 2, "retry_delay_seconds": [1, 10], "retry_condition_fn": _lost_connection}
_STAGES: list[tuple[Stage, str, dict[str, Any]]] = [
    (stages.read_sources, "Read {family} sources", _RETRIED),
    (stages.index_corpora, "Index corpora", {}),
    (stages.make_facts, "Make {family} facts", _RETRIED),
    (stages.check_with_models, "Check with models", _RETRIED),
    (stages.apply_curation, "Apply curation", {}),
    (stages.screen_questions, "Screen questions", {}),
    (stages.record, "Record", {}),
]
_TASKS = {stage: _task(stage, run_name, options) for stage, run_name, options in _STAGES}
