"""Finds documents that contradict a fact, and are newer than its evidence or in a corpus of a higher rank."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from caremi.evidence.corpus import Corpus
from caremi.evidence.index import bigrams
from caremi.evidence.library import Library
from caremi.evidence.patients import patient_tag
from caremi.evidence.question_detection import only_asks
from caremi.evidence.revisions.lost_evidence import place_of
from caremi.evidence.revisions.normalising import spellings
from caremi.evidence.revisions.proposals import revised
from caremi.evidence.revisions.propositions import Proposition, propositions_of
from caremi.evidence.revisions.stances import Stance, stance_of
from caremi.evidence.revisions.topics import terms_of, weights_of
from caremi.schemas.evidence import Evidence
from caremi.schemas.facts import Fact
from caremi.schemas.review import Concern

CANDIDATES = 16  # passages from each corpus; a revision is as good as never further down
MOST = 2  # concerns a fact
_TO_HOLD = 1.5  # the score that holds back an unreviewed fact; any above 0 sends an accepted one back
_AROUND = 1.5
_DEEPEST = 3000  # hits, among which to look for the dated ones


class Standing(NamedTuple):
    """What a document must be above to overrule a fact."""

    rank: int  # of a corpus
    date: str

    def is_above(self, other: "Standing") -> bool:
        return self.rank > other.rank or (self.rank == other.rank and is_later(self.date, other.date))


def newer_documents(fact: Fact, library: Library, ranks: Mapping[str, int], is_accepted: bool) -> list[Concern]:
    if fact.language != "zh" or not (own := _standing_of(fact, ranks, is_accepted)):  # stances are read in Chinese
        return []
    # In a corpus of a higher rank, None lets any document count.
    since = {
        corpus: own.date if rank == own.rank else None
        for corpus in library.corpora
        if (rank := ranks.get(corpus.name, 0)) > own.rank or (rank == own.rank and corpus.store.dates)
    }
    if not since:
        return []
    read = fact.model_copy(update={"evidence": _background_of(fact, library, ranks, is_accepted)})
    found = [each for part in propositions_of(read) for each in _against(part, since, ranks)]
    if not is_accepted:
        found = [each for each in found if each[1].score > _TO_HOLD or each[1].kind == "former_value"]
    against = {stance.sentence: (stance, passage) for _, stance, passage in sorted(found, key=_order)}
    # The newest come first, so that a further document never brings back a concern that was out of sight.
    return [_concern(fact, *each) for each in list(against.values())[::-1][:MOST]]


def _order(found: tuple[Standing, Stance, Evidence]) -> tuple[Standing, Stance, str]:
    return found[0], found[1], place_of(found[2])


def _concern(fact: Fact, stance: Stance, passage: Evidence) -> Concern:
    new, proposal, source = stance.sentence, revised(fact, stance), None
    if proposal:
        start = passage.text.index(new)
        source = passage.model_copy(update={"sentence": (start, start + len(new)), "support": "partial"})
    where = place_of(passage)
    return Concern(reason="newer_document", old=fact.truth.text, new=new, where=where, proposal=proposal, source=source)


def _standing_of(fact: Fact, ranks: Mapping[str, int], is_accepted: bool) -> Standing | None:
    """That of its ticked passages. Before review, an exam or a graph is as old as any undated text."""
    lowest = min(0, *ranks.values()) if ranks else 0
    if is_accepted:
        ticked = (Standing(ranks.get(each.corpus, 0), each.date or "") for each in fact.evidence)
        return max(ticked, default=Standing(lowest, ""))
    if fact.advice:  # it is today's advice, unless it says otherwise
        return Standing(0, fact.advice.since) if fact.advice.since else None
    if fact.family == "mined":
        return _standing_of(fact.model_copy(update={"evidence": fact.evidence[:1]}), ranks, True)
    return Standing(0, "")


def _background_of(fact: Fact, library: Library, ranks: Mapping[str, int], is_accepted: bool) -> tuple[Evidence, ...]:
    """The passages that tell what the fact is about. Those that nobody ticked may still name a case's condition.

    A revision quotes the old answer too, so it may be among those found, and is left out.
    """
    ticked, found = (fact.evidence, library.attach([fact])[0].evidence) if is_accepted else ((), fact.evidence)
    old = (each for each in found if not each.date and ranks.get(each.corpus, 0) <= 0)
    return tuple({each.id: each for each in (*old, *ticked)}.values())


def _against(
    proposition: Proposition, since: Mapping[Corpus, str | None], ranks: Mapping[str, int]
) -> Iterator[tuple[Standing, Stance, Evidence]]:
    """The standing, stance and passage of each contrary document that no higher one overrules."""
    found: dict[tuple[Standing, str], list[tuple[Standing, Stance, Evidence]]] = defaultdict(list)
    for passage in candidates(proposition, since):
        if stance := stance_of(proposition, passage):
            standing = Standing(ranks.get(passage.corpus, 0), passage.date or "")
            document = passage.title or passage.url or passage.ref.rpartition(":")[0]
            found[standing, document].append((standing, stance, passage))
    strongest = [max(each, key=_order) for each in found.values()]
    confirmed = [standing for standing, stance, _ in strongest if stance.confirms]
    for standing, stance, passage in strongest:
        if not stance.confirms and not any(each.is_above(standing) for each in confirmed):
            yield standing, stance, passage


def candidates(proposition: Proposition, since: Mapping[Corpus, str | None]) -> list[Evidence]:
    grams = _grams(proposition)
    return [passage for corpus, date in since.items() for passage in _candidates(grams, corpus, date)]


def is_later(date: str, other: str) -> bool:
    """2020-08 is not known to be later than 2020. Any date is later than none."""
    return date > other and not (other and date.startswith(other))


def _grams(proposition: Proposition) -> dict[str, float]:
    """The pairs of characters to search for, under every name of a thing, each with its weight."""
    grams: dict[str, float] = {mark[:2]: 8} if (mark := patient_tag(proposition.text)) else {}
    for terms, scale in (
        (proposition.findings, 3),
        (proposition.key, 8),
        *((each, 10) for each in (proposition.topic, *proposition.subjects)),
    ):
        for term in terms:
            own, *others = spellings(term.text)
            pairs = list(zip(bigrams(own), map(min, pairwise(weights_of(own))), strict=True))
            pairs += [(gram, min(1, 3 / len(name))) for name in others for gram in bigrams(name)]
            for gram, weight in pairs:
                grams[gram] = max(grams.get(gram, 0), scale * max(0.4, weight))
    return dict.fromkeys(_around(proposition), _AROUND) | grams


def _around(proposition: Proposition) -> list[str]:
    """Bigrams of the fact's ticked evidence, which help to find a question that is put in everyday words."""
    return [gram for term in terms_of(proposition.cited) for gram in bigrams(term.text)]


def _candidates(grams: Mapping[str, float], corpus: Corpus, since: str | None) -> Iterator[Evidence]:
    dates, index = corpus.store.dates, corpus.index
    weights = {gram: round(weight * min(rarity, 8)) for gram, weight in grams.items() if (rarity := index.rarity(gram))}
    index.note_weighed(" ".join(grams))
    keys: list[int] = []
    limit = CANDIDATES
    while weights and len(keys) < CANDIDATES and limit <= _DEEPEST:
        hits, next_score = index.best(weights, limit)
        keys = [key for key in hits if since is None or is_later(dates.get(key, ""), since)]
        limit = limit * 6 if next_score else _DEEPEST + 1
    for key, text in zip(keys, corpus.store.texts(keys[:CANDIDATES]), strict=False):
        if not only_asks(text.partition("\n")[2]):
            yield corpus.store.evidence(key, None, "none")
