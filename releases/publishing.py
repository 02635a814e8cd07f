"""Write a release and record it in the ledger."""

import json
from collections import Counter
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version as installed_version
from pathlib import Path

from duckdb import DuckDBPyConnection

from expert_review.settling import settle
from expert_review.statistics import review_summary
from inputs.digests import digest
from inputs.workspace import Workspace
from ledger.funnel import funnel
from ledger.recording import record_run
from ledger.releases import PastRelease, past_releases, record_items, record_release
from ledger.store import Ledger, Row
from releases.card import card
from releases.contents import PUBLIC, Marks, Split, gather
from releases.croissant import croissant
from releases.folders import leave_note, private_folder, staged, write_checksums
from releases.formats import WRITERS
from releases.harnesses import write_tasks
from releases.reading import FORMAT_VERSION, MANIFEST, QUESTIONS
from releases.rendering import write_text
from releases.versions import chosen_version, content_checksum, refuse_other_content, stamp_of, take_back
from schemas.errors import CaremiError
from schemas.settings import Settings


def publish(workspace: Workspace, out: str | Path, draft: bool, version: str | None, share: float | None) -> Row:
    settings, ledger = workspace.settings, Ledger(workspace.ledger_path)
    share = settings.release.private_share if share is None else share
    if not 0 <= share < 1:
        raise CaremiError(f"The private share cannot be {share}.", "Give a share from 0 to below 1, such as 0.2.")
    public = Path(out).expanduser().resolve()
    with ledger.reading():  # refuses a workspace where nothing was built
        pass
    # The ledger commits before the folders move, so that no folder can have a version that the ledger would reuse.
    with (
        ledger.sole_writer(),
        staged(public, with_private=share > 0, undo=partial(take_back, ledger)) as places,
        ledger.rewriting() as db,
    ):
        run = record_run(db, "release", settings.topic, 0)
        settle(db, settings, run)
        past = past_releases(db)
        version = chosen_version(version, past, draft)
        marks, splits = gather(db, settings, draft, share)
        folders = {split.name: public if split.name == PUBLIC else private_folder(public) for split in splits}
        checksum = content_checksum(_write_data(split, places[folders[split.name]]) for split in splits)
        release = PastRelease(version, draft, checksum)
        refuse_other_content(release, past)
        leave_note(public, stamp_of(db, run))
        _record(db, run, release, splits)
        shared = _manifest(db, settings, version, marks, share)
        for split in splits:
            _describe(split, shared, settings, places[folders[split.name]])
    written = {split.name: {"folder": str(folders[split.name]), **_counts(split)} for split in splits}
    return {key: shared[key] for key in ("name", "version", "draft", "notice", "private_share")} | {"splits": written}


def _write_data(split: Split, folder: Path) -> str:
    folder.mkdir(parents=True)
    for name, write in WRITERS.items():
        write(split.rows, folder / name)
    return digest(folder / QUESTIONS)


def _record(db: DuckDBPyConnection, run: int, release: PastRelease, splits: list[Split]) -> None:
    record_release(db, run, release)
    for split in splits:
        record_items(db, run, ((row["id"], row["fact_id"], split.name, None) for row in split.rows))
        record_items(db, run, ((row["id"], row["fact_id"], None, "rebalanced") for row in split.rebalanced))


def _manifest(db: DuckDBPyConnection, settings: Settings, version: str, marks: Marks, share: float) -> Row:
    review = review_summary(db)
    return {
        "format_version": FORMAT_VERSION,
        "name": settings.release.name,
        "version": version,
        "date": datetime.now(UTC).date().isoformat(),
        "caremi_version": installed_version("caremi"),
        "notice": marks.notice,
        **vars(marks),
        "private_share": share,
        "agreement": review["agreement"] | {"scripted": review["scripted"]},
        # A draft does not continue the funnel, and must not show an earlier release's stage as its own.
        "funnel": [stage for stage in funnel(db) if not (marks.draft and stage["stage"] == "release")],
    }


def _counts(split: Split) -> Row:
    golds = Counter(row["gold"] for row in split.rows)
    return {
        "facts": len({row["fact_id"] for row in split.rows}),
        "questions": len(split.rows),
        "kinds": dict(sorted(Counter(row["kind"] for row in split.rows).items())),
        "languages": sorted({row["language"] for row in split.rows}),
        "gold": {"yes": golds["yes"], "no": golds["no"]},
        "rebalanced": len(split.rebalanced),
        "once_public": split.once_public,
    }


def _describe(split: Split, shared: Row, settings: Settings, folder: Path) -> None:
    manifest: Row = shared | {"split": split.name, **_counts(split), "withdrawn": split.withdrawn}
    _write_json(folder / MANIFEST, manifest)
    _write_json(
        folder / "croissant.json", croissant(manifest, {name: digest(folder / name) for name in WRITERS}, settings)
    )
    write_text(folder / "README.md", card(manifest, split.rows, settings))
    write_tasks(manifest, folder / "tasks")
    write_checksums(folder, manifest["notice"] if manifest["draft"] else "")


def _write_json(path: Path, data: Row) -> None:
    write_text(path, json.dumps(data, ensure_ascii=False, indent=2) + "\n")
