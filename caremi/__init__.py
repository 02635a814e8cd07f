"""Build, review and release a Chinese medical misinformation benchmark."""

from typing import TYPE_CHECKING, Any

from caremi.api.building import build, candidates, funnel, init, refresh, why
from caremi.api.curating import coverage, exclude, fix
from caremi.api.evaluating import answers, compare, evaluate, judge, questions, runs
from caremi.api.releasing import diff, release, report
from caremi.api.reviewing import (
    review_add_expert,
    review_export,
    review_import,
    review_pull,
    review_push,
    review_reopen,
    review_status,
)
from caremi.api.scoring import scores_add_expert, scores_compare, scores_export, scores_pull, scores_push
from caremi.api.triage import triage_add_expert, triage_pull, triage_push, triage_release
from caremi.schemas.errors import CaremiError

if TYPE_CHECKING:
    from caremi.evaluation.judges.embedded import Answered, EmbeddedJudge, ExpertScore, Item, out_of_fold, train

__all__ = [
    "Answered",
    "CaremiError",
    "EmbeddedJudge",
    "ExpertScore",
    "Item",
    "answers",
    "build",
    "candidates",
    "compare",
    "coverage",
    "diff",
    "evaluate",
    "exclude",
    "fix",
    "funnel",
    "init",
    "judge",
    "out_of_fold",
    "questions",
    "refresh",
    "release",
    "report",
    "review_add_expert",
    "review_export",
    "review_import",
    "review_pull",
    "review_push",
    "review_reopen",
    "review_status",
    "runs",
    "scores_add_expert",
    "scores_compare",
    "scores_export",
    "scores_pull",
    "scores_push",
    "train",
    "triage_add_expert",
    "triage_pull",
    "triage_push",
    "triage_release",
    "why",
]


def __getattr__(name: str) -> Any:
    """The public names that are not imported here are the embedded judge's."""
    if name not in __all__:
        raise AttributeError(f"module 'caremi' has no attribute {name!r}")
    from caremi.evaluation.judges import embedded

    return getattr(embedded, name)
