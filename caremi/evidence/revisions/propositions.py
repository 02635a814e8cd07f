"""Splits a fact into a question and its accepted answer, so that a document can be checked against them.

鹅口疮的疗程是7天 has the topic 鹅口疮, 疗程 and the value 7 days.
"""

import re
from typing import NamedTuple

from caremi.evidence.headings import subject_of
from caremi.evidence.queries import Query, query_of
from caremi.evidence.revisions.amounts import ages_in, amounts_in, values_in
from caremi.evidence.revisions.criteria import Measurement, measurements_in
from caremi.evidence.revisions.cues import SAYS, WARNING
from caremi.evidence.revisions.normalising import plain
from caremi.evidence.revisions.topics import Terms, terms_of, weight_of, without_terms
from caremi.language.quantities import Quantity, without_quantities
from caremi.schemas.evidence import Evidence
from caremi.schemas.facts import Fact

_ONE_OF_MANY = re.compile("包括|之一|可(?![靠能])")
_ADVICE = re.compile("[应宜]|[选采使]用|给予|治疗|处理|措施|用药|检查|方法|预防|评估|方案|诊断.*指标")
# What a case asks, if it is not what its findings amount to.
_TO_DO = re.compile("[应宜须](?!考虑|诊断|[是为])|[选采使]|给|治疗|处理|措施|药|检查|方法|方案|手术|量|需")
_WORKED_OUT = re.compile("[年月]龄(?:最可能|大?约|应?[是为])|评分|分期|属于")
_UNIT_ASKED = re.compile(r"[(\[]((?:[mμ]?g|ml|[ckm]m|kg|mmol)(?:/[a-z(·)]+?)?)[)\]](?![)\]])")
_CITED = 60  # characters
_WORDY = 6  # the weight of the words in a key
_TIME = re.compile("时[间机期]|[年月胎]龄|疗程")
_WEIGHT = re.compile(r"体重[为约是]?(\d+(?:\.\d+)?)(?:kg|千克|公斤)")


class Proposition(NamedTuple):
    text: str  # the case and what is asked, in the plain wording
    own: str  # and the key
    statement: str  # and the subjects
    context: str  # and the wrong answers, and the background passages: all words that belong to the proposition
    cited: str  # the headings and marked sentences of the background passages
    topic: Terms
    subjects: tuple[Terms, ...]  # names of a graph's subject, or of the condition that a case shows
    findings: Terms
    measurements: tuple[Measurement, ...]
    is_case: bool
    is_judged: bool  # the key is what the case's findings amount to: a diagnosis, a grade, a score or an age
    answer: str  # the key, in the plain wording
    key: Terms
    values: tuple[tuple[Quantity, ...], ...]  # each amount of the key, in every form that it can take
    given: tuple[Quantity, ...]  # the amounts of what is asked
    ages: tuple[Quantity, ...]
    distractors: tuple[Terms, ...]
    rank: str | None  # the cue by which a document names the one right answer
    is_exclusive: bool  # another answer would contradict it
    is_advice: bool
    asks_time: bool
    relation: str | None

    @property
    def asks_for(self) -> str:
        """Each sort of question has weights of its own. A new first choice for a case seldom names the old one."""
        if self.is_judged:
            return "judgement"
        if self.values:
            return "value"
        return "other" if not self.is_advice else "care" if self.is_case else "advice"


def propositions_of(fact: Fact) -> list[Proposition]:
    """Usually one. There are more where another part could be revised too, such as the age in 满6个月时应添加米糊."""
    query = query_of(fact)
    asked, key = f"{plain(fact.truth.before)} {plain(fact.truth.after)}", plain(fact.truth.key)
    propositions = [_proposition(fact, query, asked, key)]
    times = [each.span for each in values_in(asked) if each.unit == "day" and asked.startswith("时", each.span[1])]
    if not fact.case and asked.endswith("的是 ") and not propositions[0].values:  # 用甲药有效的是某病
        propositions.append(_proposition(fact, query, key, asked)._replace(is_exclusive=False))
    if (
        propositions[0].values and weight_of(propositions[0].key) >= _WORDY
    ):  # 月经前或来潮6小时内 is more than its amount
        propositions.append(_proposition(fact, query, asked, without_quantities(key)))
    if times and not propositions[0].values:
        start, end = times[0]
        propositions.append(_proposition(fact, query, f"{asked[:start]} {asked[end:]} {key}", asked[start:end]))
    return propositions


