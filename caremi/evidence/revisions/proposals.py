"""The correction that a revising sentence implies."""

from caremi.evidence.revisions.amounts import values_in
from caremi.evidence.revisions.normalising import plain
from caremi.evidence.revisions.revision_kinds import ON_CRITERIA
from caremi.evidence.revisions.stances import Stance
from caremi.language.clauses import FULL_STOPS
from caremi.language.comparison import comparable, same
from caremi.language.quantities import is_amount
from caremi.schemas.facts import Fact
from caremi.schemas.review import Proposal

_STANDS_ALONE = 100  # characters; a longer sentence makes no statement


def revised(fact: Fact, stance: Stance) -> Proposal | None:
    """The fact with the clause's value, if it gives just one. Otherwise the sentence takes the fact's place."""
    if stance.kind in ON_CRITERIA:  # a criterion changed, and what follows for the case is for experts to say
        return None
    truth = fact.truth
    if is_amount(truth.key) and len(old := values_in(plain(truth.key))) == 1:
        new, former = (
            [each for each in values_in(text) if comparable(each, old[0])] for text in (stance.answer, stance.former)
        )
        if len(new) == len(former):  # one list of values replaces another
            new = [now for was, now in zip(former, new, strict=True) if same(was, old[0])]
        new = [each for each in new if not same(each, old[0])]
        if len(new) == 1 and new[0].unit == old[0].unit:
            value = stance.answer[slice(*new[0].span)]
            return Proposal(truth=truth.before + value + truth.after, falsehood=truth.text)
    if len(stance.sentence) > _STANDS_ALONE:
        return None
    falsehood = "" if fact.case else truth.text
    return Proposal(case="" if fact.case else None, truth=stance.sentence.rstrip(FULL_STOPS), falsehood=falsehood)
