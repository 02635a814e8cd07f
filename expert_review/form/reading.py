"""Read an annotation as a verdict. Label Studio stores whatever it is sent, so everything is checked here."""

from collections.abc import Sequence
from typing import Any

from caremi.expert_review.form.wording import REJECT_REASONS
from caremi.expert_review.server.form_checks import EDITABLE, PROPOSED, Values, edits, fault_in, form_values
from caremi.language.phrases import PHRASES
from caremi.schemas.facts import Fact
from caremi.schemas.review import Sheet, Verdict
from caremi.schemas.steps import Rejection

CONFLICTS = ("conflict", "both_accepted")


def read_verdict(result: Any, skipped: bool, sheet: Sheet) -> Verdict | Rejection:
    try:
        verdict = _verdict(form_values(result), skipped, sheet)
    except (KeyError, TypeError, ValueError):
        return Rejection("invalid_form")
    if verdict.decision == "skip" and sheet.queue == "third":
        return Rejection("no_decision")
    return verdict


def editable_texts(fact: Fact) -> dict[str, str]:
    """What the boxes for corrections hold at first."""
    return {
        "case": fact.case,
        "truth": fact.explained,
        "falsehood": fact.falsehoods[0].text if fact.falsehoods else "",
    }


def with_closed_case(texts: dict[str, str], fact: Fact) -> dict[str, str]:
    """A question follows its case directly, so a typed case must end as a sentence does."""
    end = PHRASES[fact.language].stop + PHRASES[fact.language].gap
    return texts | {"case": texts["case"].removesuffix(end) + end} if texts.get("case") else texts


def offered_corrections(sheet: Sheet) -> dict[str, dict[str, str]]:
    """The texts that an adjudicator takes with each extra decision, which is named after the verdict's place."""
    return {
        f"take{place}": verdict.model_dump(include=set(EDITABLE), exclude_none=True)
        for place, verdict in enumerate((*sheet.disputed, *sheet.ruled), start=1)
        if verdict.decision == "correct"
    }


def proposed_correction(sheet: Sheet) -> dict[str, str]:
    """The texts that come with the first concern that has any."""
    proposals = (concern.proposal.model_dump(exclude_none=True) for concern in sheet.concerns if concern.proposal)
    return next(proposals, {})


def _verdict(values: Values, skipped: bool, sheet: Sheet) -> Verdict:
    offered = offered_corrections(sheet)
    if proposed := proposed_correction(sheet):
        offered[PROPOSED] = proposed
    data = {**editable_texts(sheet.fact), "corrections": offered}
    note, changed = " ".join(values.get("note", [])).strip(), edits(data, values)
    if skipped:
        return Verdict(decision="skip", note=_with_edits(note, changed))
    (decision,) = values["decision"]
    if decision == "reject":
        # Its strikes are left out: they would take questions from a fact that the adjudicator then accepts.
        (reason,) = values["reason"]
        if reason not in REJECT_REASONS:
            raise ValueError(reason)
        return Verdict(decision="reject", reason=reason, note=_with_edits(note, changed))
    if decision not in ("accept", "correct", *offered):
        raise ValueError(decision)
    accepted = Verdict(
        decision="accept",
        struck=_picked(values.get("struck", []), "q", [question.id for question in sheet.questions]),
        ticked=_picked(values.get("evidence", []), "e", [passage.id for passage in sheet.fact.evidence]),
        compatible="compatible" in values and any(concern.reason in CONFLICTS for concern in sheet.concerns),
        note=note,
    )
    if not changed and (decision == "accept" or accepted.struck):
        return accepted
    if not changed or fault_in(data, changed):
        # Something was found wanting and not put right, so the adjudicator gets all that was typed.
        return accepted.model_copy(update={"decision": "skip", "note": _with_edits(note, changed)})
    return accepted.model_copy(update={"decision": "correct", **with_closed_case(changed, sheet.fact)})


def _with_edits(note: str, changed: dict[str, str]) -> str:
    typed = [f"{EDITABLE[field]}{f'改为“{text}”' if text else '清空'}" for field, text in changed.items()]
    return "；".join(filter(None, [note, *typed]))


def _picked(values: list[str], prefix: str, ids: Sequence[str]) -> tuple[str, ...]:
    offered = {f"{prefix}{place}": each for place, each in enumerate(ids, start=1)}
    return tuple(sorted({offered[value] for value in values}))
