"""Releases, their differences, and the report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from caremi.api.access import Result, one_task_flow, selection, using
from caremi.schemas.errors import CaremiError

if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path

    from caremi.inputs.workspace import Workspace


def release(
    workspace: str | Path = ".",
    *,
    out: str | Path,
    unreviewed: bool = False,
    version: str | None = None,
    private_share: float | None = None,
    publish_private: bool = False,
    only: Mapping[str, Any] | None = None,
    again: str | None = None,
) -> dict[str, Any]:
    """Write the accepted questions to the new folder `out`. Returns the version, and each split's folder and counts.

    `again` names an earlier version, which is written as it was.
    """
    from caremi.releases.publishing import publish
    from caremi.releases.reissuing import reissue

    def write(opened: Workspace) -> Result:
        if again is not None:
            return reissue(opened, again, out, publish_private)
        return publish(opened, out, unreviewed, version, private_share, publish_private, selection(only))

    if again is not None and (unreviewed or version or private_share is not None or selection(only)):
        raise CaremiError("--again writes a release as it was.", "Leave out the options that would change it.")
    return one_task_flow(workspace, "release", write, lambda done: done["splits"]["public"])


def diff(old: str | Path, new: str | Path, *, private: bool = False) -> dict[str, Any]:
    """What was added, removed and changed between two release folders, and why."""
    from caremi.releases.diff import compare

    return compare(old, new, private)


def report(workspace: str | Path = ".", *, out: str | Path | None = None, private: bool = False) -> Path:
    """Write the report as one HTML page, which is safe to share unless `private` is set. Returns its path."""
    from caremi.releases.report import write_report

    with using(workspace) as opened:
        return write_report(opened, out, private)
