"""Turns a fact into a search query: the words that a supporting passage would contain."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from caremi.evidence.aspects import aspects_of
from caremi.evidence.case_findings import likely_conditions, named_condition, positive_findings
from caremi.evidence.patients import patient_tag
from caremi.evidence.spelling import all_searchable
from caremi.inputs.toml_tables import bundled_table
from caremi.language.clauses import clauses
from caremi.language.negation import negations_in
from caremi.language.synonyms import alternatives, book_names
from caremi.schemas.facts import Fact


def stop_words(*lists: str) -> re.Pattern[str]:
    """Matches the words of these lists in `stop_words.toml`, longest first."""
    words = [word for name in lists for word in bundled_table("evidence/stop_words.toml")[name].split()]
    return re.compile("|".join(sorted(words, key=len, reverse=True)))


_STOP_WORDS, _CASE_STOP_WORDS = stop_words("exam"), stop_words("exam", "case")
_CLAIM_STOP_WORDS = stop_words("exam", "claim")
_ASKS_DIAGNOSIS = re.compile("(?:诊断|考虑|疾病|可能|可能[^,]{0,3}的情况)应?[是为]? (?:的?可能性最?大)?$")
_FORBIDS_FOOD = re.compile(r"禁食(?![\d,、及和时期后并]|$)")
_PLACE_OR_TIME = re.compile("(?<=..)(?<![卒小])[中内时指]$")  # the subject of 羊水中的… is 羊水
_PREGNANT = re.compile(r"孕(?=\d)")
_MEASUREMENT = re.compile(r"(?<![a-z])(?:bp|hr|wbc|rbc|plt|mmhg|cm|mm|kg|ml|mmol|[a-z])(?![a-z])|[\d.~/%]+")


class Query(NamedTuple):
    """What to search for, in the searchable spelling. A fact's evidence depends on these fields alone."""

    text: str  # the case and the true statement
    stem: str  # the statement without its key and subject
    keys: tuple[str, ...]  # the key, then its other names
    subjects: tuple[str, ...]
    subject_is_given: bool  # not guessed from a case
    asked: str  # the rest of the statement; spaces stand for stop words
    findings: str  # of the case
    asks_diagnosis: bool
    patients: str
    relation: str | None
    ranking: str | None
    distractors: tuple[str, ...]  # the wrong keys; empty where a falsehood changes more than the key
    from_graph: bool
    single_answer: bool
    exam_rules_out: bool  # the exam itself says that the falsehood is false
    is_claim: bool
    about: tuple[str, ...]  # the words by which people name a claim's subject
    why: str  # a claim's reasons
    denies: bool  # the clause with the key is a denial


def query_of(fact: Fact) -> Query:
    return queries_of([fact])[0]


def queries_of(facts: Sequence[Fact]) -> list[Query]:
    """Many texts are respelt at once far sooner than one by one."""
    written = list(map(_texts_of, facts))
    spelt = iter(all_searchable([text for groups in written for texts in groups for text in texts]))
    respelt = ([list(islice(spelt, len(texts))) for texts in groups] for groups in written)
    return [_query(fact, *groups) for fact, groups in zip(facts, respelt, strict=True)]


def _texts_of(fact: Fact) -> list[Sequence[str]]:
    before, key, after = fact.truth.before, fact.truth.key, fact.truth.after
    distractors = [false.key * (false.before == before and false.after == after) for false in fact.falsehoods]
    advice = (fact.advice.why, *fact.advice.about) if fact.advice else ("",)
    return [(before, key, after, fact.case), distractors, fact.subject, advice]


