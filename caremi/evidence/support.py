"""Grades a passage's support as strong, partial or none, from how much of the query its best sentence matches."""

import re
from typing import NamedTuple

from caremi.evidence.aspects import is_off_topic
from caremi.evidence.patients import CHILDREN
from caremi.evidence.queries import Query
from caremi.language.negation import denial_of
from caremi.schemas.evidence import Support

_ONLY_LIST = re.compile("[^、,:]{0,3}(?:、[^、,:]{0,12})*[、及和或][^、,:]{0,3}")
_BAN = re.compile("禁|忌|避免|[慎勿]|不[宜应可能得要]|不建议|不推荐")
_OF_ANY_AGE = re.compile("[^儿婴孩童]*")
_NEAR = 90  # characters


class Match(NamedTuple):
    """How much of a query one sentence matches. Shares run from 0 to 1."""

    sentence: str
    key: float
    subject: float
    subject_above: float  # in the headings
    context: float  # the subject, what is asked and the case's findings, together
    findings: int  # how many of the case's terms the passage has
    cues: float  # of the relation and the ranking


def support_of(query: Query, heading: str, match: Match) -> Support:
    return _graph_support(query, heading, match) if query.from_graph else _exam_support(query, heading, match)


def _graph_support(query: Query, heading: str, match: Match) -> Support:
    cued, above = match.cues == 1, match.subject_above > 0.68
    if match.key < 0.72 or match.subject < (0.66 if cued else 0.8) or _denies(query, match.sentence):
        return "none"
    if _BAN.search(query.stem) and not _BAN.search(heading + match.sentence):
        return "none"
    if query.patients == CHILDREN and _OF_ANY_AGE.fullmatch(heading + match.sentence):
        return "none"  # what a book says of adults' 甲状腺功能亢进症 does not hold for newborns'
    if not above and _merely_together(query, match.sentence):
        return "none"
    if is_off_topic(heading, query.relation):
        return "partial" if cued else "none"
    return "strong" if match.key > 0.85 and cued and (above or match.subject > 0.85) else "partial"


def _exam_support(query: Query, heading: str, match: Match) -> Support:
    context, enough = match.context, 0.62
    if query.findings:
        context *= 1 if query.patients in heading else 0.8
        context *= 1 if match.findings > 1 or query.subject_is_given else 0.7
        # A subject guessed from these same passages is weak evidence, so the bar is higher.
        enough = 0.7 if query.subjects or query.asks_diagnosis else 0.85
    if match.key >= 0.75 and context >= enough and match.cues == 1 and not _denies(query, match.sentence):
        return "strong"
    return "partial" if match.key >= 0.5 and context >= 0.36 else "none"


def _merely_together(query: Query, sentence: str) -> bool:
    """Whether subject and key are far apart, or two members of one list."""
    spans = [_span(names, sentence) for names in (query.subjects, query.keys)]
    if not (spans[0] and spans[1]):
        return len(sentence) > 2 * _NEAR
    first, second = sorted([spans[0], spans[1]])
    between = sentence[first[1] : second[0]]
    listed = query.relation not in ("alias", "differential") and _ONLY_LIST.fullmatch(between)
    return len(between) > _NEAR or bool(listed)


def _denies(query: Query, sentence: str) -> bool:
    span = _span(query.keys, sentence)
    return bool(span and query.relation != "ban" and denial_of(sentence, *span))


def _span(names: tuple[str, ...], sentence: str) -> tuple[int, int] | None:
    return next(((at, at + len(name)) for name in names if (at := sentence.find(name)) >= 0), None)
