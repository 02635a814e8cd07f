"""From sources to candidates, and what became of each row."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from caremi.api.access import ledger_of, open_workspace, selection, writing

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from pathlib import Path


def init(
    workspace: str | Path, *, sample: bool = False, starter: bool | None = None, download: str | Path | None = None
) -> Path:
    """Make a workspace from the sample, the starter claims or the files in `download`. Returns its settings file."""
    from caremi.scaffold import create_workspace

    return create_workspace(workspace, sample=sample, download=download, starter=starter)[0]


def build(workspace: str | Path = ".", *, progress: bool = False) -> list[dict[str, Any]]:
    """Turn the sources into candidates. Returns the funnel."""
    from caremi.flows.launch import run_build

    with writing(workspace) as opened:
        run_build(opened, progress=progress)
    return funnel(workspace)


def refresh(workspace: str | Path = ".", *, confirm: bool = False, progress: bool = False) -> dict[str, int]:
    """Redo what changed. Returns the counts of facts that are new, changed, retired, stale and unchanged."""
    from caremi.flows.launch import run_refresh

    with writing(workspace) as opened:
        return run_refresh(opened, confirmed=confirm, progress=progress)


def candidates(workspace: str | Path = ".", *, only: Mapping[str, Any] | None = None) -> Iterator[dict[str, Any]]:
    """The current candidates that passed screening. `only` chooses facts, as `{"audience": "parent"}` does."""
    from caremi.ledger.reviewed import candidates
    from caremi.ledger.selection import selected

    with ledger_of(workspace).reading() as db:
        return candidates(db, selected(db, open_workspace(workspace), selection(only)))


def funnel(workspace: str | Path = ".") -> list[dict[str, Any]]:
    """What each stage took in, kept and dropped, for each source."""
    from caremi.ledger.funnel import funnel

    with ledger_of(workspace).reading() as db:
        return funnel(db)


def why(target: str, workspace: str | Path = ".") -> dict[str, Any]:
    """What became of a fact, a question or a source row (`FILE:ROW`)."""
    from caremi.ledger.tracing import trace

    with ledger_of(workspace).reading() as db:
        return trace(db, target)
