"""What the functions that reach Label Studio share."""

from __future__ import annotations

from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from caremi.api.access import Result, one_task_flow, writing

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from pathlib import Path

    from caremi.expert_review.studio import Studio
    from caremi.inputs.workspace import Workspace


@contextmanager
def with_studio(workspace: str | Path) -> Iterator[tuple[Workspace, Studio]]:
    from caremi.expert_review.server import find_server
    from caremi.expert_review.studio import Studio

    with writing(workspace) as opened, Studio(find_server(opened)) as studio:
        yield opened, studio


def queue_flow(workspace: str | Path, name: str, step: Callable[[Workspace, Studio], Result]) -> Result:
    """A push or a pull. Each project in its result gains a link."""
    from caremi.expert_review.accounts import queue_link

    def work(_: Workspace) -> Result:
        with with_studio(workspace) as (opened, studio):
            done = step(opened, studio)
        if "projects" in done:
            done["links"] = {queue: queue_link(studio.server, id_) for queue, id_ in done["projects"].items()}
        return done | {"link": queue_link(studio.server, done["project"])} if "project" in done else done

    return one_task_flow(workspace, name, work, lambda done: done.get("responses", {}) | done | {"project": None})


def account_in(studio: Studio, project: int, email: str, name: str | None, *markers: str) -> dict[str, Any]:
    from caremi.expert_review.accounts import add_account, add_to_queue, queue_link

    account = add_account(studio.server, email, name)
    add_to_queue(studio, account.email, project, *markers)
    return {"email": account.email, "password": account.password, "link": queue_link(studio.server, project)}
