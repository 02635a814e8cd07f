"""What goes into a release: the rows of each split, and what was left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from duckdb import DuckDBPyConnection

from caremi.inputs.release_folders import PRIVATE, PUBLIC
from caremi.inputs.workspace import Workspace
from caremi.ledger.decisions import statuses
from caremi.ledger.releases import answered_anew, released_before, salt_and_canary
from caremi.ledger.reviewed import Reviewed, candidate_rows, reviewed_facts
from caremi.ledger.selection import selected
from caremi.ledger.store import Row
from caremi.releases.balance import surplus
from caremi.releases.quoting import Quotations
from caremi.releases.splits import Sides
from caremi.schemas.errors import CaremiError
from caremi.schemas.selection import Selection

UNDECIDED = ("unreviewed", "pending", "disputed")
NOTICES = {
    "draft": "DRAFT: holds unreviewed items; not for reporting scores.",
    "scripted": "SCRIPTED: review verdicts came from a script.",
    "sample": "SAMPLE: made from model-written sample data; not medical advice.",
    "model_written": "MODEL-WRITTEN: holds starter claims that no expert has accepted; not medical advice.",
}


@dataclass(frozen=True)
class Marks:
    """The canary and the warnings that every file of a release carries."""

    canary: str
    draft: bool
    scripted: bool
    sample: bool
    model_written: bool

    @property
    def notice(self) -> str:
        return " ".join(text for name, text in NOTICES.items() if getattr(self, name))


@dataclass(frozen=True)
class Split:
    name: str
    rows: list[Row]
    rebalanced: list[Row]
    withdrawn: dict[str, str]  # for what this split once held: the reason, by fact id or by FACT_ID/FORM
    once_public: int  # facts that an earlier release published, or a near-copy of them

    @cached_property
    def facts(self) -> set[str]:
        return {row["fact_id"] for row in self.rows}


@dataclass(frozen=True)
class Contents:
    marks: Marks
    splits: list[Split]
    withheld: list[tuple[Reviewed, str]]  # from both splits, with the reason
    rivals: dict[str, Sequence[str]]
    quotations: Quotations


def gather(db: DuckDBPyConnection, workspace: Workspace, draft: bool, sides: Sides, only: Selection) -> Contents:
    """`sides` come from every fact, so a selection moves none of them."""
    chosen = selected(db, workspace, only)
    status, wanted = statuses(db), ("accepted", *UNDECIDED) if draft else ("accepted",)
    offered = list(reviewed_facts(db, [id_ for id_, state in status.items() if state in wanted]))
    withheld = [(each, reason) for each in offered if (reason := _why_withheld(each, sides, chosen))]
    if not (kept := [each for each in offered if not _why_withheld(each, sides, chosen)]):
        raise _nothing_to_release(status, draft, [reason for _, reason in withheld])
    scripted = any(each.reviewed_by == "script" for each in kept)
    canary, model_written = f"caremi canary GUID {salt_and_canary(db)[1]}", any(each.is_unvetted for each in kept)
    marks = Marks(canary, draft, scripted, workspace.settings.sample, model_written)
    quotations = Quotations(workspace, (passage for each in kept for passage in each.fact.evidence))
    rows = [row for each in kept for row in _rows(each, sides, marks, quotations)]
    fates = dict.fromkeys(answered_anew(db), "stale") | status | {each.fact.id: why for each, why in withheld}
    splits = [_split(db, name, rows, fates, sides) for name in (PUBLIC, PRIVATE)]
    if not splits[0].rows:
        remedy = "Lower --private-share, or review more facts. A fact that was private before stays so."
        raise CaremiError("Every fact fell into the private split.", remedy)
    rivals = {each.fact.id: each.rivals for each in kept}
    return Contents(marks, [split for split in splits if split.rows], withheld, rivals, quotations)


def _why_withheld(reviewed: Reviewed, sides: Sides, chosen: set[str] | None) -> str | None:
    if chosen is not None and reviewed.fact.id not in chosen:
        return "not_selected"
    if reviewed.held:
        return reviewed.held
    if reviewed.rivals and reviewed.status != "accepted":
        return "contradicted"
    return "like_both_splits" if reviewed.fact.id in sides.withheld else None


def _rows(reviewed: Reviewed, sides: Sides, marks: Marks, quotations: Quotations) -> Iterator[Row]:
    added = {
        "slot_id": reviewed.fact.slot_id,
        "corrected": bool(reviewed.accepted and reviewed.accepted.corrected),
        "split": PRIVATE if reviewed.fact.id in sides.private else PUBLIC,
        "draft": marks.draft,
        "notice": marks.notice,
        "canary": marks.canary,
    }
    for row in candidate_rows(reviewed):
        yield row | {"evidence": list(map(quotations.published, row["evidence"]))} | added


def _split(db: DuckDBPyConnection, name: str, offered: list[Row], fates: dict[str, str], sides: Sides) -> Split:
    mine = [row for row in offered if row["split"] == name]
    dropped = surplus(mine)
    rows, rebalanced = ([row for row in mine if (row["id"] in dropped) == wanted] for wanted in (False, True))
    # Ids come from content, so to name a private fact would give it away.
    former = released_before(db, name).keys() - (sides.hidden if name == PUBLIC else set())
    withdrawn = {id_: fates.get(id_, "retired") for id_ in former - {row["fact_id"] for row in mine}}
    withdrawn |= {f"{row['fact_id']}/{row['form']}": "rebalanced" for row in rebalanced if row["fact_id"] in former}
    published = {id_ for id_, only_drafts in released_before(db, PUBLIC).items() if not only_drafts}
    facts = {row["fact_id"] for row in rows}
    once_public = sum(not published.isdisjoint([id_, *sides.duplicates.adj.get(id_, ())]) for id_ in facts)
    return Split(name, rows, rebalanced, dict(sorted(withdrawn.items())), once_public)


def _nothing_to_release(status: dict[str, str], draft: bool, withheld: list[str]) -> CaremiError:
    if "not_selected" in withheld:
        return CaremiError(
            "None of the chosen facts can be released yet.",
            "Send them to experts with `caremi review push` and the same options. For a draft, add --unreviewed.",
        )
    if withheld:
        cause = (
            f"All {len(withheld):,} facts on offer are withheld: each is contradicted, or like facts of both splits."
        )
        return CaremiError(cause, "Send facts to experts with `caremi review push`.")
    if draft:
        return CaremiError("No fact is accepted or waiting for review.", "See where they went with `caremi funnel`.")
    waiting = sum(state != "rejected" for state in status.values())
    return CaremiError(
        f"No fact has been accepted, so there is nothing to release ({waiting:,} are waiting for experts).",
        "Send facts to experts with `caremi review push`, and fetch their verdicts with `caremi review pull`. "
        "For a draft, add --unreviewed.",
    )
