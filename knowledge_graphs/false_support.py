"""Detects passages that contain a triple's head and tail but do not support it.

铁剂的不良反应有黑便, in a section on anaemia, does not make 黑便 a sign of anaemia. Graphs are extracted from such
text by machine, so their errors tend to be of just this kind.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from caremi.evidence.spelling import searchable
from caremi.knowledge_graphs.entries import names_of
from caremi.knowledge_graphs.mentions import sought
from caremi.knowledge_graphs.templates import is_bundled
from caremi.language.clauses import clauses_over
from caremi.language.negation import denial_before, denial_of, negations_in
from caremi.schemas.evidence import Evidence
from caremi.schemas.facts import Fact

_HARM = "不良反应 副作用 副反应 禁忌 相互作用"
_LINKING = ", : ( 可 为 是 有 伴 致 引起 出现 表现 并发 合并 治疗 用 称 见于 发生 包括 分 者 时"
_LEADS_TO = "引起 导致 可致 造成 并发 出现 诱发"
_ONLY_FOR_SOME = re.compile("(?:合并|伴有|阳性|综合征|[瘤癌炎])[^,]{0,8}[者时]")
_WIDEST_GAP = 24  # characters between the two ends, outside the subject's own section
_NOT_PROSE = 300  # characters; a longer sentence is a table or an index
_TREATS = "治 处理 应用 可用 首选 选用"
_CAUSE = "病因 因素 可由"


def _has(text: str | None, words: str) -> bool:
    return any(word in (text or "") for word in words.split())


@dataclass
class Mention:
    """A fact and one of its passages, both normalised for search."""

    predicate: str  # the statement without its two ends
    names: list[str]
    section_names: list[str]  # further names under which a book treats the subject
    key: str  # as the sentence words it, if it does
    heading: str
    earlier: str  # the passage up to the sentence
    sentence: str
    is_strong: bool
    own_relation: str  # a relation that is stated by its own name, having no template

    @cached_property
    def is_in_own_section(self) -> bool:
        return any(name in self.heading for name in [*self.names, *self.section_names])

    @cached_property
    def name_to_key(self) -> str | None:
        """The words from the subject to the key, if the sentence has them in that order."""
        return self._shortest_gap([(name, self.key) for name in self.names])

    @cached_property
    def key_to_name(self) -> str | None:
        return self._shortest_gap([(self.key, name) for name in self.names])

    @cached_property
    def between(self) -> str | None:
        return min((gap for gap in (self.name_to_key, self.key_to_name) if gap is not None), key=len, default=None)

    def _shortest_gap(self, pairs: list[tuple[str, str]]) -> str | None:
        gaps = (
            stretch.rpartition(first)[2]
            for first, second in pairs
            for stretch in self.sentence.split(second)[:-1]
            if first in stretch
        )
        return min(gaps, key=len, default=None)


def _other_subject(m: Mention) -> bool:
    """早产儿 names a baby, and not 早产."""
    text = m.heading + m.earlier + m.sentence
    is_named = m.is_in_own_section or any(name in m.earlier + m.sentence for name in m.names)
    return not is_named or all(text.count(name) == text.count(f"{name}儿") for name in m.names + m.section_names)


def _other_term(m: Mention) -> bool:
    return not m.key


def _in_passing(m: Mention) -> bool:
    is_close = len(m.between or "") <= _WIDEST_GAP
    return len(m.sentence) >= _NOT_PROSE or not (m.is_in_own_section or (m.is_strong and is_close))


def _advised_against(m: Mention) -> bool:
    starts = (found.start() for found in re.finditer(re.escape(m.key), m.sentence))
    is_against = any(denial_before(m.sentence, start, ["prohibition", "needless"], reach=3) for start in starts)
    return is_against and not (_has(m.predicate, "禁 忌 因") or negations_in(m.predicate))


def _denied(m: Mention) -> bool:
    at = m.sentence.find(m.key)
    is_negative = _has(m.predicate, "禁 忌") or negations_in(m.predicate)
    return not is_negative and bool(denial_of(m.sentence, at, at + len(m.key)))


def _other_relation(m: Mention) -> bool:
    if not m.own_relation:
        return False
    at = m.sentence.find(m.key)
    places = [m.heading.rpartition("›")[2], *clauses_over(m.sentence, at, at + len(m.key))]
    found = ((text, sought(m.own_relation).span_in(text)) for text in places)
    return not any(span and not denial_before(text, span[0]) for text, span in found)


def _same_list(m: Mention) -> bool:
    return (
        "鉴别" not in m.predicate
        and (_has(m.between, "、") or m.between in ("及", "和", "或"))
        and not _has(m.between, _LINKING)
    )


def _side_effect(m: Mention) -> bool:
    return _has(m.heading + m.sentence, _HARM) and not _has(m.predicate, f"{_HARM} 导致 治疗")


def _harm_not_cure(m: Mention) -> bool:
    is_under_treatment = m.is_in_own_section and _has(m.heading.rpartition("›")[2], _TREATS)
    return "治疗" in m.predicate and not is_under_treatment and _has(m.sentence, f"{_HARM} 危险 风险 诱发 加重")


def _lost_condition(m: Mention) -> bool:
    lead_in = m.sentence.partition(m.key)[0]
    for name in m.names:
        lead_in = lead_in.replace(name, "")
    return "治疗" in m.predicate and bool(_ONLY_FOR_SOME.search(lead_in))


def _look_alike(m: Mention) -> bool:
    is_told_apart = "鉴别" in m.sentence and re.search(f"[与和同][^,]*{re.escape(m.key)}[^,]*鉴别", m.sentence)
    return bool(is_told_apart or (m.between is None and "›鉴别诊断" in m.heading)) and "鉴别" not in m.predicate


def _feature_not_cause(m: Mention) -> bool:
    return _has(m.predicate, _CAUSE) and bool(
        re.search(f"以[^,]*{re.escape(m.key)}[^,]*为[^,]{{0,4}}(?:特[征点]|表现)", m.sentence)
    )


def _reversed(m: Mention) -> bool:
    if _has(m.predicate, _CAUSE):
        return _has(m.name_to_key, _LEADS_TO) and not _has(m.name_to_key, "由 因 的")
    return _has(m.predicate, "导致 并发") and _has(m.key_to_name, _LEADS_TO) and m.name_to_key is None


def _other_aspect(m: Mention) -> bool:
    aspect = m.heading.rpartition("›")[2]
    if "治疗" in m.predicate and m.is_in_own_section and _has(aspect, "病因 因素 机制"):
        return True
    if m.between is not None:
        return "治疗" in m.predicate and not (m.is_in_own_section or _has(m.heading + m.sentence, _TREATS))
    if _has(m.predicate, _CAUSE):
        return _has(aspect, "表现 并发症 治疗 检查 诊断") and "因" not in aspect + m.sentence
    if _has(m.predicate, "治疗 检查"):
        elsewhere = _has(aspect, "病因 因素 机制 预防") or ("治疗" in m.predicate and _has(aspect, "诊断 表现"))
        return elsewhere and not _has(aspect + m.sentence, "治 处理")
    return "表现" in m.predicate and _has(aspect, "病因 机制 治疗 预防") and not _has(aspect + m.sentence, "表现 症状")


def _not_a_name(m: Mention) -> bool:
    return "又称" in m.predicate and not (_has(m.sentence, "称 名") or _has(m.between, "即 ("))


_ADVISED_AGAINST, _A_FEATURE = "advises against it", "gives it as a feature, not as a cause"
DECISIVE = (_ADVISED_AGAINST, _A_FEATURE)  # one such passage outweighs any number of mentions
# Each check, with what it says of the passage. The first that applies counts.
FALSE_SUPPORT: dict[Callable[[Mention], bool], str] = {
    _other_subject: "is about something else",
    _other_term: "has only a part of the tail",
    _in_passing: "names both ends only in passing",
    _advised_against: _ADVISED_AGAINST,
    _denied: "denies it",
    _other_relation: "does not name the relation",
    _same_list: "only lists both ends side by side",
    _side_effect: "speaks of a treatment's side effects",
    _harm_not_cure: "speaks of a risk, not of a treatment",
    _lost_condition: "gives this treatment only for patients with a further condition",
    _look_alike: "describes a condition to be told apart from the subject",
    _feature_not_cause: _A_FEATURE,
    _reversed: "has cause and effect the other way round",
    _other_aspect: "is about another aspect of the subject",
    _not_a_name: "does not give it as another name",
}


def false_support_in(fact: Fact, passage: Evidence, section_names: list[str]) -> str | None:
    head, truth = next(iter(fact.subject), ""), fact.truth
    start, end = passage.sentence or (0, len(passage.text))
    predicate, sentence = (truth.before + truth.after).replace(head, ""), searchable(passage.text[start:end])
    key = sought(truth.key).span_in(sentence)
    mention = Mention(
        predicate=predicate,
        names=names_of(fact.subject),
        section_names=section_names,
        key=sentence[slice(*key)] if key else "",
        heading=searchable(f"{passage.title or ''}›{passage.heading or ''}"),
        earlier=searchable(passage.text[:start]),
        sentence=sentence,
        is_strong=passage.support == "strong",
        own_relation=fact.shape if fact.shape in predicate and not is_bundled(fact.shape) else "",
    )
    return next((says for applies, says in FALSE_SUPPORT.items() if applies(mention)), None)
