"""The report's figures on users' questions."""

from collections.abc import Sequence

from caremi.inputs.workspace import Workspace
from caremi.ledger.reviewed import Reviewed
from caremi.ledger.selection import facts_digest, last_demand
from caremi.ledger.store import Row

_NEEDS_SHOWN = 20
_FEWEST = 3  # questions, for a need to be named in a report that may be shared


def demand_figures(workspace: Workspace, facts: Sequence[Reviewed], private: bool) -> Row | None:
    """Unless it is `private`, it holds no question, and no word but caremi's own."""
    if not (demand := last_demand(workspace)):
        return None
    needs = [
        need if private else need.model_copy(update={"examples": ()})
        for need in demand.needs
        if private or (need.is_common_word and need.questions >= _FEWEST)
    ]
    lacking = sorted((need for need in needs if need.gap), key=lambda need: -need.gap)
    return {
        "date": demand.date,
        "is_outdated": demand.facts != facts_digest(facts),
        "counts": demand.counts,
        "tables": {"Most asked": needs[:_NEEDS_SHOWN], "Largest gaps": lacking[:_NEEDS_SHOWN]},
    }
