"""Whether a triple says something that can be tested, and in which wording."""

import re
from typing import NamedTuple

from caremi.knowledge_graphs.kinds import Kind, is_among, kind_by_suffix, kind_of, kind_of_head
from caremi.knowledge_graphs.network import Network, node
from caremi.knowledge_graphs.relation_names import SYNONYM
from caremi.knowledge_graphs.templates import Sentence, Skip, Templates
from caremi.knowledge_graphs.terms import fault_of, is_chinese, is_measured, tidy, without_dosing
from caremi.knowledge_graphs.unlisted import general_sentence
from caremi.schemas.rows import Triple
from caremi.schemas.steps import Rejection

# In these relations one name often contains the other: 胎盘早剥 and 隐性胎盘早剥.
_NESTING = {"病理分型", "鉴别诊断"}
_COMMONER_SEX = re.compile("([男女][性孩婴])(?:略|明显)?(?:多于[男女][性孩婴]|多见|居多|为主)")
_COMPARISON = re.compile(".(?:落后|[高低快慢])于.")  # 骨龄落后于实际年龄 is a finding, however it ends
_CLASSES = ("疾病", "心脏病", "肿瘤")
# These kinds have too many endings to list, so an unknown, unlabelled term may be one of them.
_OPEN_KINDS = {"finding", "drug"}


class Proposition(NamedTuple):
    """A cleaned triple, with the sentence that will state it."""

    head: str
    relation: str
    tail: str
    tail_kind: Kind | None
    sentence: Sentence


def query_of(triple: Triple, templates: Templates, network: Network) -> Proposition | Rejection:
    relation, template = tidy(triple.relation) or triple.relation, templates.of(triple.relation)
    if template is None:
        return _in_general_words(network.subject_of(triple), relation, tidy(triple.tail))
    if isinstance(template, Skip):
        return Rejection("untestable_relation", f"{relation}: {template.skip}")

    head, tail = network.subject_of(triple), tidy(triple.tail)
    if rejection := fault_of(head) or fault_of(tail):
        return rejection
    head_kind = kind_of_head(head, triple.head_type)
    if head_kind == "subtype" or "的" in head or "或" in head:
        return Rejection("vague_end", f"“{head}” is not the whole name of one thing.")

    for sentence in template:
        key = _as_key(head, tail, sentence)
        kind = "finding" if _COMPARISON.search(key) else kind_of(key, triple.tail_type)
        if _fits(head_kind, sentence.heads, template) and _fits(kind, sentence.tails, template):
            proposition = Proposition(head, relation, key, kind, sentence)
            return fault_of(key) or _fault_of_pair(proposition, head_kind) or proposition
    return Rejection("wrong_kind", f"“{head}” and “{tail}” are not the kinds of thing that {relation} joins.")


def _in_general_words(head: str, relation: str, tail: str) -> Proposition | Rejection:
    """Such a relation is as exact as its author made it, so its head may be 婴儿 and its tail a figure."""
    if (sentence := general_sentence(relation)) is None:
        return Rejection("unknown_relation", f"No template words {relation}. Add one to relations.toml.")
    for fault in map(fault_of, (head, tail)):
        if fault and fault.reason == "damaged_end":
            return fault
    if tail in head:
        return Rejection("circular", f"“{head}” and “{tail}” repeat each other.")
    return Proposition(head, relation, tail, None, sentence)


def _as_key(head: str, tail: str, sentence: Sentence) -> str:
    if sentence.tails[:1] == ("drug",) and kind_by_suffix(bare := without_dosing(tail)) in ("drug", None):
        return bare if kind_by_suffix(bare) or kind_by_suffix(tail) != "therapy" else tail
    if "sex" in sentence.tails and (sex := _COMMONER_SEX.fullmatch(tail)):
        return sex[1]
    if "subtype" in sentence.tails and tail.endswith("性"):
        return tail + head
    return tail


def _fits(kind: Kind | None, kinds: tuple[Kind, ...], template: tuple[Sentence, ...]) -> bool:
    if kind is None and kinds:
        return kinds[0] in _OPEN_KINDS and len(template) == 1
    return is_among(kind, kinds)


def _is_narrower(tail: str, head: str) -> bool:
    """Graphs also file broader terms and mere relatives as subtypes. A real subtype ends like its parent."""
    if tail in head:
        return False
    return tail.endswith(("型", head[-1])) or (head.endswith(_CLASSES) and not tail.endswith(_CLASSES))


def _fault_of_pair(proposition: Proposition, head_kind: Kind | None) -> Rejection | None:
    head, tail = node(proposition.head), node(proposition.tail)
    for name, kind in ((proposition.head, head_kind), (proposition.tail, proposition.tail_kind)):
        if not is_chinese(name) and not (kind_by_suffix(name) == "test" and proposition.relation != SYNONYM):
            return Rejection("foreign_name", f"“{name}” is an abbreviation or not Chinese.")
        if (len(name) < 2 and kind != "site") or (kind == "sex" and len(name) > 2):
            return Rejection("damaged_end", f"“{name}” is not one whole name.")
        if is_measured(name) and kind != "age":
            return Rejection("lost_condition", f"“{name}” is a figure, and the triple does not say when it holds.")
    if tail == head or (proposition.relation not in _NESTING and (tail in head or head in tail)):
        return Rejection("circular", f"“{proposition.head}” and “{proposition.tail}” repeat each other.")
    if "subtype" in proposition.sentence.tails and not _is_narrower(tail, head):
        return Rejection("wrong_kind", f"“{proposition.tail}” does not read as a form of “{proposition.head}”.")
    return None
