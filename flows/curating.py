"""Adds to `curation.toml`, and applies it to what a build made."""

from typing import Any

from caremi.expert_review.corrections import corrected
from caremi.expert_review.form.reading import editable_texts
from caremi.expert_review.server.form_checks import fault_in
from caremi.flows.finishing import finish_facts, trusted
from caremi.flows.job import Job
from caremi.flows.launch import run_refresh
from caremi.inputs.curation import CURATION_FILE, add_entry, checked_entry
from caremi.inputs.workspace import Workspace
from caremi.language.phrases import PHRASES
from caremi.ledger.store import Ledger
from caremi.ledger.tracing import fact_id_of
from caremi.schemas.base import content_id
from caremi.schemas.construction import FactRow, Result, body_with_origins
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
    """An exclusion goes before a fix. Of two fixes to one text, the later counts."""
    reasons = {entry.id: entry.reason for entry in curation.exclude}
    fixes: dict[str, Fix] = {}
    for fix in curation.fix:
        fixes[fix.id] = fixes.get(fix.id, fix).model_copy(update=fix.model_dump(exclude_none=True))
    excluded, fixed = set(), set()
    for place, (origins, result) in enumerate(job.made.results):
        if (row := result.fact) and row.id in reasons:
            excluded.add(row.id)
            dropped = Rejection(EXCLUDED, f"{CURATION_FILE} says: {reasons[row.id]}")
            job.made.results[place] = origins, Result(("curation", dropped), row._replace(flags=(*row.flags, EXCLUDED)))
        elif row and row.id in fixes:
            fixed.add(row.id)
            job.made.results[place] = origins, _fixed(job, row, fixes[row.id])
    if unmatched := sorted((reasons.keys() | fixes.keys()) - excluded - fixed):
        shown = ", ".join(unmatched[:10])
        job.runner.progress.console.out(
            f"{CURATION_FILE} names facts that no source gives now: {shown}", highlight=False
        )
    return {"excluded": len(excluded), "fixed": len(fixed), "unmatched": len(unmatched)}


def with_fix(fact: Fact, fix: Fix) -> Fact:
    phrases = PHRASES[fact.language]
    given = fix.model_dump(include={"case", "truth", "falsehood"}, exclude_none=True)
    texts = {name: text.rstrip("。. ") for name, text in given.items()}
    if fault_in(editable_texts(fact), texts):
        cause = f"The fix of fact {fact.id} leaves no true statement, or a false one that is the same."
        raise CaremiError(cause, f"Correct it in the command or in {CURATION_FILE}.")
    if texts.get("case"):
        texts["case"] += phrases.stop + phrases.gap
    changed = corrected(fact, Verdict(decision="correct", **texts), trust_distractors=True)
    return changed.model_copy(
        update={"evidence": (), "support": "none", "flags": (*fact.flags, FIXED), "fix": fix.reason}
    )


def _fixed(job: Job, row: FactRow, fix: Fix) -> Result:
    """It makes another claim than its source, so no verdict on the old text counts for it."""
    fact = with_fix(Fact.model_validate_json(body_with_origins(row, ())), fix)
    claim = content_id(row.claim, fix.model_dump_json(exclude={"reason"}))
    return finish_facts(job.corpora, trusted, [(fact, claim)])[0][0]
