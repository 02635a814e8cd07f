"""Experts' labels for staged cases."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from caremi.api.access import one_task_flow, open_workspace
from caremi.api.queues import account_in, queue_flow, with_studio

if TYPE_CHECKING:
    from pathlib import Path


def triage_push(
    file: str | Path | None = None, workspace: str | Path = ".", *, replace: bool = False
) -> dict[str, Any]:
    """Send experts each prefix of the cases in `file`, and a third the disputed ones. Returns counts and `links`."""
    from caremi.evaluation.triage.labelling import cases_to_push, push

    given = cases_to_push(open_workspace(workspace), file, replace)
    return queue_flow(workspace, "triage push", lambda opened, studio: push(opened, studio, given, replace))


def triage_pull(workspace: str | Path = ".") -> dict[str, Any]:
    """Store experts' triage labels. Returns counts of what changed and of prefixes by state, and the agreement."""
    from caremi.evaluation.triage.labelling import pull

    return queue_flow(workspace, "triage pull", pull)


def triage_release(workspace: str | Path = ".", *, out: str | Path) -> dict[str, Any]:
    """Write the settled prefixes to the new folder `out`, in CARE-Bench's layout. Returns counts."""
    from caremi.releases.triage import release_triage

    return one_task_flow(workspace, "triage release", lambda opened: release_triage(opened, out), dict)


def triage_add_expert(
    email: str, workspace: str | Path = ".", *, name: str | None = None, adjudicator: bool = False
) -> dict[str, Any]:
    """As `review_add_expert`, with a link into a triage queue."""
    from caremi.evaluation.triage.labelling import triage

    with with_studio(workspace) as (opened, studio):
        projects = triage(opened, studio).projects()
        return account_in(studio, projects["triage_third" if adjudicator else "triage"], email, name)
