"""A model puts a fact's questions into a parent's words. It writes around the slot, and is not told the answer."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from caremi.assistance.asking import Assistant, Checked, Unanswered
from caremi.assistance.fidelity import faithful_question, frame_of, leak, rewording_fault, trimmed_statement
from caremi.question_forms.forms import questions_of
from caremi.question_forms.screening import screen_question
from caremi.schemas.facts import Fact, LayWording
from caremi.schemas.steps import Rejection

SLOT = "【空】"


class Spoken(BaseModel):
    claim: str | None
    question: str | None = None


def voice(assistant: Assistant, facts: Sequence[Fact]) -> list[Checked]:
    """A fact whose new wording fails a check keeps the rules' wording."""
    answers = iter(assistant.ask_for(Spoken, [_shown(fact) for fact in facts if _can_be_voiced(fact)]))
    return [Checked(_voiced(assistant, fact, next(answers)) if _can_be_voiced(fact) else fact) for fact in facts]


def _can_be_voiced(fact: Fact) -> bool:
    return fact.has_twin and fact.language == "zh"


def _shown(fact: Fact) -> dict[str, Any]:
    claim = f"{fact.truth.before}{SLOT}{fact.truth.after}"
    return {"case": fact.case, "claim": claim, "question": _asked(fact), "options": _keys(fact), "slot": SLOT}


def _asked(fact: Fact) -> str | None:
    return fact.open_question or fact.choice_question


def _keys(fact: Fact) -> list[str]:
    return sorted({statement.key for statement in (fact.truth, *fact.falsehoods)})


def _voiced(assistant: Assistant, fact: Fact, spoken: Spoken | Unanswered) -> Fact:
    if isinstance(spoken, Unanswered):
        return assistant.flagged(fact, spoken)
    lay = _lay_wording(fact, spoken)
    if isinstance(lay, Rejection):
        return assistant.touched(fact, f"unused_{lay.reason}")
    voiced = assistant.touched(fact, "changed", lay=lay)
    if _passing_forms(voiced) != _passing_forms(fact):
        return assistant.touched(fact, "unused_screened_out")
    return voiced


def _lay_wording(fact: Fact, spoken: Spoken) -> LayWording | Rejection:
    if not spoken.claim:
        return Rejection("model_declined")
    if spoken.claim.count(SLOT) != 1:
        return Rejection("changed_key")
    before, after = spoken.claim.split(SLOT)
    old, new, asked = fact.truth, trimmed_statement(before, fact.truth.key, after), _asked(fact)
    given = "，".join((fact.case, frame_of(old), asked or ""))
    if fault := leak(frame_of(old), frame_of(new), _keys(fact)) or rewording_fault(frame_of(old), old.key, new, given):
        return fault
    question = asked and faithful_question(asked, spoken.question, _keys(fact), given)
    return LayWording(of=fact.setting, before=new.before, after=new.after, asked=asked, question=question)


def _passing_forms(fact: Fact) -> list[str]:
    return [question.form for question in questions_of(fact) if not screen_question(question)]
