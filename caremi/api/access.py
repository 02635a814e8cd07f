"""Opens a workspace for reading or writing, and runs work in it as a flow."""

from __future__ import annotations

from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from pathlib import Path

    from caremi.inputs.workspace import Workspace
    from caremi.ledger.store import Ledger
    from caremi.schemas.selection import Selection

Result = dict[str, Any]


def open_workspace(workspace: str | Path) -> Workspace:
    from caremi.inputs.workspace import Workspace

    return Workspace.open(workspace)


def ledger_of(workspace: str | Path) -> Ledger:
    from caremi.ledger.store import Ledger

    return Ledger(open_workspace(workspace).ledger_path)


@contextmanager
def using(workspace: str | Path) -> Iterator[Workspace]:
    """Inside the block, Chinese is read with the workspace's own synonyms and other language tables."""
    from caremi.inputs.workspace import language_extensions
    from caremi.language.tables import extended

    opened = open_workspace(workspace)
    with extended(language_extensions(opened.root)):
        yield opened


@contextmanager
def writing(workspace: str | Path) -> Iterator[Workspace]:
    from caremi.ledger.store import Ledger

    with using(workspace) as opened, Ledger(opened.ledger_path).sole_writer():
        yield opened


def selection(only: Mapping[str, Any] | None) -> Selection:
    from caremi.schemas.selection import Selection

    return Selection.of(only)


def one_task_flow(
    workspace: str | Path, name: str, work: Callable[[Workspace], Result], counts: Callable[[Result], Result]
) -> Result:
    from caremi.flows.tracking import run_flow, run_task

    with using(workspace) as opened:
        return run_flow(opened, name, lambda: run_task(name.capitalize(), lambda: work(opened), counts))
