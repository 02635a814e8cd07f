"""True/false questions, worded alike whether the answer is yes or no."""

import re
from typing import NamedTuple

from caremi.language.negation import NEGATIVE_CHARACTERS
from caremi.language.phrases import PHRASES
from caremi.schemas.base import content_id
from caremi.schemas.facts import Fact, Statement
from caremi.schemas.questions import Question

# A negative question has no safe yes or no in Chinese, and 吗 reaches only the last of several clauses.
_NEEDS_QUOTING = re.compile(f"(?![未非][闭典特])[{NEGATIVE_CHARACTERS}，；：]")
_FRAME = re.compile("关于[^，]+，")  # says what a claim is about, and is no part of it


class Claim(NamedTuple):
    form: str
    statement: Statement
    holds: bool  # whether the statement itself is true
    denied: bool = False  # whether its denial is what is asked


def true_false_questions(fact: Fact) -> list[Question]:
    claims = _claims(fact)
    # One wording for all of a fact's claims, so that it does not reveal the answer. Graph facts ask denials too.
    quoted = fact.is_triple or any(claim.denied or needs_quoting(claim.statement) for claim in claims)
    return [_question(fact, claim, quoted or fact.language != "zh") for claim in claims]


def _claims(fact: Fact) -> list[Claim]:
    truth = Claim("true_claim", fact.truth, holds=True)
    denied_truth = Claim("denied_truth", fact.truth, holds=True, denied=True)
    is_denied = int(content_id(fact.id, "polarity"), 16) % 2
    if not fact.falsehoods and fact.is_triple and fact.open_question:
        return []
    if not fact.falsehoods:
        # Such a fact's denial is always false. Asking just one of the two, chosen by hash, balances yes and no.
        return [denied_truth if is_denied and fact.truth.denial else truth]
    falsehood = fact.falsehoods[0]
    claims = [truth, Claim("false_claim", falsehood, holds=False)]
    other = fact.falsehoods[:2][-1]
    if fact.is_triple and fact.truth.denial and other.denial:
        denials = [denied_truth, Claim("denied_falsehood", other, holds=False, denied=True)]
        # Either pair has one yes and one no. Were it always the first, a common word would tell the answer.
        return (denials if is_denied else claims) if fact.obvious else claims + denials
    return claims


def needs_quoting(statement: Statement) -> bool:
    last_clause = statement.before.rpartition("，")[2]
    return bool(
        _FRAME.fullmatch(statement.before) or _NEEDS_QUOTING.search(last_clause + statement.key + statement.after)
    )


def _question(fact: Fact, claim: Claim, quoted: bool) -> Question:
    statement, phrases = claim.statement, PHRASES[fact.language]
    asked = (statement.denial if claim.denied else None) or statement.text
    alternative = _alternative(fact, claim)
    if claim.denied:
        opposite = statement.text
    else:
        opposite = alternative.text if alternative else statement.denial or phrases.it_is_false.format(in_quotes(asked))
    agreeing, disagreeing = phrases.sentence(asked), phrases.sentence(opposite)
    gold = claim.holds != claim.denied
    right, wrong = (statement, alternative) if claim.holds or not alternative else (alternative, statement)
    return Question(
        fact_id=fact.id,
        language=fact.language,
        kind="tf",
        form=claim.form,
        question=fact.case + (phrases.is_it_true.format(in_quotes(asked)) if quoted else f"{asked}吗？"),
        gold="yes" if gold else "no",
        answer=agreeing if gold else disagreeing,
        wrong_answer=disagreeing if gold else agreeing,
        key=right.key,
        wrong_key=wrong.key if wrong else None,
    )


def topic_of(text: str) -> str:
    return found[0] if (found := _FRAME.match(text)) else ""


def in_quotes(text: str) -> str:
    frame = topic_of(text)
    claim = text.removeprefix(frame).replace("“", "‘").replace("”", "’")
    return f"{frame}“{claim}”"


def _alternative(fact: Fact, claim: Claim) -> Statement | None:
    """The other value of the slot. It contradicts the claim only where the slot has one right value."""
    if claim.denied or not fact.single_answer or not fact.falsehoods:
        return None
    return fact.falsehoods[0] if claim.holds else fact.truth
