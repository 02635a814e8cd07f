"""A workspace's current candidates as a benchmark."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from caremi.evaluation.benchmarks.format import Format, Reading
from caremi.evaluation.follow_ups import follow_up_of
from caremi.evaluation.items import item_of
from caremi.inputs.workspace import Workspace
from caremi.ledger.reviewed import MODEL_WRITTEN, candidates, is_unvetted
from caremi.ledger.store import Ledger, Row
from caremi.schemas.evaluation import Item
from caremi.schemas.families import FAMILIES

WORDING, EXAM_STEM = "wording", "exam_stem"  # a facet, and its value for questions that a model may have trained on
_NOT_BY_EXPERTS = {
    "nobody": "Unreviewed: {} have not been accepted in review.",
    "script": "Scripted: {} were accepted by a script, not by experts.",
}


def reading_of(name: str, rows: Iterable[Row], mode: str) -> Reading:
    """For candidates and released questions, which have the same fields."""
    reading, model_written, reviewers = Reading(name), 0, Counter[str]()
    for row in rows:
        in_doubt = "contradicted" in row["flags"] and row["status"] != "accepted"
        if row["status"] in ("rejected", "stale") or in_doubt or (mode == "mcq" and row["kind"] != "mcq"):
            reading.other_ids.add(row["id"])
        else:
            reading.items.append(item := _with_facets(item_of(row), row))
            if row.get("follow_up"):
                reading.follow_ups[item.id] = follow_up_of(item, row["follow_up"])
            reviewers[row["reviewed_by"]] += 1
            model_written += is_unvetted(bool(row.get("model_written")), row["reviewed_by"])
    if model_written:
        reading.notices.append(MODEL_WRITTEN.format(model_written))
    for reviewer, notice in _NOT_BY_EXPERTS.items():
        if count := reviewers[reviewer]:
            reading.notices.append(notice.format(f"{count:,} of this benchmark's {len(reading.items):,} questions"))
    return reading


def _with_facets(item: Item, row: Row) -> Item:
    # Releases of format 1 do not say, but name their sources after their formats unless told otherwise.
    keeps_stem = row.get("exam_stem", row["source"] in FAMILIES["exam"].formats)
    facets = {
        "audience": row.get("audience"),
        "premise": item.gold if item.kind == "premise" else None,
        WORDING: EXAM_STEM if keeps_stem else "new",
    }
    return item.model_copy(update={"facets": item.facets | {name: value for name, value in facets.items() if value}})


def _read(folder: Path, mode: str) -> Reading:
    workspace = Workspace.open(folder)
    with Ledger(workspace.ledger_path).reading() as db:
        rows = candidates(db)
    reading = reading_of("candidates", rows, mode)
    if workspace.settings.sample:
        reading.notices.append("This is the bundled, model-written sample. It is not a benchmark.")
    return reading


FORMAT = Format(_read)
