"""Experts' review of facts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from caremi.api.access import ledger_of, selection, writing
from caremi.api.queues import account_in, queue_flow, with_studio

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from pathlib import Path

    from caremi.expert_review.studio import Studio
    from caremi.inputs.workspace import Workspace
    from caremi.schemas.selection import Priority


def review_push(
    workspace: str | Path = ".",
    *,
    limit: int | None = None,
    only: Mapping[str, Any] | None = None,
    first: Priority | Sequence[Priority] = (),
) -> dict[str, Any]:
    """Send what is pending to Label Studio, until `limit` facts are waiting. Returns counts and the queues' links."""
    from caremi.expert_review.fact_review import push

    def send(opened: Workspace, studio: Studio) -> dict[str, Any]:
        counts, projects = push(opened, studio, limit, selection(only), [first] if isinstance(first, str) else first)
        return {**counts, "projects": projects}

    return queue_flow(workspace, "review push", send)


def review_pull(workspace: str | Path = ".") -> dict[str, Any]:
    """Store the verdicts given in Label Studio. Returns counts of what changed, and of facts by status."""
    from caremi.expert_review.fact_review import fact_review

    def pull(opened: Workspace, studio: Studio) -> dict[str, Any]:
        survey = fact_review(opened, studio).pull()
        foreign = sum(task.annotations for task in survey.tasks if task.intact is None)
        return {"responses": survey.changes, "on_foreign_tasks": foreign}

    return queue_flow(workspace, "review pull", pull) | {"facts": review_status(workspace)["facts"]}


def review_export(
    expert: str,
    workspace: str | Path = ".",
    *,
    out: str | Path,
    limit: int = 100,
    adjudicator: bool = False,
    only: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Write the next facts for one expert to a new spreadsheet. Returns the `file` and its count of `facts`."""
    from caremi.expert_review.spreadsheets.exporting import export_spreadsheet

    with writing(workspace) as opened:
        return export_spreadsheet(opened, expert, out, limit, "third" if adjudicator else "first", selection(only))


def review_import(file: str | Path, workspace: str | Path = ".") -> dict[str, Any]:
    """Store a filled spreadsheet's verdicts. Returns counts of `rows` and `facts`, and the rows that were `refused`."""
    from caremi.expert_review.spreadsheets.importing import import_spreadsheet

    with writing(workspace) as opened:
        return import_spreadsheet(opened, file)


def review_reopen(ids: Sequence[str] | None, workspace: str | Path = ".") -> dict[str, Any]:
    """Send facts back for review, by their or their questions' ids; with None, all that have a verdict."""
    from caremi.expert_review.fact_review import reopen

    with writing(workspace) as opened:
        return reopen(opened, [ids] if isinstance(ids, str) else ids)


def review_status(workspace: str | Path = ".") -> dict[str, Any]:
    """Progress, agreement and acceptance, as of the last pull."""
    from caremi.expert_review.statistics import review_summary

    with ledger_of(workspace).reading() as db:
        return review_summary(db)


def review_add_expert(
    email: str, workspace: str | Path = ".", *, name: str | None = None, adjudicator: bool = False
) -> dict[str, Any]:
    """Make a login. Returns `email`, `link` and `password`, which is None if the account was there already."""
    from caremi.evaluation.scoring.round_trip import scoring
    from caremi.expert_review.fact_review import fact_review

    with with_studio(workspace) as (opened, studio):
        project = fact_review(opened, studio).projects()["third" if adjudicator else "first"]
        return account_in(studio, project, email, name, *scoring(opened, studio).markers())  # reviewers may score too
