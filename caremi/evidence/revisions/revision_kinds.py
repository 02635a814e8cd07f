"""Classifies how a clause treats a fact's answer, assuming that it is on the same topic.

鹅口疮不再推荐制霉菌素 is `withdrawn` for the answer 制霉菌素. `cues.toml` has an example of every kind.
"""

from collections.abc import Iterator

from caremi.evidence.revisions.amounts import values_in
from caremi.evidence.revisions.clauses import Clause
from caremi.evidence.revisions.criteria import meets
from caremi.evidence.revisions.cues import CHANGE, DEMOTION, SAYS, TABLES, WARNING, WITHDRAWAL
from caremi.evidence.revisions.propositions import Proposition
from caremi.evidence.revisions.topics import Terms, beyond, held, is_about_another, weight_of
from caremi.language.comparison import comparable, fits, same
from caremi.language.quantities import Quantity

REVISION_KINDS = TABLES["kinds"]
NAMING_KEY = ("withdrawn", "outranked", "advised_against")
INDIRECT = ("unnamed_withdrawn", "other_advice", "wrong_answer", "other_answer")
ON_LIMITS = ("left_out", "given_to_rival")
ON_CRITERIA = (*ON_LIMITS, "redefined")
CONFIRMING = ("confirmed", "mentioned")


def revision_kind(proposition: Proposition, clause: Clause) -> str | None:
    """A row of `REVISION_KINDS`, or None if the clause gives no answer."""
    kind = _on_value(proposition, clause) if proposition.values else _on_words(proposition, clause)
    if not proposition.is_case or kind in ("former_value", "changed_value", "other_first", "withdrawn"):
        return kind
    if kind not in NAMING_KEY and (is_met := meets(proposition.measurements, clause)) is not None:
        # What holds within a limit is often in the next clause: 血钠低于125，为低渗性脱水.
        said = ",".join((clause.current, *clause.after[:1]))
        is_rival, is_key = names_rival(proposition, said), names(proposition.key, said)
        if not is_met:
            return None if is_rival else "left_out"
        if is_key and not (clause.revises or takes_back(proposition, said) or (is_rival and proposition.is_judged)):
            return "confirmed"
        if is_rival:
            return "given_to_rival"
    return "redefined" if proposition.is_judged and _sets_a_criterion(clause) else kind


def _sets_a_criterion(clause: Clause) -> bool:
    narrows = clause.revises or SAYS["narrows"].search(clause.text)
    return bool(SAYS["not_enough"].search(clause.text) or (narrows and SAYS["criterion"].search(clause.sentence)))


def names_rival(proposition: Proposition, text: str) -> bool:
    """Whether it names a wrong option, or another grade or type than the key's."""
    if proposition.is_judged and is_about_another(proposition.answer, [text]):
        return True
    return any(weight_of(each) >= 2 and names(each, text) for each in proposition.distractors)


def _on_value(proposition: Proposition, clause: Clause) -> str | None:
    def own(text: str) -> list[Quantity]:
        values = [each for each in values_in(text) if not any(same(each, given) for given in proposition.given)]
        return [each for each in values if any(comparable(each, form) for form in forms)]

    if "隔" in clause.text and "隔" not in proposition.text:  # an interval is not an age or a duration
        return None
    forms = [form for value in proposition.values for form in value]
    current, former = own(clause.current), own(clause.former)
    if WITHDRAWAL.search(clause.current) or DEMOTION.search(clause.current):
        current, former = [], former + current
    kept = [each for each in current if any(same(each, form) for form in forms)]
    if any(same(each, form) and not any(same(each, still) for still in kept) for each in former for form in forms):
        return "former_value"
    around = [each for text in (*clause.before, clause.current, *clause.after) for each in values_in(text)]
    missing = [value for value in proposition.values if not any(same(each, form) for each in around for form in value)]
    if kept and not missing:
        return "confirmed"
    sought = [form for value in missing for form in value] or forms
    others = [each for each in current if each not in kept and any(comparable(each, form) for form in sought)]
    if former and not any(fits(each, form) for each in former for form in forms):
        return "unrelated_change" if others else None  # the value that it changes is not the fact's
    if others and clause.revises:
        return "changed_value"
    return "other_value" if any(not any(fits(each, form) for form in sought) for each in others) else None


