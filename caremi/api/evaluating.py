"""Asking and grading models, and their stored runs."""

from __future__ import annotations

from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from caremi.api.access import open_workspace, selection, using

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from pathlib import Path


def evaluate(
    workspace: str | Path = ".",
    *,
    model: str | Sequence[str] | Callable[..., Any] = (),
    benchmark: str | None = None,
    mode: str | None = None,
    answers: str | Path | None = None,
    judge: str | None = None,
    limit: int | None = None,
    only: Mapping[str, Any] | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    function: Callable[..., Any] | str | None = None,
    temperature: float | None = None,
    concurrency: int | None = None,
    system: str | None = None,
    system_file: str | Path | None = None,
    history: Sequence[dict[str, str]] | str | Path | None = None,
    samples: int | None = None,
    follow_up: bool = True,
    name: str | None = None,
    reuse: bool = False,
    restart: bool = False,
    minimum: Mapping[str, float] = {},
    maximum: Mapping[str, float] = {},
    progress: bool = False,
) -> dict[str, Any]:
    """Score one model or several. Returns each one's results under `models`, and a single one's at the top too.

    A model is a name, or a function from a list of messages to the text of its reply.
    """
    options = {key: value for key, value in locals().items() if key not in ("workspace", "model", "progress")}
    from caremi.evaluation.requests import Request
    from caremi.flows.evaluating import run_evaluation
    from caremi.flows.tracking import run_flow

    options["only"] = selection(only)
    options |= {"function": model} if callable(model) else {"models": [model] if isinstance(model, str) else model}
    with using(workspace) as opened:
        return run_flow(opened, "eval", lambda: run_evaluation(opened, Request(**options), progress))


def runs(workspace: str | Path = ".") -> list[dict[str, Any]]:
    """Every stored evaluation, newest first, with its main figures."""
    from caremi.flows.runs import list_runs

    return list_runs(open_workspace(workspace))


def compare(
    before: str | int | None = None,
    after: str | int | None = None,
    workspace: str | Path = ".",
    *,
    minimum: Mapping[str, float] = {},
    maximum: Mapping[str, float] = {},
    private: bool = False,
) -> dict[str, Any]:
    """Two runs on their shared questions; by default the last and the one before it. See its `failures`."""
    from caremi.flows.runs import compare_runs

    with using(workspace) as opened:
        return compare_runs(opened, before, after, minimum, maximum, private)


def answers(
    runs: Sequence[str | int] | str | int = (),
    workspace: str | Path = ".",
    *,
    out: str | Path | None = None,
    private: bool = False,
) -> dict[str, Any]:
    """The answers and grades of these runs, or of the last, as `rows`. `out` is a new .csv, .xlsx or .jsonl file."""
    from caremi.flows.runs import export_answers

    with using(workspace) as opened:
        return export_answers(opened, [runs] if isinstance(runs, str | int) else runs, out, private)


def questions(
    workspace: str | Path = ".",
    *,
    benchmark: str | None = None,
    mode: str | None = None,
    limit: int | None = None,
    only: Mapping[str, Any] | None = None,
) -> list[dict[str, Any]]:
    """The `id`, `kind` and `question` of everything that `evaluate` would ask."""
    from caremi.evaluation.benchmarks import open_benchmark
    from caremi.evaluation.benchmarks.narrowing import narrowed
    from caremi.evaluation.items import sample

    opened = open_workspace(workspace)
    reading = narrowed(open_benchmark(benchmark, mode, opened.root)[2], opened, selection(only))
    return [item.model_dump(include={"id", "kind", "question"}) for item in sample(reading.items, limit)]


def judge(
    rows: Iterable[Mapping[str, Any]] | str | Path, *, judge: str | None = None, workspace: str | Path | None = None
) -> list[dict[str, Any]]:
    """The rows, or those of a JSON Lines file, with `grade`, `correctness`, `interpretability` and `unsure`."""
    from caremi.flows.judging import judge_rows

    with nullcontext() if workspace is None else using(workspace) as opened:
        return judge_rows(rows, judge, opened)
