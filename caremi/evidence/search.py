"""Searches one corpus for a query: the index proposes passages, and the best are read and chosen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from caremi.evidence.aspects import sections_for
from caremi.evidence.bearing import Proposed, estimates
from caremi.evidence.chains import entry_votes, first_step
from caremi.evidence.choosing import worth_showing
from caremi.evidence.corpus import Corpus
from caremi.evidence.distractors import favoured, maybe_true
from caremi.evidence.index import bigrams
from caremi.evidence.queries import Query, in_content_words
from caremi.evidence.reranking import Reading, Reranker, WeightedQuery
from caremi.evidence.snippets import neighbours_to_show
from caremi.evidence.terms import Phrase, Terms, Weigher
from caremi.evidence.trails import ANYWHERE, Trail, note, recording
from caremi.evidence.wording import Reworder, Wording
from caremi.schemas.evidence import Support
from caremi.schemas.settings import Retrieval

_FOR_EXAMS, _FOR_GRAPHS = 12, 20  # candidates
_FINDINGS = 14  # the rarest of a case
_PER_BIT = 45  # the most weight for a bit of rarity, so that a lone 年龄 cannot outweigh the subject
_IN_SECTION = 4  # further candidates from a condition's own entry
_LEAST = 0.1  # of the weight that is searched for
_VOTERS = 12  # passages whose headings vote on the condition that a case describes
_AGREED = 0.9  # of the vote; an entry that one passage speaks for is mostly the wrong one
_RAREST_FINDING = 12  # bits; a rarer pair is mostly an accident of wording, such as 脾触


class Snippet(NamedTuple):
    key: int
    score: float
    sentence: int | tuple[int, int] | None  # its number, or its offsets
    support: Support
    before: int  # neighbours shown with it
    after: int
    leads_to: str | None = None  # the condition that it finds in a case


class SearchResult(NamedTuple):
    passages: list[Snippet]  # best first
    against: tuple[int, int] | None  # a passage's key, and the place of the falsehood that it favours
    maybe_true: list[int]  # places among the falsehoods


class Hits(NamedTuple):
    """The candidate passages for a query."""

    weighted: WeightedQuery
    wording: Wording
    candidates: list[int]
    for_distractors: list[int]
    for_findings: list[int]


class Search:
    def __init__(self, corpus: Corpus, retrieval: Retrieval) -> None:
        self._index, self._store = corpus.index, corpus.store
        self._retrieval = retrieval
        self._weigher = Weigher(corpus.index.rarity, len(corpus.store).bit_length())
        self._reworder = Reworder(corpus.index.rarity)
        self._paper = None
        if retrieval.method != "bigram":
            from caremi.evidence.bm25 import PaperRanking  # loads rank-bm25, which the default has no use for

            self._paper = PaperRanking(corpus, retrieval.method)

    def results(self, queries: Sequence[Query], trails: Sequence[Trail]) -> list[SearchResult]:
        """Adds to each query's trail."""
        all_hits = []
        for query, trail in zip(queries, trails, strict=True):
            with recording(trail):
                all_hits.append(self.hits(query))
        return self._read(all_hits, trails)

    def hits(self, query: Query) -> Hits:
        as_written = query.text
        query, wording = self._reworder.reworded(in_content_words(query))
        terms = [(term, min(rarity, _RAREST_FINDING)) for term, rarity in self._weigher.terms(query.findings)]
        findings = tuple(sorted(terms, key=lambda term: (-term[1], term[0]))[:_FINDINGS])
        for_findings = self._for_findings(query, findings, wording)
        votes = entry_votes(wording.of(self._store.texts(for_findings)), query.findings)
        weighted = self._weigh(query, findings, votes)
        if self._paper:
            note(ANYWHERE)
            candidates = self._paper.best(as_written, self._retrieval.passages)
        else:
            candidates = self._candidates(weighted, wording)
        for_distractors = self._for_distractors(query)
        names = [name.text for name in (*weighted.keys, *weighted.subjects, *weighted.distractors)]
        self._index.note_weighed(" ".join([*names, query.asked, query.findings, query.why, wording.weighed]))
        return Hits(weighted, wording, candidates, for_distractors, for_findings)

    def _read(self, batch: Sequence[Hits], trails: Sequence[Trail]) -> list[SearchResult]:
        proposed = [Proposed(hits.weighted, hits.wording.of(self._store.texts(hits.candidates))) for hits in batch]
        is_estimated = [not (self._paper or hits.weighted.query.from_graph) for hits in batch]
        chances, limit = iter(estimates(list(compress(proposed, is_estimated)))), self._retrieval.passages
        results = []
        for hits, each, has_chances, trail in zip(batch, proposed, is_estimated, trails, strict=True):
            if has_chances:
                ranked = worth_showing(each, next(chances), limit)
            else:
                ranked = Reranker(hits.weighted).best(each.passages, limit)
                if not self._paper:  # a miss is shown only to tell why its triple was dropped
                    ranked = [found for found in ranked if found[1].support != "none"] or ranked[:1]
            with recording(trail):
                results.append(self._result(hits, each.passages, ranked))
        return results

    def _result(self, hits: Hits, texts: Sequence[str], ranked: Sequence[tuple[int, Reading]]) -> SearchResult:
        weighted, limit, keys = hits.weighted, self._retrieval.passages, hits.candidates + hits.for_distractors
        passages = dict(zip(keys, [*texts, *hits.wording.of(self._store.texts(hits.for_distractors))], strict=True))
        best = [(keys[place], reading) for place, reading in ranked]
        against = None
        if distractor := favoured(weighted, passages):
            place, key, reading, *_ = distractor
            against = (key, place)
            others = [found for found in best if found[0] != key]
            best = [*others[: limit - 1], (key, reading._replace(support="none"))]
        chain = None if self._paper or limit < 2 else self._chain(hits, best)
        if chain:
            best = [*best[: limit - 1], chain[1]]
        snippets, taken = [], {key for key, _ in best}
        for key, (score, sentence, support, *_) in best:
            as_cut = self._paper or (support == "none" and weighted.query.from_graph)
            before, after = (0, 0) if as_cut else neighbours_to_show(weighted, self._store, hits.wording, key, taken)
            if before or after:
                earlier, later = self._store.around(key)
                taken.update(earlier[:before], later[:after])
            leads_to = chain[0] if chain and key == chain[1][0] else None
            is_marked = support != "none" or leads_to or (against and key == against[0])
            snippets.append(Snippet(key, score, sentence if is_marked else None, support, before, after, leads_to))
        return SearchResult(snippets, against, maybe_true(weighted, passages))

    def _chain(self, hits: Hits, best: Sequence[tuple[int, Reading]]) -> tuple[str, tuple[int, Reading]] | None:
        """The condition under which the best passage answers a case, and a passage that diagnoses it."""
        keys = [key for key in hits.for_findings if all(key != shown for shown, _ in best)]
        if not (keys and best) or hits.weighted.query.subject_is_given:
            return None
        texts = hits.wording.of(self._store.texts(keys))
        (answer,) = hits.wording.of(self._store.texts([best[0][0]]))
        self._index.note_weighed(answer.partition("\n")[0])  # the condition's name may come from its heading
        found = first_step(hits.weighted, answer, texts, self._weigher)
        if not found:
            return None
        name, place, reading = found
        written = self._store.texts([best[0][0]])[0]
        names = (name, *(name.replace(usual, other) for other, usual in hits.wording.changes))
        return next((each for each in names if each in written), name).upper(), (keys[place], reading)

    def _weigh(self, query: Query, findings: Terms, votes: Mapping[str, float]) -> WeightedQuery:
        weigher = self._weigher
        voted = [entry for entry in sorted(votes, key=votes.__getitem__, reverse=True)[:1] if votes[entry] >= _AGREED]
        subjects = query.subjects or query.about or voted
        names, distractors = (tuple(map(weigher.phrase, texts)) for texts in (subjects, query.distractors))
        keys = tuple([weigher.key(text, "" if query.from_graph else query.asked) for text in query.keys])
        asked, why = weigher.terms(query.asked), weigher.terms(query.why)
        return WeightedQuery(query, keys, names, asked, findings, distractors, why)

    def _candidates(self, weighted: WeightedQuery, wording: Wording) -> list[int]:
        weights: Counter[str] = Counter()
        query, is_case = weighted.query, bool(weighted.findings)
        measured = weighted.keys[0].is_bare_amount  # then what is measured matters more than the value
        self._add_names(
            weights, weighted.keys, 400 if measured else 600 if query.is_claim else 1500 if is_case else 1000
        )
        self._add_names(weights, weighted.subjects, 900 if query.subject_is_given else 500)
        asked = 900 if is_case or measured or query.is_claim else 500 if weighted.subjects else 1300
        self._add(weights, weighted.asked, min(asked, _PER_BIT * sum([rarity for _, rarity in weighted.asked])))
        self._add(weights, weighted.findings, 1600 if weighted.subjects else 2800)
        self._add_patients(weights, weighted.query)
        for part in sections_for(weighted.query.relation):
            weights[part[:2]] += 300 if weighted.findings else 120
        self._add(weights, weighted.why, 600)
        self._add_other_names(weights, wording)
        wanted = _FOR_GRAPHS if weighted.query.from_graph else _FOR_EXAMS
        tally = self._index.tally(weights)
        least = 0 if query.from_graph else _LEAST
        best, _ = self._index.leaders(tally, max(wanted, 4 * self._retrieval.passages), least=least)
        if weighted.subjects and not (query.from_graph or query.is_claim):
            # The condition's own entry may word the key differently, and so lose to any passage that has the key.
            for name in weighted.subjects[: 1 + is_case]:
                best += self._index.leaders(tally, _IN_SECTION, bigrams(name.text), _LEAST)[0]
        elif weighted.query.asks_diagnosis:
            for key in query.keys[:2]:
                best += self._index.leaders(tally, _IN_SECTION, [*bigrams(key), "表现"])[0]
        return list(dict.fromkeys(best))

    def _for_distractors(self, query: Query) -> list[int]:
        """Passages with both the subject and a distractor. Only for graph facts, where nobody has checked those."""
        distractors = [distractor for distractor in query.distractors if query.from_graph and distractor]
        pairs = [bigrams(distractor) + bigrams(name) for distractor in distractors for name in query.subjects]
        return [key for grams in pairs for key in self._index.holding(grams, 20)]

    def _for_findings(self, query: Query, findings: Terms, wording: Wording) -> list[int]:
        """Passages that describe a patient like this one, where the case asks for more than the diagnosis."""
        if not findings or query.asks_diagnosis or query.subject_is_given:
            return []
        weights: Counter[str] = Counter({"表现": 120})
        self._add(weights, findings, 1300)
        self._add_names(weights, [self._weigher.phrase(query.keys[0])], 200)
        self._add_names(weights, list(map(self._weigher.phrase, query.subjects[:2])), 300)
        self._add_patients(weights, query)
        self._add_other_names(weights, wording)
        return self._index.leaders(self._index.tally(weights), _VOTERS, least=_LEAST)[0]

    def _add_other_names(self, weights: Counter[str], wording: Wording) -> None:
        for other, usual in wording.changes:
            weight = max([weights[gram] for gram in bigrams(usual)], default=0)
            if weight and len(other) > 1 and (gram := max(bigrams(other), key=self._index.rarity)) not in weights:
                weights[gram] = weight

    def _add_patients(self, weights: Counter[str], query: Query) -> None:
        if query.patients:
            weights[query.patients[:2]] = 250

    def _add_names(self, weights: Counter[str], names: Sequence[Phrase], total: int) -> None:
        own: Counter[str] = Counter()
        for name in names:
            terms = dict(name.terms)
            if len(name.text) <= 8 or name.amounts:  # pairs across its words favour the name as a whole
                terms = {gram: self._index.rarity(gram) // 2 for gram in bigrams(name.text)} | terms
            one: Counter[str] = Counter()
            self._add(one, tuple(terms.items()), total)
            own |= one
        weights.update(own)

    def _add(self, weights: Counter[str], terms: Terms, total: int) -> None:
        whole = sum([rarity for _, rarity in terms])
        for term, rarity in terms:
            gram = term if len(term) <= 2 else max(bigrams(term), key=self._index.rarity)
            if rarity and self._index.rarity(gram):
                weights[gram] += max(1, total * rarity // whole)
