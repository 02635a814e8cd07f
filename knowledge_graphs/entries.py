"""All that the corpora say of one subject, under any of its names."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from caremi.evidence.corpus import Corpus
from caremi.evidence.headings import subject_of
from caremi.evidence.index import bigrams
from caremi.evidence.library import Library
from caremi.evidence.patients import CHILDREN, WOMEN
from caremi.evidence.queries import other_names
from caremi.evidence.spelling import searchable
from caremi.evidence.trails import trail_cache
from caremi.knowledge_graphs.body import People
from caremi.knowledge_graphs.mentions import Span, alike_names, sought
from caremi.knowledge_graphs.run_in import MARKER_ENDS, run_in_entry
from caremi.knowledge_graphs.terms import broader_name_of
from caremi.language.clauses import marked_sentences, sentences

MOST_PASSAGES = 600  # read for one name in one corpus
_OPTIONAL = re.compile(r"(?<=妊娠)期|(?<=....)[症病]$|(?<=....)综合征$|(?<=\d)-")
_QUALIFIER = "急性|慢性|先天性|原发性|继发性|妊娠期?|产褥期|哺乳期|新生儿|小儿|儿童"
_TWO_QUALIFIERS = re.compile(f"^({_QUALIFIER})({_QUALIFIER})")  # books put them in either order
_ALSO_CALLED = re.compile(r"(?:\([^()]*\))?,?(?:临床上)?[又也亦简]称为?")


class Passage(NamedTuple):
    corpus: Corpus
    key: int
    heading: str
    text: str  # both as `searchable` spells them


def names_of(subject: Sequence[str]) -> list[str]:
    """A subject's names and synonyms, as books may spell them: 妊娠期高血压 also as 妊娠高血压."""
    return list(dict.fromkeys(name for each in subject for name in _spellings(each)))


@lru_cache(maxsize=1 << 14)
def _spellings(written: str) -> list[str]:
    names = [name for each in alike_names(searchable(written)) for name in other_names(each)]
    names += [_TWO_QUALIFIERS.sub(r"\2\1", name) for name in names]
    return [*names, *(_OPTIONAL.sub("", name) for name in names)]


def is_known(library: Library, subject: Sequence[str]) -> bool:
    """Quick, and true of every subject whose entry has a passage."""
    names = names_of([*subject, broader_name_of(subject[0])])
    return any(corpus.index.holding(bigrams(name), 1) for corpus in library.corpora for name in names)


def passages_naming(library: Library, name: str, limit: int = MOST_PASSAGES) -> list[Passage]:
    """Those with a searchable name in their text or headings."""
    found = []
    for corpus in library.corpora:
        keys = corpus.index.holding(bigrams(name), limit)
        for key, text in zip(keys, corpus.store.texts(keys), strict=True):
            if name in text:
                found.append(Passage(corpus, key, *text.split("\n", 1)))
    return found


@trail_cache(200)
def entry_of(library: Library, subject: tuple[str, ...]) -> "Entry":
    return Entry(library, subject)


def _titles(name: str, passages: list[Passage]) -> Iterator[str]:
    """The headings of sections that open by giving this name to their subject: 细菌性脑膜炎，也称化脓性脑膜炎."""
    for passage in passages:
        title = "称" in passage.text and subject_of(passage.heading)
        if title and title not in name and name not in title and title in passage.text:
            joined = _ALSO_CALLED.sub("=", passage.text)
            if f"{title}={name}" in joined or f"{name}={title}" in joined:
                yield title


class Entry:
    def __init__(self, library: Library, subject: Sequence[str]) -> None:
        self.names = names_of(subject)
        names = dict.fromkeys([*self.names, *names_of([broader_name_of(subject[0])])])
        found = {name: passages_naming(library, name) for name in names}
        titles = sorted({title for name, passages in found.items() for title in _titles(name, passages)})
        found |= {title: passages_naming(library, title) for title in titles}
        self.all_names = list(found)
        self.section_names = [name for name in found if name not in self.names]  # broader names, and books' titles
        self.subject = subject[0]
        self._found: dict[str, list[Span]] = {}
        self._naming = list(dict.fromkeys(passage for some in found.values() for passage in some))

    @cached_property
    def run_in(self) -> dict[Passage, tuple[int, int]]:
        """The stretch of each passage that is about the subject, although no heading says so."""
        found, marked = {}, [mark + name for mark in MARKER_ENDS for name in self.names]
        for corpus, opening, heading, text in self._naming:
            if any(mark in text for mark in marked) and not any(name in heading for name in self.names):
                for key, start, end in run_in_entry(corpus.store, opening, self.names):
                    found[Passage(corpus, key, *corpus.store.texts([key])[0].split("\n", 1))] = start, end
        return found

    @cached_property
    def passages(self) -> list[Passage]:
        return list(dict.fromkeys([*self._naming, *self.run_in]))

    @cached_property
    def sections(self) -> list[Passage]:
        """The passages under a heading that names the subject."""
        return [passage for passage in self.passages if any(name in passage.heading for name in self.all_names)]

    @cached_property
    def parents(self) -> list[str]:
        """The subjects of the sections in which its run-in entries stand."""
        return sorted({title for passage in self.run_in if (title := subject_of(passage.heading))})

    @cached_property
    def people(self) -> People | None:
        """Whom its sections are about, for a subject whose name does not tell."""
        children, women = (sum(tag in passage.heading for passage in self.sections) for tag in (CHILDREN, WOMEN))
        return "infants" if children > women else "women" if women else None

    def has(self, term: str) -> bool:
        return bool(self._spans(term))

    def _spans(self, term: str) -> list[Span]:
        if term not in self._found:
            self._found[term] = sought(term).spans_in(self._text) if self.passages else []
        return self._found[term]

    def is_linked_with(self, condition: str) -> bool:
        """Whether the subject's own sections, or a sentence on it, name a condition except to tell the two apart."""
        return any(name in self._linked for name in names_of([condition, broader_name_of(condition)]))

    @cached_property
    def _text(self) -> str:
        return "。".join(passage.text for passage in self.passages)

    @cached_property
    def _starts(self) -> list[int]:
        """Of each passage in `_text`."""
        return list(accumulate((len(passage.text) + 1 for passage in self.passages), initial=0))

    @cached_property
    def _linked(self) -> str:
        own, names = {*self.sections, *self.run_in}, re.compile("|".join(map(re.escape, self.all_names)))
        return "。".join(
            sentence
            for passage in self.passages
            if "鉴别" not in passage.heading
            for sentence in (
                sentences(passage.text) if passage in own else filter(names.search, sentences(passage.text))
            )
            if "鉴别" not in sentence
        )

    def sentences_with(self, term: str) -> Iterator[tuple[Passage, int, re.Match[str]]]:
        """Each passage that has the term, with the sentence and its number."""
        found = defaultdict(list)
        for start, _ in sorted(self._spans(term)):
            place = bisect(self._starts, start) - 1
            found[place].append(start - self._starts[place])
        for place, starts in found.items():
            passage = self.passages[place]
            for number, sentence in enumerate(marked_sentences(passage.text)):
                if any(sentence.start() <= start < sentence.end() for start in starts):
                    yield passage, number, sentence
