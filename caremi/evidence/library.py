"""The corpora of a workspace, and the evidence that they hold for facts."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Self, get_args

from filelock import FileLock

from caremi.evidence.corpus import Corpus, CorpusFiles
from caremi.evidence.queries import queries_of
from caremi.evidence.search import Search, SearchResult
from caremi.evidence.spelling import searchable
from caremi.evidence.trails import ANYWHERE, Look, Trail, note, unpacked
from caremi.evidence.word_search import WordSearch
from caremi.schemas.base import Language
from caremi.schemas.evidence import CorpusCount, Evidence, Support
from caremi.schemas.facts import Fact
from caremi.schemas.settings import Retrieval

FAVOURS_WRONG_ANSWER = "evidence_favours_wrong_answer"
_LEVELS = get_args(Support)


class Library:
    def __init__(self, corpora: Sequence[Corpus], retrieval: Retrieval) -> None:
        self._corpora = corpora
        self._searches = [Search(corpus, retrieval) for corpus in corpora]
        self._limit, self._word_searches = retrieval.passages, cache(self._open_word_searches)
        self.state = json.dumps({corpus.name: corpus.state for corpus in corpora})  # of the files

    @classmethod
    def open(
        cls,
        corpora: Mapping[str, Sequence[Path]],
        cache: Path,
        retrieval: Retrieval,
        dates: Mapping[str, str] | None = None,
    ) -> Self:
        """Builds the indexes that `cache` lacks. Processes that do so at once share the work."""
        folder = cache / "evidence"
        folder.mkdir(parents=True, exist_ok=True)
        named = [CorpusFiles(name, corpora[name], folder) for name in sorted(corpora)]
        for files in named:
            if not files.built.exists():
                with suppress(FileNotFoundError):  # the holder of the lock has finished, and tidied up
                    files.cut(wait=False)
        with FileLock(folder / "lock"):
            return cls([Corpus(files, (dates or {}).get(files.name)) for files in named], retrieval)

    @property
    def corpora(self) -> Sequence[Corpus]:
        return self._corpora

    def counts(self) -> list[CorpusCount]:
        return [corpus.store.count for corpus in self._corpora]

    def altered_since(self, state: str) -> Callable[[bytes], bool]:
        """Tells by a result's packed trail whether the files have changed, since that state, in a way that matters."""
        states = json.loads(state)
        changed = [corpus for corpus in self._corpora if corpus.state != states.get(corpus.name)]
        changes = {corpus.name: corpus.changes_since(states.get(corpus.name, "")) for corpus in changed}

        def touches(look: Look) -> bool:
            if look.corpus is None or look.corpus not in changes:
                return look.corpus is None
            known = changes[look.corpus]
            return not known or known.touch(look)

        return lambda trail: any(map(touches, unpacked(trail)))

    def passages_with(self, terms: Sequence[str], limit: int) -> list[str]:
        """Passages that hold every term, spelt as `searchable` spells them: a repeatable sample if there are more."""
        wanted = [term for term in map(searchable, terms) if term]
        if not wanted or limit < 1:
            return []
        note(ANYWHERE)
        found = [passage for corpus in self._corpora for passage in corpus.passages_with(wanted, limit)]
        return [text for _, text in sorted(found)[:limit]]

    def attach(self, facts: Sequence[Fact]) -> list[Fact]:
        found = self.traced(facts)
        note(*(look for _, trail in found for look in trail))
        return [fact for fact, _ in found]

    def traced(self, facts: Sequence[Fact]) -> list[tuple[Fact, Trail]]:
        """Each fact with its evidence, and what was read to find that."""
        queries = queries_of([fact for fact in facts if fact.language == "zh"]) if self._corpora else []
        trails: list[Trail] = [[] for _ in queries]
        in_chinese = zip(trails, *(search.results(queries, trails) for search in self._searches), strict=True)
        found = []
        for fact in facts:
            if fact.language == "zh" and self._corpora:
                trail, *results = next(in_chinese)
            else:
                trail, results = [ANYWHERE], [search.result(fact) for search in self._word_searches(fact.language)]
            found.append((self._with_evidence(fact, results), trail))
        return found

    def _open_word_searches(self, language: Language) -> list[WordSearch]:
        return [WordSearch(corpus, language, self._limit) for corpus in self._corpora]

    def _with_evidence(self, fact: Fact, results: Sequence[SearchResult]) -> Fact:
        ranked = []
        for corpus, result in zip(self._corpora, results, strict=True):
            for key, score, sentence, support, before, after, leads_to in result.passages:
                passage = corpus.store.evidence(key, sentence, support, before, after)
                if leads_to:
                    passage = passage.model_copy(update={"leads_to": leads_to})
                if result.against and result.against[0] == key:
                    passage = passage.model_copy(update={"favours": fact.falsehoods[result.against[1]].key})
                ranked.append((_LEVELS.index(support), -score, passage))
        evidence = tuple(passage for *_, passage in sorted(ranked, key=lambda found: found[:2]))
        contradicted = _favours_wrong_answer(evidence)
        if not contradicted:
            evidence = tuple(p.model_copy(update={"favours": None}) if p.favours else p for p in evidence)
        doubtful = {place for result in results for place in result.maybe_true}
        flags = tuple(flag for flag in fact.flags if flag != FAVOURS_WRONG_ANSWER)
        changes = {
            "evidence": evidence,
            "support": evidence[0].support if evidence else "none",
            "falsehoods": tuple(false for place, false in enumerate(fact.falsehoods) if place not in doubtful),
            "flags": (*flags, FAVOURS_WRONG_ANSWER) if contradicted else flags,
        }
        return fact.model_copy(update=changes)


def _favours_wrong_answer(evidence: Sequence[Evidence]) -> bool:
    """Whether a passage favours a distractor, and no passage at least as recent confirms the right answer."""
    confirmed = [passage.date or "" for passage in evidence if passage.support == "strong"]
    return any(passage.favours and all((passage.date or "") > date for date in confirmed) for passage in evidence)
