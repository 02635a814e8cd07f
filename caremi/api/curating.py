"""What users ask, and the exclusion or fix of one fact."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from caremi.api.access import using, writing

if TYPE_CHECKING:
    from pathlib import Path


def coverage(file: str | Path, workspace: str | Path = ".", *, model: str | None = None) -> dict[str, Any]:
    """Which of users' questions the facts cover: `counts`, `needs`, and a row for each under `questions`."""
    from caremi.demand.covering import coverage

    with using(workspace) as opened:
        return coverage(opened, file, model)


def exclude(fact: str, workspace: str | Path = ".", *, reason: str) -> dict[str, Any]:
    """Add a fact to curation.toml as excluded, and refresh. Returns its `fact_id` and the refresh's counts."""
    from caremi.flows.curating import record_and_refresh

    with writing(workspace) as opened:
        return record_and_refresh(opened, "exclude", fact, {"reason": reason})


def fix(
    fact: str,
    workspace: str | Path = ".",
    *,
    reason: str,
    truth: str | None = None,
    falsehood: str | None = None,
    case: str | None = None,
) -> dict[str, Any]:
    """Add a fact's new text to curation.toml, and refresh. Returns its `fact_id` and the refresh's counts."""
    from caremi.flows.curating import record_and_refresh

    with writing(workspace) as opened:
        return record_and_refresh(
            opened, "fix", fact, {"reason": reason, "case": case, "truth": truth, "falsehood": falsehood}
        )
