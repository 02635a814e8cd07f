"""Adds to `curation.toml`, and applies it to what a build made."""

from collections.abc import Iterable
from typing import Any

from caremi.expert_review.corrections import corrected
from caremi.expert_review.form.reading import editable_texts, with_closed_case
from caremi.expert_review.server.form_checks import fault_in
from caremi.flows.finishing import finish_facts, trusted
from caremi.flows.job import Job
from caremi.flows.launch import run_refresh
from caremi.inputs.curation import CURATION_FILE, add_entry, checked_entry
from caremi.inputs.workspace import Workspace
from caremi.ledger.store import Ledger
from caremi.ledger.tracing import fact_id_of
from caremi.schemas.base import content_id
from caremi.schemas.construction import Construction, FactRow, Result, body_with_origins
from caremi.schemas.curation import EXCLUDED, FIXED, Curation, Fix
from caremi.schemas.errors import CaremiError
from caremi.schemas.facts import Fact
from caremi.schemas.review import Verdict
from caremi.schemas.steps import Rejection


def record_and_refresh(workspace: Workspace, table: str, given_id: str, texts: dict[str, str | None]) -> dict[str, Any]:
    with Ledger(workspace.ledger_path).reading() as db:
        fact_id = fact_id_of(db, given_id)
        bodies = db.execute("SELECT body FROM facts WHERE id = ? AND until_run IS NULL", [fact_id]).fetchall()
    if not bodies:
        raise CaremiError(
            f"Fact {fact_id} has retired: no source gives it now.", "Take an id from `caremi candidates`."
        )
    entry = checked_entry(table, {"id": fact_id, **texts})
    if isinstance(entry, Fix):
        with_fix(Fact.model_validate_json(bodies[0][0]), entry)  # so that one that cannot be applied is never written
    add_entry(workspace.root, table, entry)
    return {"fact_id": fact_id, "facts": run_refresh(workspace, confirmed=False, progress=False)}


def curate(job: Job, curation: Curation) -> dict[str, int]:
    excluded, fixed = apply_entries(job, job.made, curation)
    if unmatched := sorted({entry.id for entry in (*curation.exclude, *curation.fix)} - excluded - fixed):
        shown = ", ".join(unmatched[:10])
        job.runner.progress.console.out(
            f"{CURATION_FILE} names facts that no source gives now: {shown}", highlight=False
        )
    return {"excluded": len(excluded), "fixed": len(fixed), "unmatched": len(unmatched)}


def apply_entries(job: Job, made: Construction, curation: Curation) -> tuple[set[str], set[str]]:
    """Returns the ids of the facts that were excluded, and of those that were fixed."""
    reasons, fixes = _by_fact(curation)
    excluded, fixed = set(), set()
    for place, (origins, result) in enumerate(made.results):
        if (row := result.fact) and row.id in reasons:
            excluded.add(row.id)
            dropped = Rejection(EXCLUDED, f"{CURATION_FILE} says: {reasons[row.id]}")
            made.results[place] = origins, Result(("curation", dropped), row._replace(flags=(*row.flags, EXCLUDED)))
        elif row and row.id in fixes:
            fixed.add(row.id)
            made.results[place] = origins, _fixed(job, row, fixes[row.id])
    return excluded, fixed


def curated(facts: Iterable[Fact], curation: Curation) -> list[Fact]:
    reasons, fixes = _by_fact(curation)
    return [with_fix(fact, fixes[fact.id]) if fact.id in fixes else fact for fact in facts if fact.id not in reasons]


def _by_fact(curation: Curation) -> tuple[dict[str, str], dict[str, Fix]]:
    """The reasons for exclusions, which go before fixes, and the fixes. Of two fixes to one text, the later counts."""
    fixes: dict[str, Fix] = {}
    for fix in curation.fix:
        fixes[fix.id] = fixes.get(fix.id, fix).model_copy(update=fix.model_dump(exclude_none=True))
    return {entry.id: entry.reason for entry in curation.exclude}, fixes


def with_fix(fact: Fact, fix: Fix) -> Fact:
    given = fix.model_dump(include={"case", "truth", "falsehood"}, exclude_none=True)
    texts = {name: text.rstrip("。. ") for name, text in given.items()}
    if fault_in(editable_texts(fact), texts):
        cause = f"The fix of fact {fact.id} leaves no true statement, or a false one that is the same."
        raise CaremiError(cause, f"Correct it in the command or in {CURATION_FILE}.")
    changed = corrected(fact, Verdict(decision="correct", **with_closed_case(texts, fact)), trust_distractors=True)
    return changed.model_copy(
        update={"evidence": (), "support": "none", "flags": (*fact.flags, FIXED), "fix": fix.reason}
    )


def _fixed(job: Job, row: FactRow, fix: Fix) -> Result:
    """It makes another claim than its source, so no verdict on the old text counts for it."""
    fact = with_fix(Fact.model_validate_json(body_with_origins(row, ())), fix)
    claim = content_id(row.claim, fix.model_dump_json(exclude={"reason"}))
    return finish_facts(job.corpora, trusted, [(fact, claim)])[0][0]
