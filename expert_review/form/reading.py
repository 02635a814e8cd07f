"""Read an annotation as a verdict. Label Studio stores whatever it is sent, so everything is checked here."""

from collections.abc import Sequence
from typing import Any

from expert_review.form.wording import REJECT_REASONS
from language.folding import identity
from language.phrases import PHRASES
from schemas.facts import Fact
from schemas.review import Sheet, Verdict
from schemas.steps import Rejection

LONGEST_CORRECTION = 3000


def read_verdict(result: Any, skipped: bool, sheet: Sheet) -> Verdict | Rejection:
    try:
        verdict = _verdict(form_values(result), skipped, sheet)
    except (KeyError, TypeError, ValueError):
        return Rejection("invalid_form")
    if verdict.decision == "skip" and sheet.queue == "third":
        return Rejection("no_decision")
    return verdict


def form_values(result: Any) -> dict[str, list[str]]:
    """The choices or texts of each control."""
    values: dict[str, list[str]] = {}
    for region in result or []:
        given = region["value"]["choices" if "choices" in region["value"] else "text"]
        if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
            raise TypeError(given)
        values.setdefault(region["from_name"], []).extend(given)
    return values


def editable_texts(fact: Fact) -> dict[str, str]:
    """What the boxes for corrections hold at first."""
    return {
        "case": fact.case,
        "truth": fact.truth.text,
        "falsehood": fact.falsehoods[0].text if fact.falsehoods else "",
    }


def _verdict(values: dict[str, list[str]], skipped: bool, sheet: Sheet) -> Verdict:
    note = " ".join(values.get("note", []))[:LONGEST_CORRECTION]
    if skipped:
        return Verdict(decision="skip", note=note)
    (decision,) = values["decision"]
    if decision == "reject":
        (reason,) = values["reason"]
        if reason not in REJECT_REASONS:
            raise ValueError(reason)
        return Verdict(decision="reject", reason=reason, note=note)
    accepted = Verdict(
        decision="accept",
        struck=_picked(values.get("struck", []), "q", [question.id for question in sheet.questions]),
        ticked=_picked(values.get("evidence", []), "e", [passage.id for passage in sheet.fact.evidence]),
        note=note,
    )
    if decision == "accept":
        return accepted
    if decision != "correct":
        raise ValueError(decision)
    if edits := _edits(values, sheet):
        return accepted.model_copy(update={"decision": "correct", **edits})
    # Something was found wanting, but nothing was changed: that is no acceptance.
    return accepted if accepted.struck else Verdict(decision="skip", note=note)


def _picked(values: list[str], prefix: str, ids: Sequence[str]) -> tuple[str, ...]:
    offered = {f"{prefix}{place}": each for place, each in enumerate(ids, start=1)}
    return tuple(sorted({offered[value] for value in values}))


def _edits(values: dict[str, list[str]], sheet: Sheet) -> dict[str, str]:
    fact, phrases = sheet.fact, PHRASES[sheet.fact.language]
    edits = {}
    for field, old in editable_texts(fact).items():
        # The boxes come filled in, and the form can send that text along with the edited one.
        typed = [text for text in map(_tidied, values.get(f"new_{field}", [])) if text and text != _tidied(old)]
        if typed:
            edits[field] = typed[-1] + (phrases.stop + phrases.gap if field == "case" else "")
    if any(len(text) > LONGEST_CORRECTION for text in edits.values()):
        raise ValueError("too long")
    if "falsehood" in edits and identity(edits["falsehood"]) == identity(edits.get("truth", fact.truth.text)):
        raise ValueError("one statement is both true and false")
    return edits


def _tidied(text: str) -> str:
    return " ".join(text.split()).rstrip("。. ")
