"""A model checks a fact against its evidence, and its false statements for being false."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel

from caremi.assistance.asking import Assistant, Checked, Unanswered
from caremi.assistance.fidelity import faithful_question, frame_of, rewording_fault, trimmed_statement, with_key
from caremi.prompts.replies import Reply
from caremi.schemas.facts import Fact

MOST_PASSAGES = 4


class Finding(BaseModel):
    verdict: Literal["pass", "rewrite", "discard"]
    reason: str | None = None
    before: str | None = None
    key: str | None = None
    after: str | None = None
    question: str | None = None


class Verdicts(BaseModel):
    verdicts: dict[int, Literal["wrong", "right", "unsure"]]  # by the statement's number


def verify(assistant: Assistant, facts: Sequence[Fact]) -> list[Checked]:
    """A rewritten statement must pass the fidelity checks, and then a second verification by the model."""
    findings = assistant.ask_for(Finding, list(map(_shown, facts)))
    checked = [_found(assistant, fact, finding) for fact, finding in zip(facts, findings, strict=True)]
    rewritten = [place for place, (fact, _) in enumerate(checked) if fact.truth != facts[place].truth]
    again = assistant.ask_for(Finding, [_shown(checked[place].fact) for place in rewritten])
    for place, finding in zip(rewritten, again, strict=True):
        if isinstance(finding, Unanswered):
            checked[place] = Checked(assistant.flagged(facts[place], finding))
        elif finding.verdict != "pass":
            detail = f"{checked[place].fact.truth.text}: {finding.reason or ''}"
            checked[place] = assistant.dropped(facts[place], "rewrite_rejected", detail)
    return checked


def check_falsehoods(assistant: Assistant, facts: Sequence[Fact]) -> list[Checked]:
    """A denial needs no check: it is false wherever the fact is true."""
    asked = [
        (
            _shown(fact) | {"falsehoods": [false.text for false in fact.falsehoods]},
            partial(_verdicts, len(fact.falsehoods)),
        )
        for fact in facts
        if fact.falsehoods
    ]
    answers = iter(assistant.ask(asked))
    return [_pruned(assistant, fact, next(answers)) if fact.falsehoods else Checked(fact) for fact in facts]


def _shown(fact: Fact) -> dict[str, Any]:
    # A passage that favours a wrong answer matters most, however it ranks.
    passages = sorted(fact.evidence, key=lambda passage: not passage.favours)[:MOST_PASSAGES]
    return {
        "language": fact.language,
        "case": fact.case,
        "statement": fact.truth.text,
        "key": fact.truth.key,
        "question": fact.choice_question or fact.open_question,
        "evidence": [each.model_dump(include={"heading", "date", "text"}, exclude_none=True) for each in passages],
    }


def _found(assistant: Assistant, fact: Fact, finding: Finding | Unanswered) -> Checked:
    if isinstance(finding, Unanswered):
        return Checked(assistant.flagged(fact, finding))
    is_unoffered = finding.verdict == "rewrite" and fact.language != "zh"
    if finding.verdict == "discard" or is_unoffered:
        return assistant.dropped(fact, "model_discarded", finding.reason or "")
    old, new = fact.truth, trimmed_statement(finding.before or "", finding.key or "", finding.after or "")
    if finding.verdict == "pass" or new.text == old.text:
        return Checked(assistant.touched(fact, "passed"))
    given = "，".join([fact.case, *(f"{each.heading or ''}，{each.text}" for each in fact.evidence)])
    if fault := rewording_fault(frame_of(old), old.key, new, given):
        return assistant.dropped(fact, f"rewrite_{fault.reason}", fault.detail)
    wrong = [false.key for false in fact.falsehoods if frame_of(false) == frame_of(old)]
    if not wrong:  # the rules' denial does not fit the new words
        return assistant.dropped(fact, "no_false_statement", f"The rewrite leaves none: {new.text}")
    question = faithful_question(frame_of(new), finding.question, [old.key, *wrong])
    changes = {
        "truth": new,
        "falsehoods": tuple(with_key(new, key) for key in wrong),
        "open_question": fact.open_question and question,
        "choice_question": fact.choice_question and question,
    }
    return Checked(assistant.touched(fact, "changed", **changes))


def _verdicts(count: int, reply: Reply) -> list[str] | None:
    verdicts, numbers = reply.parsed(Verdicts), range(1, count + 1)
    return [verdicts.verdicts[n] for n in numbers] if verdicts and verdicts.verdicts.keys() == set(numbers) else None


def _pruned(assistant: Assistant, fact: Fact, verdicts: list[str] | Unanswered) -> Checked:
    if isinstance(verdicts, Unanswered):
        return Checked(assistant.flagged(fact, verdicts))
    kept = tuple(false for false, verdict in zip(fact.falsehoods, verdicts, strict=True) if verdict == "wrong")
    if kept == fact.falsehoods:
        return Checked(assistant.touched(fact, "passed"))
    if not kept:
        return assistant.dropped(fact, "no_false_statement", "None of its false statements is surely false.")
    second_answer = {"single_answer": False, "open_question": None} if "right" in verdicts else {}
    return Checked(assistant.touched(fact, "pruned", falsehoods=kept, **second_answer))
