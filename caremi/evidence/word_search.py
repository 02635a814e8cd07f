"""Searches and reranks passages for an English or Spanish fact, by word stems."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from filelock import FileLock
from more_itertools import chunked

from caremi.evidence.corpus import Corpus
from caremi.evidence.index import Index
from caremi.evidence.postings import Terms, word_code, write_postings
from caremi.evidence.question_detection import is_en_es_question
from caremi.evidence.search import SearchResult, Snippet
from caremi.evidence.stems import stems
from caremi.evidence.storage import CHUNK, replacing
from caremi.language.en_es import is_spaced, negations, sentence_spans
from caremi.schemas.base import Language
from caremi.schemas.evidence import Support
from caremi.schemas.facts import Fact

_CANDIDATES = 20
_CASE_TERMS = 12  # the rarest
Weights = Mapping[str, int]


class Sentence(NamedTuple):
    span: tuple[int, int]
    terms: frozenset[str]
    negated: bool


class Passage(NamedTuple):
    heading: frozenset[str]
    terms: frozenset[str]
    sentences: list[Sentence]


class WeightedQuery(NamedTuple):
    key: Weights
    asked: Weights
    case: Weights
    negated: bool


class WordSearch:
    def __init__(self, corpus: Corpus, language: Language, limit: int) -> None:
        self._store, self._language, self._limit = corpus.store, language, limit
        self._index = _word_index(corpus, language)
        self._passage = lru_cache(20_000)(self._read)
        self._weight = cache(self._rarity)

    def result(self, fact: Fact) -> SearchResult:
        queries = [self._weigh(fact, statement.key) for statement in (fact.truth, *fact.falsehoods)]
        truth, *distractors = queries
        keys = [key for key in self._candidates(truth) if self._passage(key).sentences]
        best = sorted((self._snippet(key, truth) for key in keys), key=_rank)[: self._limit]
        # A sentence that names the key too is a comparison, and speaks for neither.
        stated = [
            (place, snippet)
            for place, distractor in enumerate(distractors)
            for snippet in (self._snippet(key, distractor) for key in keys)
            if snippet.support == "strong" and self._snippet(snippet.key, truth).support != "strong"
        ]
        if not stated:
            return SearchResult(best, None, [])
        place, against = min(stated, key=lambda found: _rank(found[1]))
        others = [snippet for snippet in best if snippet.key != against.key][: self._limit - 1]
        return SearchResult([*others, against._replace(support="none")], (against.key, place), [])

    def _weigh(self, fact: Fact, key: str) -> WeightedQuery:
        ask = fact.open_question or fact.choice_question or f"{fact.truth.before} {fact.truth.after}"
        asked = self._weights(ask)
        case = sorted(self._weights(fact.case).items(), key=lambda term: (-term[1], term[0]))
        known = [(term, weight) for term, weight in case if self._index.frequency(term)]
        named = self._weights(key)
        own = {term: weight for term, weight in named.items() if term not in asked} or named
        return WeightedQuery(own, asked, dict(known[:_CASE_TERMS]), bool(negations(f"{ask} {key}", self._language)))

    def _candidates(self, weighted: WeightedQuery) -> list[int]:
        weights: dict[str, int] = {}
        for terms, total in ((weighted.case, 700), (weighted.asked, 1000), (weighted.key, 1000)):
            whole = sum(terms.values())
            weights |= {term: 1 + total * part // whole for term, part in terms.items() if self._index.frequency(term)}
        return self._index.best(weights, _CANDIDATES)[0] if weights else []

    def _snippet(self, key: int, weighted: WeightedQuery) -> Snippet:
        passage = self._passage(key)
        sentence = max(
            passage.sentences, key=lambda s: 2 * _share(weighted.key, s.terms) + _share(weighted.asked, s.terms)
        )
        named = _share(weighted.key, sentence.terms)
        near = _share(weighted.asked, sentence.terms | passage.heading)
        context = _share(weighted.asked, passage.terms)
        if weighted.case:  # a case asks little (the likeliest diagnosis), and its findings spread over sentences
            near = context = _share({**weighted.asked, **weighted.case}, passage.terms)
        amounts_agree = all(term in sentence.terms for term in weighted.key if term[0].isdigit())
        support: Support = "none"
        if amounts_agree and sentence.negated == weighted.negated and named >= 0.6 and context >= 0.4:
            support = "strong" if named >= 0.9 and near >= 0.65 else "partial"
        return Snippet(key, named + context + near / 2, sentence.span, support, 0, 0)

    def _read(self, key: int) -> Passage:
        snippet, language = self._store.evidence(key, None, "none"), self._language
        text = self._store.written(key)
        sentences = [
            Sentence((start, end), frozenset(stems(said, language)), bool(negations(said, language)))
            for start, end in sentence_spans(text)
            if (said := text[start:end]) and not is_en_es_question(said)
        ]
        heading = frozenset(stems(snippet.heading or "", language))
        return Passage(heading, heading.union(*(sentence.terms for sentence in sentences)), sentences)

    def _weights(self, text: str) -> dict[str, int]:
        return {term: self._weight(term) for term in stems(text, self._language)}

    def _rarity(self, term: str) -> int:
        """A word that the corpus lacks still gets a weight, so that every passage loses by not having it."""
        return self._index.rarity(term) or len(self._index).bit_length() // 2 + 1


def _share(weights: Weights, present: Iterable[str]) -> float:
    return sum(weights[term] for term in weights.keys() & present) / (sum(weights.values()) or 1)


def _rank(snippet: Snippet) -> tuple[int, float, int]:
    return ("strong", "partial", "none").index(snippet.support), -snippet.score, snippet.key


def _word_index(corpus: Corpus, language: Language) -> Index:
    """Built when a fact first needs it, so that a Chinese build never pays for it."""
    folder = corpus.folder / f"stems-{language}-{corpus.state}"
    with FileLock(corpus.folder / "stems.lock"):
        if not folder.exists():
            earlier = list(corpus.folder.glob(f"stems-{language}-*"))
            passages = (
                (key, " ".join(stems(f"{heading}\n{text}", language)))
                for key, heading, text in corpus.store.all_written()
                if is_spaced(text)
            )
            with replacing(earlier, folder) as new:
                write_postings((Terms.of_words(*zip(*part, strict=True)) for part in chunked(passages, CHUNK)), new)
    return Index(folder, code=word_code)
