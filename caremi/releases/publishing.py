"""Write a release and record it in the ledger."""

import json
from collections import Counter
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version as installed_version
from pathlib import Path

from duckdb import DuckDBPyConnection

from caremi.expert_review.rechecking import recheck_acceptances, settle_verdicts
from caremi.expert_review.settling import settle
from caremi.expert_review.statistics import review_summary
from caremi.inputs.digests import digest
from caremi.inputs.gitignore import ignore_whole
from caremi.inputs.release_folders import FORMAT_VERSION, MANIFEST, PRIVATE, PUBLIC, QUESTIONS
from caremi.inputs.workspace import Workspace
from caremi.ledger.decisions import status_counts
from caremi.ledger.funnel import funnel
from caremi.ledger.recording import record_run
from caremi.ledger.releases import PastRelease, past_releases, provenance, record_items, record_release
from caremi.ledger.store import Ledger, Row
from caremi.releases.card import card
from caremi.releases.checks import check
from caremi.releases.contents import Contents, Split, gather
from caremi.releases.croissant import croissant
from caremi.releases.folders import (
    leave_note,
    private_folder,
    refuse_if_public,
    refuse_if_used,
    staged,
    write_checksums,
)
from caremi.releases.formats import WRITERS
from caremi.releases.harnesses import write_tasks
from caremi.releases.privacy import Privacy
from caremi.releases.reissuing import keep_files
from caremi.releases.rendering import write_text
from caremi.releases.report import REPORT, write_report
from caremi.releases.splits import no_sides
from caremi.releases.versions import chosen_version, content_checksum, refuse_other_content, stamp_of, take_back
from caremi.schemas.errors import CaremiError
from caremi.schemas.selection import Selection
from caremi.schemas.settings import Settings


def publish(
    workspace: Workspace,
    out: str | Path,
    draft: bool,
    version: str | None,
    share: float | None,
    publish_private: bool,
    only: Selection,
) -> Row:
    settings, ledger = workspace.settings, Ledger(workspace.ledger_path)
    only = only.over(settings.release.only)
    if share is not None and not 0 <= share < 1:
        raise CaremiError(f"The private share cannot be {share}.", "Give a share from 0 to below 1, such as 0.2.")
    if share and publish_private:
        raise CaremiError("--publish-private leaves no private split.", "Give it or --private-share, not both.")
    public = Path(out).expanduser().resolve()
    folders = {PUBLIC: public, PRIVATE: private_folder(public)} if public.name else {}
    with ledger.reading():  # refuses a workspace where nothing was built
        pass
    # The ledger commits before the folders move, so that no folder can have a version that the ledger would reuse.
    with ledger.sole_writer(), staged(public, undo=partial(take_back, ledger)) as places, ledger.rewriting() as db:
        run = record_run(db, "release", settings.topic, 0)
        settle_verdicts(db, settings, run)
        recheck_acceptances(db, workspace, run)
        settle(db, settings, run, compare=True)
        stale = status_counts(db)["stale"]
        past = past_releases(db)
        version = chosen_version(version, past, draft)
        privacy = Privacy.of(workspace, db, share, beside=public.parent)
        sides = no_sides() if publish_private else privacy.sides
        contents = gather(db, workspace, draft, sides, only)
        check(contents, sides)
        stages = {split.name: places[folders[split.name]] for split in contents.splits}
        if PRIVATE in stages:
            refuse_if_used(folders[PRIVATE])
            refuse_if_public(folders[PRIVATE])
        checksum = content_checksum(_write_data(split, stages[split.name]) for split in contents.splits)
        release = PastRelease(version, draft, checksum)
        refuse_other_content(release, past)
        leave_note(public, stamp_of(db, run))
        _record(db, run, release, contents)
        shared = _manifest(db, settings, version, contents, 0 if publish_private else privacy.share)
        shared |= {"selection": only.shareable, "limited_to": only.in_words}
        for split in contents.splits:
            _describe(split, shared, settings, stages[split.name])
            keep_files(db, run, split.name, stages[split.name])
        privacy.remember(workspace)
    if privacy.sides.private - privacy.once_private and (workspace.root / REPORT).exists():
        (workspace.root / REPORT).unlink()  # it shows facts that are now private
        write_report(workspace)
    written = {split.name: {"folder": str(folders[split.name]), **_counts(split)} for split in contents.splits}
    summary = {
        key: shared[key] for key in ("name", "version", "draft", "notice", "private_share", "withheld", "limited_to")
    }
    return summary | {"stale": stale, "splits": written}


def _write_data(split: Split, folder: Path) -> str:
    folder.mkdir(parents=True)
    if split.name == PRIVATE:
        ignore_whole(folder)
    for name, write in WRITERS.items():
        write(split.rows, folder / name)
    return digest(folder / QUESTIONS)


def _record(db: DuckDBPyConnection, run: int, release: PastRelease, contents: Contents) -> None:
    record_release(db, run, release)
    left_out = ((asked.id, each.fact.id, None, why) for each, why in contents.withheld for asked in each.questions)
    record_items(db, run, left_out)
    for split in contents.splits:
        record_items(db, run, ((row["id"], row["fact_id"], split.name, None) for row in split.rows))
        record_items(db, run, ((row["id"], row["fact_id"], None, "rebalanced") for row in split.rebalanced))


def _manifest(db: DuckDBPyConnection, settings: Settings, version: str, contents: Contents, share: float) -> Row:
    review, marks = review_summary(db), contents.marks
    return {
        "format_version": FORMAT_VERSION,
        "name": settings.release.name,
        "version": version,
        "date": datetime.now(UTC).date().isoformat(),
        "caremi_version": installed_version("caremi"),
        **provenance(db),
        "notice": marks.notice,
        **vars(marks),
        "private_share": share,
        "experts_per_fact": settings.review.experts,
        "private_facts": sum(len(split.facts) for split in contents.splits if split.name == PRIVATE),
        "withheld": dict(sorted(Counter(reason for _, reason in contents.withheld).items())),
        "agreement": review["agreement"] | {"scripted": review["scripted"]},
        # A draft does not continue the funnel, and must not show an earlier release's stage as its own.
        "funnel": [stage for stage in funnel(db) if not (marks.draft and stage["stage"] == "release")],
    }


def _counts(split: Split) -> Row:
    golds = Counter(row["gold"] for row in split.rows)
    passages = [passage for row in {row["fact_id"]: row for row in split.rows}.values() for passage in row["evidence"]]
    return {
        "facts": len(split.facts),
        "questions": len(split.rows),
        "kinds": dict(sorted(Counter(row["kind"] for row in split.rows).items())),
        "languages": sorted({row["language"] for row in split.rows}),
        "gold": {"yes": golds["yes"], "no": golds["no"]},
        "rebalanced": len(split.rebalanced),
        "passages": {"all": len(passages)} | {mark: sum(p[mark] for p in passages) for mark in ("ticked", "quoted")},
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