def _proposition(fact: Fact, query: Query, asked: str, key: str) -> Proposition:
    case = plain(fact.case)
    values = [each for each in amounts_in(key) if each.unit or not _is_whole(each) or not terms_of(key)]
    if values and not values[0].unit and (unit := _UNIT_ASKED.search(asked)):
        values, asked = list(amounts_in(key + unit[1])), asked.replace(unit[0], " ")
    subjects = list(query.subjects) if query.from_graph or case else []
    is_open = not (values or _TO_DO.search(asked) or (not asked.strip() and _TO_DO.search(key)))
    is_judged = bool(case) and (query.asks_diagnosis or is_open or bool(_WORKED_OUT.search(asked)))
    if case:  # it shows its condition only by findings, but the key or the evidence names it
        subjects += [key] * (is_judged and not values)
        subjects += filter(None, (subject_of(plain(f"›{each.heading or ''}")) for each in fact.evidence))
        subjects += filter(None, (each.leads_to for each in fact.evidence))
    statement = " ".join([case, asked, key, *map(plain, subjects)])
    ticked = [f"{each.heading or ''} {each.text}" for each in fact.evidence]
    topic = terms_of(f"{asked} {key}" if values else asked)
    is_exclusive = fact.single_answer or not (query.from_graph or _ONE_OF_MANY.search(asked))
    is_advice = bool(case or _ADVICE.search(f"{asked}{key}") or SAYS["first_choice"].search(asked + key))
    is_advice = is_advice and not (query.relation == "ban" or WARNING.search(asked + key) or is_judged)
    rank = (
        "commonest"
        if query.ranking == "commonest" and "最早" not in asked
        else "first_choice"
        if is_advice and is_exclusive
        else None
    )
    return Proposition(
        text=case + asked + (key if values else ""),
        own=f"{case} {asked} {key}",
        statement=statement,
        context=" ".join([statement, *map(plain, (*query.distractors, *ticked))]),
        cited=plain(" ".join(map(_cited, fact.evidence))),
        topic=without_terms(topic, terms_of(plain(subjects[0]))) if query.from_graph and subjects else topic,
        subjects=tuple(terms_of(plain(name)) for name in subjects),
        findings=terms_of(plain(query.findings.replace(" ", ","))),
        measurements=measurements_in(case),
        is_case=bool(case),
        is_judged=is_judged,
        answer=key,
        key=terms_of(key) if is_judged else _telling(key, asked, query),
        values=tuple(_forms(value, case) for value in values),
        given=amounts_in(asked),
        ages=tuple(ages_in(asked)),
        distractors=tuple(
            without_terms(terms_of(plain(distractor)), terms_of(f"{asked} {key}")) for distractor in query.distractors
        ),
        rank=rank,
        is_exclusive=is_exclusive,
        is_advice=is_advice,
        asks_time=bool(_TIME.search(asked)),
        relation=query.relation,
    )


def _telling(key: str, asked: str, query: Query) -> Terms:
    """The words that tell the key from the other options: 切开引流, where each of them adds 抗生素."""
    terms = without_terms(terms_of(key), terms_of(asked)) or terms_of(key)
    others = [terms_of(plain(each)) for each in query.distractors if each]
    left = max((without_terms(terms, other) for other in others), key=weight_of, default=terms)
    return left if len(others) > 1 and weight_of(left) >= 2 else terms


def _cited(passage: Evidence) -> str:
    start, end = passage.sentence or (0, 0)
    return f"{passage.heading or ''} {passage.text[start:end][:_CITED]}"


def _is_whole(amount: Quantity) -> bool:
    """A whole number without a unit is usually part of a name: 21三体, 2:1液."""
    return all(float(edge).is_integer() for edge in amount[:2])


def _forms(value: Quantity, case: str) -> tuple[Quantity, ...]:
    """A case gives the dose for its patient, and a guideline the dose for each kilogram."""
    weight = _WEIGHT.search(case)
    if not weight or value.unit not in ("g", "ml") or not (kg := float(weight[1])):
        return (value,)
    return value, value._replace(low=value.low / kg, high=value.high / kg, unit=f"{value.unit}/kg")
