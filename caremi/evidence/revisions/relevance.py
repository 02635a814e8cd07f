"""Scores how relevant a clause is to a proposition, from 0 to about 1."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from caremi.evidence.patients import patient_tag
from caremi.evidence.revisions.amounts import ages_in
from caremi.evidence.revisions.clauses import Clause
from caremi.evidence.revisions.normalising import plain
from caremi.evidence.revisions.propositions import Proposition
from caremi.evidence.revisions.topics import held, is_about_another, weight_of
from caremi.language.comparison import overlap
from caremi.schemas.evidence import Evidence

_CONDITION = 4  # the weight of a subject or a case's condition, in characters
_TELLING_FINDINGS = 10  # the weight of findings that shows a case's condition
_A_WORD = 1.5  # the weight of a word that says something
_NEAR = 50  # characters
_STRAY = 0.4
_OTHER_FIELD = 0.45  # what a passage counts for if its title has no word of the proposition
_SELF_EVIDENT = 0.8  # unless it has no title, or a sentence has every word
_NEWBORN_DAYS = 28
_NEWBORNS = re.compile("新生|生后|出生|婴|足月|早产")


class Setting(NamedTuple):
    """What surrounds the clauses of a passage, in the plain wording."""

    title: str
    heading: str
    text: str
    field: float  # from 0 to 1: how well the title fits the proposition and its patients


def setting_of(proposition: Proposition, passage: Evidence) -> Setting:
    heading, text = plain(passage.heading or ""), plain(passage.text)
    if not (title := plain(passage.title or "") or heading):
        return Setting(title, heading, text, _SELF_EVIDENT)
    names = (*proposition.subjects, proposition.topic, proposition.key, proposition.findings)
    named = min(1, max(held(terms, [(title, 1), (heading, 0.35)]) for terms in names) / 2)
    field = _OTHER_FIELD + (1 - _OTHER_FIELD) * max(named, 0.6 * bool(patient_tag(title)))
    lacks_patients = "新生儿" in proposition.text and not _NEWBORNS.search(heading + text)
    return Setting(title, heading, text, field * (0.8 if lacks_patients else 1))


def greatest_relevance(proposition: Proposition, setting: Setting) -> float:
    """An upper bound on the relevance of the passage's clauses."""
    whole = [(setting.title, 1), (setting.heading, 1), (setting.text, 1)]
    named = (proposition.topic, proposition.key, proposition.findings, *proposition.subjects)
    if proposition.is_case and all(held(terms, whole) < _A_WORD for terms in named):  # 治疗首选 fits any case
        return 0
    return _field(proposition, setting, setting.text) * _share(proposition, [(setting.heading, 1), (setting.text, 1)])


def relevance(proposition: Proposition, setting: Setting, clause: Clause, names_key: bool) -> float:
    """The share of the proposition's terms in and around the clause. Nearer text counts for more."""
    places = [
        (clause.text[:_NEAR], 1),
        (setting.heading, 0.9),
        (",".join(clause.before)[-_NEAR:], 0.85),
        (",".join(clause.after)[:_NEAR], 0.7),
        (clause.earlier[-_NEAR:], 0.65),
        (setting.text[: 2 * _NEAR], 0.7 if names_key else 0.4),
    ]
    return _share(proposition, places) * _field(proposition, setting, _so_far(clause))


def _so_far(clause: Clause) -> str:
    return f"{','.join(clause.before)[-_NEAR:]},{clause.text}"


def _field(proposition: Proposition, setting: Setting, text: str) -> float:
    terms = proposition.topic + next(iter(proposition.subjects), ())
    is_particular = weight_of(terms) >= 3 and (bool(proposition.subjects) or not proposition.is_case)
    if setting.field < _SELF_EVIDENT and is_particular and held(terms, [(text, 1)]) >= 0.85 * weight_of(terms):
        return _SELF_EVIDENT
    return setting.field


def _share(proposition: Proposition, places: Sequence[tuple[str, float]]) -> float:
    weight, found = weight_of(proposition.topic), held(proposition.topic, places, _STRAY)
    enough = min(weight, 3 + 0.65 * weight)  # no document has every word of a long question
    if not proposition.subjects and not proposition.is_case:
        return min(1.1, found / enough) if weight >= 1.5 else 0
    shares = [held(name, places) / weight_of(name) for name in proposition.subjects if name]
    condition = max([share for share in shares if share > 0.55], default=0)
    if proposition.is_case:
        telling = min(_TELLING_FINDINGS, 2 + weight_of(proposition.findings) / 2)
        condition = max(condition, min(0.8, held(proposition.findings, places) / telling))
    counts = _CONDITION - (proposition.is_case and bool(proposition.values) and weight >= 4)
    return (found + counts * condition) / (enough + counts)


def is_off_topic(proposition: Proposition, clause: Clause, heading: str) -> bool:
    outwards = [clause.text, *reversed(clause.before)]
    ages = next(filter(None, map(ages_in, outwards)), [])
    if ages and "新生儿" in proposition.text and min(each.low for each in ages) > _NEWBORN_DAYS:
        return True
    if ages and proposition.ages and not any(overlap(ours, theirs) for ours in proposition.ages for theirs in ages):
        return True
    return is_about_another(proposition.text, [*outwards, heading])