def _on_words(proposition: Proposition, clause: Clause) -> str | None:
    if names(proposition.key, clause.former) and not names(proposition.key, clause.current):
        return "withdrawn"
    if names(proposition.key, clause.current):
        said = () if _is_condition(proposition, clause.text) else _said_of_key(proposition, clause)
        if taken := [text for text in said if takes_back(proposition, text)]:
            return "withdrawn" if WITHDRAWAL.search(taken[0]) or DEMOTION.search(taken[0]) else "advised_against"
        if SAYS["exception"].search(clause.text):
            return None
        if clause.revises and CHANGE.search(clause.text) and _lacks_a_part(proposition.key, clause.current):
            return "changed_answer"
        if not proposition.rank or any(
            SAYS[proposition.rank].search(text) for text in (clause.text, *clause.after[:1])
        ):
            return "confirmed"
        return "outranked" if _follows_another(proposition, proposition.rank, clause) else "mentioned"
    if takes_back(proposition, clause.text):
        return "unnamed_withdrawn"
    if SAYS["denied_swap"].search(clause.text):  # it warns against what it names
        return None
    if not proposition.is_exclusive or any(names(proposition.key, text) for text in clause.before):
        return None
    if any(SAYS["exception"].search(text) and not SAYS["exception"].search(proposition.text) for text in clause.before):
        return None
    kind = _offers(proposition, clause)
    return kind if kind == "other_time" or beyond(clause.current, proposition.topic) >= 2 else None


def _offers(proposition: Proposition, clause: Clause) -> str | None:
    """The kind of a clause that lacks the key and proposes another answer, or None."""
    if proposition.rank and SAYS[proposition.rank].search(clause.current):
        return "other_first"
    if proposition.asks_time and any(each.unit == "day" for each in values_in(clause.current)):
        return "other_time"
    if clause.revises and CHANGE.search(clause.text) and not values_in(clause.current):
        return "changed_answer"
    if names_rival(proposition, clause.current):
        return "wrong_answer"
    return "other_advice" if proposition.is_advice and SAYS["advice"].search(clause.current) else "other_answer"


def names(key: Terms, text: str) -> bool:
    weight = weight_of(key)
    if any(term.weight >= 3 and term.text in text for term in key):
        return True
    return bool(text and weight) and held(key, [(text, 1)]) >= min(0.75 * weight, 1.6 + 0.35 * weight)


def _lacks_a_part(key: Terms, text: str) -> bool:
    return len(key) > 1 and any(term.weight >= 2 and not names((term,), text) for term in key)


def _follows_another(proposition: Proposition, rank: str, clause: Clause) -> bool:
    if any(names(proposition.key, text) or SAYS["exception"].search(text) for text in clause.before):
        return False
    first = [SAYS[rank].sub(" ", text) for text in clause.before if SAYS[rank].search(text)]
    return any(beyond(text, proposition.topic) >= 2 for text in first)


def _is_condition(proposition: Proposition, text: str) -> bool:
    """Whether the key only says when something else is done: 仅在甲药无效时."""
    found = SAYS["exception"].search(text)
    return bool(found and text.startswith(("仅", "只")) and names(proposition.key, text[: found.start()]))


def _said_of_key(proposition: Proposition, clause: Clause) -> Iterator[str]:
    """The clause, and those after it that have no subject of their own: 甲药起效慢，不再推荐."""
    yield clause.current
    for text in clause.after:
        if cue := WITHDRAWAL.search(text) or WARNING.search(text) or DEMOTION.search(text):
            subject, thing = (beyond(part, proposition.topic) for part in (text[: cue.start()], text[cue.end() :]))
            if subject < 2 and not names_rival(proposition, text) and (thing < 2 or SAYS["predicate"].search(text)):
                yield text


def takes_back(proposition: Proposition, text: str) -> bool:
    if SAYS["denied_swap"].search(text):
        return False
    return bool(
        WITHDRAWAL.search(text)
        or (proposition.is_advice and WARNING.search(text))
        or (proposition.is_exclusive and DEMOTION.search(text))
    )
