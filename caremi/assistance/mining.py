"""A model takes one fact from a passage, and quotes the words that support it."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from caremi.assistance.asking import Assistant, Draft
from caremi.assistance.fidelity import (
    LONGEST,
    amounts,
    faithful_question,
    frame_of,
    negations,
    numerals,
    statement_fault,
    trimmed_statement,
    with_key,
)
from caremi.assistance.subjects import unmentioned
from caremi.evidence.library import Library
from caremi.exams.options import sound_distractors
from caremi.exams.statements import MOST_FALSEHOODS
from caremi.language.clauses import clauses_over
from caremi.language.en_es import is_spaced
from caremi.language.folding import identity
from caremi.schemas.base import content_id
from caremi.schemas.evidence import Evidence
from caremi.schemas.facts import Fact, Statement
from caremi.schemas.rows import Origin
from caremi.schemas.settings import mined_source
from caremi.schemas.steps import Drop, Rejection, Sifted
from caremi.topics.topic import Topic

SHORTEST_QUOTE = 8  # characters
_POINTS_AT_THE_TEXT = re.compile("[本该此](?:指南|文|共识|规范|手册|段|病)|上述|前述|如上|文中|原文")


class Passage(NamedTuple):
    origin: Origin
    subtopic: str
    evidence: Evidence

    @property
    def claim(self) -> str:
        return content_id("mined", self.evidence.id, self.evidence.heading or "")


def passages_on_topic(library: Library, corpora: Sequence[str], topic: Topic) -> Sifted[Passage]:
    """In an order that depends on their text alone, so that the first so many are a repeatable sample."""
    sifted: Sifted[Passage] = Sifted()
    for corpus in (corpus for corpus in library.corpora if corpus.name in corpora):
        for key in corpus.store.keys.tolist():
            evidence = corpus.store.evidence(key, None, "none")
            file, _, row = evidence.ref.rpartition(":")
            origin = Origin(mined_source(corpus.name), file, int(row))
            subtopic = topic.of_name(evidence.text)  # not its headings, which in text from a PDF are often another's
            if not isinstance(subtopic, Rejection) and is_spaced(evidence.text):
                subtopic = Rejection("not_chinese", "Facts are mined from Chinese passages only.")
            if isinstance(subtopic, Rejection):
                sifted.dropped.append(Drop(origin, *subtopic))
            else:
                sifted.kept.append(Passage(origin, subtopic, evidence))
    sifted.kept.sort(key=lambda passage: (passage.claim, passage.origin))
    return sifted


def mine(assistant: Assistant, passages: Sequence[Passage]) -> list[Fact | Rejection]:
    shown = {"title", "heading", "text"}
    return assistant.write_facts([(each.evidence.model_dump(include=shown), partial(_fact, each)) for each in passages])


def _fact(passage: Passage, mined: Draft) -> Fact | Rejection:
    source = passage.evidence
    if not (span := _span_of(mined.quote or "", source.text)):
        return Rejection("quote_not_found", f"The passage does not say: {mined.quote}")
    quote, truth = source.text[slice(*span)], trimmed_statement(mined.before or "", mined.key or "", mined.after or "")
    if fault := statement_fault(truth) or _ungrounded(truth, span, source):
        return fault
    offered = {key.strip() for key in mined.wrong_keys or () if len(key) <= LONGEST}
    unquoted = sorted(key for key in offered if identity(key) not in identity(quote))
    if not (wrong := sound_distractors(truth.before, truth.key, unquoted)[:MOST_FALSEHOODS]):
        return Rejection("no_false_statement", f"No wrong answer is surely wrong: {truth.text}")
    slot = content_id("mined", identity(frame_of(truth)))
    question = faithful_question(frame_of(truth), mined.question, [truth.key, *wrong])
    return Fact(
        id=content_id(slot, identity(truth.key)),
        slot_id=slot,
        origins=(passage.origin,),
        subtopic=passage.subtopic,
        family="mined",
        shape="mined",
        truth=truth,
        falsehoods=tuple(with_key(truth, key) for key in wrong),
        single_answer=mined.single_answer,
        open_question=question if mined.single_answer else None,
        choice_question=question,
        evidence=(source.model_copy(update={"sentence": span, "support": "strong"}),),
        support="strong",
    )


def _span_of(quote: str, text: str) -> tuple[int, int] | None:
    """Where the quote stands in the text. Only spaces and line breaks may differ."""
    wanted, places = "".join(quote.split()), [place for place, mark in enumerate(text) if not mark.isspace()]
    start = "".join(text.split()).find(wanted)
    return None if start < 0 or len(wanted) < SHORTEST_QUOTE else (places[start], places[start + len(wanted) - 1] + 1)


def _ungrounded(truth: Statement, span: tuple[int, int], source: Evidence) -> Rejection | None:
    if len(truth.text) > LONGEST or _POINTS_AT_THE_TEXT.search(truth.text):
        return Rejection("not_a_statement", f"It does not stand alone as a statement: {truth.text}")
    # Whole clauses, since a quote can begin just after a 不 or in the middle of a number.
    clauses = ["".join(clause.split()) for clause in clauses_over(source.text, *span)]
    if identity(truth.key) not in identity(source.text[slice(*span)]):
        return Rejection("key_not_in_quote", f"The quote does not give the key of: {truth.text}")
    # With and without spaces: one may part a name from a number, or only be where a line broke.
    whole = "，".join((source.title or "", source.heading or "", source.text, "".join(source.text.split())))
    stated, quoted = amounts(whole), numerals("，".join(clauses))
    if amounts(truth.text).keys() - stated or numerals(truth.key) - quoted:
        return Rejection("changed_numbers", f"A number or unit is not the passage's: {truth.text}")
    keyed = [clause for clause in clauses if identity(truth.key) in identity(clause)] or ["，".join(clauses)]
    if not min(map(_denials, keyed)) <= _denials(truth.text) <= sum(map(_denials, clauses)):
        return Rejection("changed_negation", f"A negation came or went: {truth.text}")
    if foreign := unmentioned(truth.text, whole):
        return Rejection("changed_subject", f"The passage does not name {', '.join(foreign)}: {truth.text}")
    return None


def _denials(text: str) -> int:
    """非 alone begins a name, such as 非甾体抗炎药, which a statement may take from a heading or leave out."""
    return negations(re.sub("(?<!并)非", "", text))
