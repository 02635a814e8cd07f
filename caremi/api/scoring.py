"""Experts' scores of models' answers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from caremi.api.access import open_workspace, using
from caremi.api.queues import account_in, queue_flow, with_studio

if TYPE_CHECKING:
    from pathlib import Path


def scores_push(
    workspace: str | Path = ".", *, sample: int | None = None, unsure: bool = False, limit: int = 200
) -> dict[str, Any]:
    """Send experts a random `sample` of stored answers, and up to `limit` unsure ones. Returns counts and a `link`."""
    from caremi.evaluation.scoring.round_trip import push

    return queue_flow(workspace, "scores push", lambda opened, studio: push(opened, studio, sample, unsure, limit))


def scores_pull(workspace: str | Path = ".") -> dict[str, Any]:
    """Store experts' scores, and retrain the embedded judge. Returns counts and the judge's name."""
    from caremi.evaluation.scoring.round_trip import pull

    return queue_flow(workspace, "scores pull", pull)


def scores_compare(workspace: str | Path = ".", *, judge: str | None = None) -> dict[str, Any]:
    """A judge's agreement with the experts, with and without evidence, and theirs with each other."""
    from caremi.evaluation.scoring.comparing import compare

    with using(workspace) as opened:
        return compare(opened, judge)


def scores_export(
    workspace: str | Path = ".",
    *,
    out: str | Path,
    benchmark: str | None = None,
    synthetic: int = 50,
    private: bool = False,
) -> dict[str, Any]:
    """Write fine-tuning files to the new folder `out`. Returns each split's rows by origin."""
    from caremi.evaluation.scoring.exporting import export
    from caremi.releases.privacy import secret_items

    opened = open_workspace(workspace)
    return export(opened, out, benchmark, synthetic, None if private else lambda items: secret_items(opened, items))


def scores_add_expert(email: str, workspace: str | Path = ".", *, name: str | None = None) -> dict[str, Any]:
    """As `review_add_expert`, with a link into the scoring queue."""
    from caremi.evaluation.scoring.round_trip import scoring

    with with_studio(workspace) as (opened, studio):
        return account_in(studio, scoring(opened, studio).projects()["scores"], email, name)
