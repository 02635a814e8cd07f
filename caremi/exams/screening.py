"""Screens an exam fact against its evidence.

An exam says only that its key beats the other options. Where a better answer may have been left out, or a distractor
may be partly true, the fact is asked as a comparison unless a passage makes the absolute claim.
"""

import re
from typing import Literal, NamedTuple

from caremi.exams.damage import suspect_in
from caremi.exams.frames import LIST_NOUN
from caremi.exams.rivals import with_surest_rival
from caremi.inputs.rule_tables import rule_table
from caremi.language.quantities import is_amount
from caremi.question_forms.audiences import with_audience
from caremi.schemas.evidence import FEWEST_PASSAGES
from caremi.schemas.facts import Fact
from caremi.schemas.steps import Rejection

LONGEST_UNSUPPORTED_KEY, LONGEST_UNSUPPORTED_CASE = 13, 140  # characters
_RANKS_FIRST = re.compile("最(?![后近终初])|首[选先位要发]|第一位|唯一|金标准|主要|关键|根本|好发|多见|特征性|特异")

# What a passage gives, weakest first. `rank` is strong support in a sentence that itself puts something first.
Proof = Literal["none", "partial", "strong", "rank"]
_PROOFS: tuple[Proof, ...] = ("none", "partial", "strong", "rank")


class Risk(NamedTuple):
    says: str
    asked: str  # looked for in the statement, with a blank (_) for its key
    stands_with: Proof | Literal["nothing"]  # the least that lets it be asked without options
    example: tuple[str, str]  # stem, key
    case: bool | None = None  # whether it describes a patient; None for either
    negative: bool = False  # the exam's key is the false statement
    disputed: bool = False  # with no support at all, not even the comparison is trusted


RISKS = rule_table(list[Risk], "exams/risks.toml", "risks", LIST_NOUN=LIST_NOUN)


def screen_exam_fact(fact: Fact, passages: int) -> Fact | Rejection:
    """`passages` is the size of the library that the evidence came from."""
    if fact.language != "zh":  # the risks are told from Chinese wording
        return fact
    if damage := suspect_in(fact.case + fact.truth.text):
        return Rejection("damaged_text", f"The stem or its key has {damage}.")
    fact, risk = with_surest_rival(fact), risk_of(fact)
    is_telling = passages >= FEWEST_PASSAGES
    if is_telling and fact.support == "none" and (doubt := _needs_support(fact, risk)):
        return Rejection("unsupported", f"No passage bears the key out, and {doubt}.")
    if is_telling and fact.support == "none":
        fact = fact.model_copy(update={"open_question": None})  # other books may give another answer
    if risk and not fact.falsehoods and risk.stands_with != "rank":
        return fact  # it calls nothing false, and nothing the best
    if risk and (risk.stands_with == "nothing" or not _proves(fact, risk.stands_with)):
        fact = fact.model_copy(update={"compared": True, "open_question": None})
    if fact.compared and not fact.falsehoods:
        return Rejection("best_among_options", "The key is only the best option, and no other is fit to compare.")
    return fact


def _needs_support(fact: Fact, risk: Risk | None) -> str | None:
    """Why the exam's word alone is not enough. In audits, about a fifth of such items were garbled or wrongly keyed."""
    if risk and risk.disputed:
        return f"the item asks {risk.says}"
    if fact.shape == "yes_no" or with_audience(fact).audience == "traditional":
        return None  # the key is a whole claim by design, or of a field on which most libraries are silent
    if len(fact.truth.key) > LONGEST_UNSUPPORTED_KEY and not is_amount(fact.truth.key):
        return "the key is a long phrase"
    return "the case is long" if len(fact.case) > LONGEST_UNSUPPORTED_CASE else None


def risk_of(fact: Fact) -> Risk | None:
    truth = fact.truth
    is_negative = fact.choice_question is None
    if fact.shape == "yes_no" or (is_amount(truth.key) and not is_negative):
        return None
    asked = f"{truth.before}_{truth.after}"
    return next(
        (
            risk
            for risk in RISKS
            if risk.case in (None, bool(fact.case)) and risk.negative == is_negative and re.search(risk.asked, asked)
        ),
        None,
    )


def _proves(fact: Fact, needed: Proof) -> bool:
    deciding = [
        each.text[slice(*each.sentence)] for each in fact.evidence if each.support == "strong" and each.sentence
    ]
    given: Proof = "rank" if any(map(_RANKS_FIRST.search, deciding)) else fact.support
    return _PROOFS.index(given) >= _PROOFS.index(needed)
