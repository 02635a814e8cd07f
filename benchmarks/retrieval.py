"""The evidence step, cold, beside two plain assemblies of libraries, in one run.

    python benchmarks/retrieval.py DATA [--queries 5779]
    python benchmarks/retrieval.py DATA --copies 10 --only caremi

DATA holds textbooks/ and medqa/dev.jsonl. The queries are MedQA's facts, repeated with a changed stem until there are
enough. The assemblies only fetch three passages; caremi also repairs OCR damage, ranks by sentence and judges support.
`caremi` searches in one process, `caremi_in_workers` in one for each core, as a build does, start-up included.
Each runs in a fresh process. rank-bm25 is timed on a sample of the queries, and its time is scaled up.
"""

import argparse
import math
import os
import resource
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import loky

from evidence.library import Library
from exams.readers import read_exam
from exams.statements import fact_from_item
from flows.runner import BATCH
from flows.workers import collect_seldom
from language.words import words
from schemas.facts import Fact
from schemas.settings import Retrieval

SAMPLED = 20


class Clock:
    def __init__(self) -> None:
        self.laps: dict[str, tuple[float, float]] = {}
        self._last = time.perf_counter(), sum(os.times()[:4])

    def lap(self, name: str, scale: float = 1) -> None:
        now = time.perf_counter(), sum(os.times()[:4])
        self.laps[name] = (now[0] - self._last[0]) * scale, (now[1] - self._last[1]) * scale
        self._last = now


def caremi(books: list[Path], facts: list[Fact], folder: Path, clock: Clock) -> int:
    def opened(paths: list[Path]) -> Library:
        return Library.open({"books": paths}, folder, Retrieval())

    library = opened(books)
    clock.lap("index")
    library.attach(facts)
    clock.lap("query")
    library = opened(books)
    clock.lap("then: open again")
    library.attach(facts)
    clock.lap("then: same facts again")
    (folder / "new.txt").write_text("新增的一篇短文：母婴同室有利于按需哺乳。", encoding="utf-8")
    library = opened([*books, folder / "new.txt"])
    clock.lap("then: index a new document")
    library.attach(facts)
    clock.lap("then: same facts after it")
    return library.counts()[0].kept


def caremi_in_workers(books: list[Path], facts: list[Fact], folder: Path, clock: Clock) -> int:
    passages = Library.open({"books": books}, folder, Retrieval()).counts()[0].kept
    clock.lap("index")
    cores = loky.cpu_count()
    with loky.ProcessPoolExecutor(cores, initializer=collect_seldom) as workers:
        size = math.ceil(len(facts) / cores)
        shares = [facts[start : start + size] for start in range(0, len(facts), size)]
        list(workers.map(partial(attach_in_batches, books, folder), shares))
    clock.lap("query")
    return passages


def attach_in_batches(books: list[Path], folder: Path, facts: list[Fact]) -> list[list[Fact]]:
    library = Library.open({"books": books}, folder, Retrieval())
    return [library.attach(facts[start : start + BATCH]) for start in range(0, len(facts), BATCH)]


def jieba_rank_bm25(books: list[Path], facts: list[Fact], folder: Path, clock: Clock) -> int:
    from rank_bm25 import BM25Okapi

    lines = lines_of(books)
    ranker = BM25Okapi([words(line) for line in lines])
    clock.lap("index")
    sample = facts[:: max(1, len(facts) // SAMPLED)]
    for fact in sample:
        ranker.get_top_n(words(fact.case + fact.truth.text), lines, 3)
    clock.lap("query", len(facts) / len(sample))
    return len(lines)


def rjieba_tantivy(books: list[Path], facts: list[Fact], folder: Path, clock: Clock) -> int:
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
    for fact in facts:
        terms = {word for word in rjieba.cut(fact.case + fact.truth.text) if word.isalnum()}
        clauses = [(tantivy.Occur.Should, tantivy.Query.term_query(schema, "words", term, "freq")) for term in terms]
        hits = searcher.search(tantivy.Query.boolean_query(clauses), 3, count=False).hits
        searcher.fast_field_values("line", [address for _, address in hits])
    clock.lap("query")
    return len(lines)


METHODS = {method.__name__: method for method in (caremi, caremi_in_workers, rjieba_tantivy, jieba_rank_bm25)}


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


def measure(method: str, books: list[Path], data: Path, count: int) -> float:
    collect_seldom()
    facts = queries(data, count)
    with TemporaryDirectory() as folder:
        clock = Clock()
        passages = METHODS[method](books, facts, Path(folder), clock)
    cold = tuple(index + query for index, query in zip(clock.laps["index"], clock.laps["query"], strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{method}: {passages:,} passages, {len(facts):,} queries, peak {peak:,.0f} MB")
    for name, (wall, cpu) in ({"cold": cold} | clock.laps).items():
        print(f"  {name:28}{wall:9.2f} s{cpu:9.2f} s of CPU", flush=True)
    return cold[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--queries", type=int, default=5779)
    parser.add_argument("--copies", type=int, default=1, help="of the textbooks")
    parser.add_argument("--only", nargs="+", choices=METHODS, default=list(METHODS))
    given = parser.parse_args()
    seconds = {}
    with TemporaryDirectory() as folder:
        books = copied(sorted((given.data / "textbooks").glob("*.txt")), given.copies, Path(folder))
        for method in given.only:
            with loky.ProcessPoolExecutor(1) as pool:
                seconds[method] = pool.submit(measure, method, books, given.data, given.queries).result()
    if ours := seconds.pop("caremi", None):
        for method, theirs in seconds.items():
            print(f"{method} takes {theirs / ours:.2f} times as long as caremi")


if __name__ == "__main__":
    main()
