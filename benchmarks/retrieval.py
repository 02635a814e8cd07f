"""The evidence step, cold, beside three plain assemblies of libraries, in one run.

    python benchmarks/retrieval.py DATA [--queries 5779]
    python benchmarks/retrieval.py DATA --copies 10 --only caremi_in_workers

It needs the `benchmarks` extra. DATA holds textbooks/ and medqa/dev.jsonl. The queries are MedQA's facts, repeated with
a changed stem until there are enough. The assemblies only fetch three lines; caremi also repairs OCR damage, chooses
among a dozen passages, chains cases and judges support. `caremi` searches in one process. `caremi_in_workers` searches
in one for each core, and they start while the index is made, as in a build. Each method runs in a fresh process. rank-
bm25 is timed on a sample of the queries, and its time is scaled up.
"""

import argparse
import os
import time
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import loky
import psutil
from workspaces import peak_mb

from caremi.evidence.library import Library
from caremi.evidence.spelling import searchable
from caremi.exams.readers import read_exam
from caremi.exams.statements import fact_from_item
from caremi.flows.corpora import Corpora, index_ahead
from caremi.flows.runner import BATCH
from caremi.flows.workers import collect_seldom, worker_processes
from caremi.schemas.facts import Fact
from caremi.schemas.settings import Retrieval

SAMPLED = 20


class Clock:
    def __init__(self) -> None:
        self.laps: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, name: str, scale: float = 1) -> None:
        now = time.perf_counter()
        self.laps[name], self._last = (now - self._last) * scale, now


Found = tuple[int, list[tuple[Fact, list[str]]]]  # the number of passages, and the best three for each fact


def caremi(books: list[Path], facts: list[Fact], folder: Path, clock: Clock) -> Found:
    library = Library.open({"books": books}, folder, Retrieval())
    clock.lap("index")
    found = attach(library, facts)
    clock.lap("query")
    return library.counts()[0].kept, list(zip(facts, found, strict=True))


def caremi_in_workers(books: list[Path], facts: list[Fact], folder: Path, clock: Clock) -> Found:
    with worker_processes("caremi.evidence.library") as workers:
        corpora = Corpora((("books", tuple(books)),), folder, Retrieval())
        index_ahead(corpora, workers)
        corpora = corpora.indexed()
        clock.lap("index")
        batches = [facts[start : start + BATCH] for start in range(0, len(facts), BATCH)]
        found = list(chain.from_iterable(workers.map(lambda batch: attach(corpora.library(), batch), batches)))
    clock.lap("query")
    return corpora.library().counts()[0].kept, list(zip(facts, found, strict=True))


def attach(library: Library, facts: list[Fact]) -> list[list[str]]:
    return [[passage.text for passage in fact.evidence] for fact in library.attach(facts)]