def _query(fact: Fact, stated: list[str], distractors: list[str], subjects: list[str], advice: list[str]) -> Query:
    (before, key, after, case), (why, *about), from_graph = stated, advice, fact.is_triple
    if not (from_graph or fact.advice):
        subjects = [_PLACE_OR_TIME.sub("", name) for name in subjects]
    stem, truth_text = f"{before} {after}", f"{before}{key}{after}"
    if subjects:
        stem = stem.replace(subjects[0], " ")
        if subjects[0] in key and not stem.strip():  # the option is a whole sentence
            key = key.replace(subjects[0], " ")
    relation, ranking = aspects_of(stem)
    if case and not relation and key.endswith("术"):
        relation = "treatment"
    findings = positive_findings(case)
    asks_diagnosis = bool(case and _ASKS_DIAGNOSIS.search(stem))
    if case and not asks_diagnosis:
        subjects = subjects or named_condition(f"{findings},{stem}")
    subject_is_given = bool(subjects)
    if case and not asks_diagnosis:
        # The condition that the answer speaks of goes before the one that the case names.
        likely = likely_conditions(findings)
        subjects = [name for name in likely if name in key] or subjects or likely
    return Query(
        text=case + truth_text,
        stem=stem,
        keys=other_names(key),
        subjects=_names_of(subjects[:6], in_book_terms=bool(case)),
        subject_is_given=subject_is_given,
        asked="" if asks_diagnosis or (from_graph and subjects) else without_stop_words(_in_book_terms(stem)),
        findings=_content_words(findings),
        asks_diagnosis=asks_diagnosis,
        patients=patient_tag(case or truth_text),
        relation="sign" if asks_diagnosis else relation,
        ranking=None if case else ranking,
        distractors=tuple(distractors),
        from_graph=from_graph,
        single_answer=fact.single_answer,
        exam_rules_out=not from_graph and fact.choice_question is None,
        is_claim=bool(fact.advice),
        about=tuple(about[:8]),
        why=why,
        denies=not case and denies(clauses(before)[-1] + clauses(key)[0] + clauses(after)[0] * (len(key) < 3)),
    )


def in_content_words(query: Query) -> Query:
    """A claim's key is a whole predicate, often no more than 不能, so what it says is in the words that remain."""
    if not query.is_claim:
        return query
    key, asked, why = (_CLAIM_STOP_WORDS.sub(" ", text).strip() for text in (query.keys[0], query.stem, query.why))
    distractors = tuple(_CLAIM_STOP_WORDS.sub(" ", text).strip() for text in query.distractors)
    return query._replace(
        keys=(key if len(key) > 1 else asked or query.keys[0],),
        asked=asked,
        why=why,
        distractors=tuple(text * (text != key) for text in distractors),
        ranking=None,
    )


def denies(clause: str) -> bool:
    """Two denials cancel out, and 婴儿禁食蜂蜜 is one though 禁食 alone is a term."""
    return (len(negations_in(clause)) + bool(_FORBIDS_FOOD.search(clause))) % 2 == 1


def without_stop_words(text: str) -> str:
    return _STOP_WORDS.sub(" ", text)


def other_names(text: str) -> tuple[str, ...]:
    """The text, and the text with a term changed for each of its synonyms."""
    start, end = next(book_names(all_searchable).spans(text), (0, 0))
    others = alternatives("same", spelling=all_searchable).get(text[start:end], [])
    renamed = [text[:start] + name + text[end:] for name in others]
    return tuple(dict.fromkeys([text, *renamed, _in_book_terms(text)]))


def _names_of(subjects: list[str], in_book_terms: bool) -> tuple[str, ...]:
    """One name of each subject first, since only the first few are searched for on their own."""
    first = list(map(_in_book_terms, subjects)) if in_book_terms else []
    return tuple(dict.fromkeys(first + [name for subject in subjects for name in other_names(subject)]))


def _in_book_terms(text: str) -> str:
    return book_names(all_searchable).rename(text)


def _content_words(findings: str) -> str:
    """A case's findings without stop words and measurements, which no book would repeat."""
    return _MEASUREMENT.sub(" ", _CASE_STOP_WORDS.sub(" ", _in_book_terms(_PREGNANT.sub("妊娠 ", findings))))
