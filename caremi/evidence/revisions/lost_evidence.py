"""Checks that the passages which experts ticked are still in a corpus, even if respelt or split differently."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, dropwhile, product
from typing import NamedTuple

from caremi.evidence.corpus import Corpus
from caremi.evidence.headings import Outline
from caremi.evidence.index import bigrams
from caremi.evidence.library import Library
from caremi.evidence.passage_tables import SHORTEST
from caremi.evidence.spelling import all_searchable, searchable
from caremi.language.clauses import marked_sentences
from caremi.language.negation import negations_in
from caremi.schemas.evidence import CLAIM, Evidence
from caremi.schemas.facts import Fact
from caremi.schemas.review import Concern

_EDITED = 0.5  # share of a passage that another must hold to be taken for its new wording
_PROBE = 30  # characters
_BREAK = re.compile(r"(?<=[\s。！？；，：!?;,:.】\]）)])")
_UNBROKEN = re.compile("[^,。;]{40,}")  # such as a table, which a length limit cuts anywhere


class _Present(NamedTuple):
    text: str  # searchable
    written: str
    passage: Evidence


def lost_passages(fact: Fact, library: Library) -> list[Concern]:
    return [concern for passage in fact.evidence if passage.corpus != CLAIM and (concern := _loss(passage, library))]


def place_of(passage: Evidence) -> str:
    name = passage.title or f"{passage.corpus} {passage.ref}"
    return f"{name}（{passage.date}）" if passage.date else name


def _loss(ticked: Evidence, library: Library) -> Concern | None:
    concern = _loss_without(frozenset(), ticked, library)
    # It may have been shown with a page's number or header in it.
    furniture = frozenset[str]().union(*(corpus.store.furniture for corpus in library.corpora)) if concern else None
    if furniture and _without(furniture, ticked.text) != ticked.text:
        return _loss_without(furniture, ticked, library)
    return concern


def _loss_without(lines: frozenset[str], ticked: Evidence, library: Library) -> Concern | None:
    wording = _without(lines, ticked.text)
    text = _without_headings(wording) or searchable(wording)
    if lines and len(text) < SHORTEST:  # it was a passage only by its furniture
        return None
    sentences = [sentence[1] for sentence in marked_sentences(text) if sentence[1]]
    for corpus in library.corpora:  # the quick way, for the usual case
        for key, _ in corpus.passages_with([sentences[len(sentences) // 2][:_PROBE]], 3) if sentences else ():
            passage = corpus.store.evidence(key, None, "none", *map(len, corpus.store.around(key)))
            at = passage.text.find(wording)
            if at == 0 or (at > 0 and _BREAK.match(passage.text, at)) or _stands(text, [_present(passage, lines)]):
                return None
    similar = (passage for corpus in library.corpora for passage in _similar([text, *sentences], corpus))
    if _stands(text, present := [_present(passage, lines) for passage in similar]):
        return None
    grams = set(bigrams(text))
    shared = {each: len(grams.intersection(bigrams(each.text))) for each in present}
    edits = [each for each in present if shared[each] >= _EDITED * len(grams)]
    if not edits:
        return Concern(reason="evidence_vanished", old=ticked.text, passage=ticked.id)
    new = max(edits, key=lambda each: (shared[each] / (len(each.text) + len(text)), each.passage.text)).passage
    return Concern(reason="evidence_changed", old=ticked.text, new=new.text, where=place_of(new), passage=ticked.id)


def _without_headings(text: str) -> str:
    """A passage that moves leaves the headings that opened it behind."""
    lines = text.split("\n")
    return searchable("".join(dropwhile(lambda line: not line.strip() or Outline(None).read(line.strip())[1], lines)))


def _similar(texts: Sequence[str], corpus: Corpus) -> Iterator[Evidence]:
    """Passages like any of the texts, alone and with their neighbours, as experts may have been shown them."""
    keys = {key for text in texts for key in corpus.index.most_similar(bigrams(text), 5)}
    for key in sorted(keys):
        for before, after in product(*(range(len(side) + 1) for side in corpus.store.around(key))):
            yield corpus.store.evidence(key, None, "none", before, after)


def _present(passage: Evidence, left_out: frozenset[str]) -> _Present:
    written = _without(left_out, passage.text)
    return _Present(searchable(written), written, passage)


def _without(lines: frozenset[str], text: str) -> str:
    return "".join(line for line in text.splitlines(keepends=True) if line.strip() not in lines)


def _stands(text: str, present: Sequence[_Present]) -> bool:
    """Whether the text is still there: inside one passage, or running across several in a row."""
    tails = [each.text[start:] for each in present if text[:2] in each.text for start in _openings(each.written)]
    if any(tail.startswith(text) for tail in tails):
        return True
    reached = {len(tail) for tail in tails if tail and text.startswith(tail)}
    while reached:
        rest = text[(at := min(reached)) :]
        if any(each.text.startswith(rest) for each in present):
            return True
        reached = reached - {at} | {at + len(each.text) for each in present if each.text and rest.startswith(each.text)}
    return False


def _openings(text: str) -> Iterator[int]:
    """The offsets, in the searchable spelling, at which a passage could start. Never after a negation: 不|宜用."""
    yield from accumulate(map(len, all_searchable(_BREAK.split(text))), initial=0)
    spelt = searchable(text)
    for run in _UNBROKEN.finditer(spelt):
        yield from (at for at in range(*run.span()) if not negations_in(spelt[max(at - 1, 0) : at]))