def jieba_rank_bm25(books: list[Path], facts: list[Fact], folder: Path, clock: Clock) -> Found:
    from jieba import lcut as words
    from rank_bm25 import BM25Okapi

    lines = lines_of(books)
    ranker = BM25Okapi([words(line) for line in lines])
    clock.lap("index")
    sample = facts[:: max(1, len(facts) // SAMPLED)]
    found = [(fact, ranker.get_top_n(words(fact.case + fact.truth.text), lines, 3)) for fact in sample]
    clock.lap("query", len(facts) / len(sample))
    return len(lines), found


def jieba_bm25s(books: list[Path], facts: list[Fact], folder: Path, clock: Clock) -> Found:
    import bm25s
    from jieba import lcut as words

    lines = lines_of(books)
    ranker = bm25s.BM25(backend="numba")
    ranker.index([words(line) for line in lines], show_progress=False)
    clock.lap("index")
    asked = [[word for word in words(fact.case + fact.truth.text) if word.isalnum()] for fact in facts]
    best = ranker.retrieve(asked, k=3, show_progress=False, n_threads=loky.cpu_count()).documents
    clock.lap("query")
    return len(lines), [(fact, [lines[at] for at in places]) for fact, places in zip(facts, best, strict=True)]


def rjieba_tantivy(books: list[Path], facts: list[Fact], folder: Path, clock: Clock) -> Found:
    import rjieba
    import tantivy

    lines = lines_of(books)
    builder = tantivy.SchemaBuilder().add_text_field("words", tokenizer_name="whitespace", index_option="freq")
    schema = builder.add_integer_field("line", fast=True).build()
    index = tantivy.Index(schema, str(folder))
    with index.writer() as writer:
        for number, line in enumerate(lines):
            writer.add_document(tantivy.Document(words=" ".join(rjieba.cut(line)), line=number))
    index.reload()
    searcher = index.searcher()
    clock.lap("index")
    found = []
    for fact in facts:
        terms = {word for word in rjieba.cut(fact.case + fact.truth.text) if word.isalnum()}
        clauses = [(tantivy.Occur.Should, tantivy.Query.term_query(schema, "words", term, "freq")) for term in terms]
        hits = searcher.search(tantivy.Query.boolean_query(clauses), 3, count=False).hits
        found.append((fact, [lines[at] for at in searcher.fast_field_values("line", [address for _, address in hits])]))
    clock.lap("query")
    return len(lines), found


METHODS = {each.__name__: each for each in (caremi_in_workers, caremi, rjieba_tantivy, jieba_bm25s, jieba_rank_bm25)}


def lines_of(books: list[Path]) -> list[str]:
    return [line for book in books for line in book.read_text(encoding="utf-8").splitlines() if len(line) > 10]


def queries(data: Path, count: int) -> list[Fact]:
    worded = map(fact_from_item, read_exam(data / "medqa" / "dev.jsonl", "medqa", "medqa").kept)
    facts = [fact for fact in worded if isinstance(fact, Fact)]
    return [
        fact.model_copy(update={"truth": fact.truth.model_copy(update={"after": fact.truth.after + "*" * turn})})
        for number, fact in enumerate(islice(cycle(facts), count))
        for turn in [number // len(facts)]
    ]


def copied(books: list[Path], copies: int, folder: Path) -> list[Path]:
    """Each copy differs in every sentence, so that none is dropped as a repeat."""
    paths = list(books)
    for copy in range(1, copies):
        for book in books:
            paths.append(folder / f"{copy}-{book.name}")
            paths[-1].write_text(book.read_text(encoding="utf-8").replace("。", f"{copy}。"), encoding="utf-8")
    return paths


def measure(method: str, books: list[Path], data: Path, count: int) -> tuple[float, str]:
    collect_seldom()
    facts = queries(data, count)
    with TemporaryDirectory() as folder:
        clock, spent = Clock(), sum(os.times()[:4])
        passages, found = METHODS[method](books, facts, Path(folder), clock)
        spent = sum(os.times()[:4]) - spent  # with that of the workers, which have ended
    index, query = clock.laps["index"], clock.laps["query"]
    keyed = mean(searchable(fact.truth.key) in searchable("。".join(best)) for fact, best in found)
    return index + query, f"{passages:,} | {index:.1f} | {query:.1f} | {index + query:.1f} | {spent:.1f} | {keyed:.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--queries", type=int, default=5779)
    parser.add_argument("--copies", type=int, default=1, help="of the textbooks")
    parser.add_argument("--only", nargs="+", choices=METHODS, default=list(METHODS))
    given = parser.parse_args()
    seconds = {}
    print(
        "| Method | Passages | Index, s | Query, s | Cold, s | CPU, s | Key word for word in the passages | Peak, MB |"
    )
    with TemporaryDirectory() as folder:
        books = copied(sorted((given.data / "textbooks").glob("*.txt")), given.copies, Path(folder))
        for method in given.only:
            with loky.ProcessPoolExecutor(1) as pool:
                process = psutil.Process(pool.submit(os.getpid).result())
                peak = peak_mb(process, ended := pool.submit(measure, method, books, given.data, given.queries))
            seconds[method], figures = ended.result()
            print(f"| {method} | {figures} | {peak:,.0f} |", flush=True)
    if ours := seconds.pop("caremi_in_workers", None):
        for method, theirs in seconds.items():
            print(f"{method} takes {theirs / ours:.2f} times as long as caremi_in_workers")


if __name__ == "__main__":
    main()
