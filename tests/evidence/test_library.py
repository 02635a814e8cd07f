import random
import subprocess
import sys

import loky
import pytest

from caremi.evidence import corpus, passage_tables, search
from caremi.evidence.library import Library
from caremi.schemas.settings import Retrieval

OPEN = """
import sys
from pathlib import Path
from caremi.evidence.library import Library
from caremi.schemas.settings import Retrieval
print(Library.open({"books": [Path(sys.argv[1])]}, Path(sys.argv[2]), Retrieval()).counts()[0].kept)
"""


@pytest.fixture
def facts(fact_of):
    return [fact_of("鹅口疮治疗首选", "制霉菌素"), fact_of("婴儿哭闹时应", "喂奶"), fact_of("婴儿发热时应", "就医")]


def notes(seed):
    """Many passages that tie."""
    rng = random.Random(seed)
    words = ["婴儿", "哭闹", "喂奶", "发热", "就医", "抱起", "观察"]
    return "\n".join("".join(rng.choices(words, k=5)) + "。" for _ in range(60))


def without_refs(facts):
    return [[passage.model_dump(exclude={"ref"}) for passage in fact.evidence] for fact in facts]


@pytest.mark.parametrize("method", ["bigram", "bm25okapi"])
@pytest.mark.parametrize("corpora", [{}, {"books": []}])
def test_no_passages(tmp_path, facts, corpora, method):
    library = Library.open(corpora, tmp_path, Retrieval(method=method))
    assert library.attach(facts) == facts
    assert library.passages_with(["婴儿"], 3) == library.passages_with(["婴"], 3) == []


def test_an_empty_file(library_of):
    assert library_of({"a.txt": ""}).counts()[0].kept == 0


@pytest.mark.parametrize(
    ("terms", "count"),
    [
        (["黃疸", "足月兒"], 1),
        (["斑膜"], 2),
        (["铁"], 1),
        (["斑膜", "复"], 1),
        (["黄疸", "斑膜"], 0),
        (['" OR *'], 0),
        ([], 0),
    ],
)
def test_passages_with(library_of, book, terms, count):
    assert len(library_of({"book.txt": book}).passages_with(terms, 5)) == count


def test_passages_with_reads_past_near_misses(library_of):
    misses = "\n".join(f"第{n}条：母乳好，乳汁多。" for n in range(100))
    assert library_of({"a.txt": f"{misses}\n这里才有母乳汁液。"}).passages_with(["母乳汁"], 1) == ["这里才有母乳汁液。"]


def test_fingerprint(library_of, book):
    first = library_of({"a.txt": book}).fingerprint
    assert library_of({"renamed.txt": book}).fingerprint == first
    assert library_of({"a.txt": book + "又一句。"}).fingerprint != first
    assert library_of({"a.txt": book}, passages=2).fingerprint != first


def test_names_order_and_other_facts_do_not_matter(library_of, facts):
    together = library_of({"a.txt": notes(1), "b.txt": notes(2)}).attach(facts)
    other = library_of({"y.txt": notes(2), "z.txt": notes(1)}, cache="other")
    assert without_refs(together) == without_refs([other.attach([fact])[0] for fact in facts])


def test_any_history_equals_a_clean_build(library_of, facts, book):
    rng, files = random.Random(0), {"book.txt": book}
    for step in range(8):
        name = f"{rng.randrange(4)}.txt"
        files = {key: text for key, text in files.items() if key != name} | (
            {name: notes(step)} if step % 3 < 2 else {}
        )
        refreshed, clean = library_of(files), library_of(files, cache=f"clean{step}")
        assert refreshed.attach(facts) == clean.attach(facts)
        assert refreshed.counts() == clean.counts()
        assert refreshed.passages_with(["婴儿", "就医"], 4) == clean.passages_with(["婴儿", "就医"], 4)


def test_unchanged_files_and_facts_cost_no_work(library_of, facts, book, monkeypatch):
    first = library_of({"book.txt": book}).attach(facts)
    cut, original = [], passage_tables.documents
    monkeypatch.setattr(passage_tables, "documents", lambda path: cut.append(path.name) or original(path))
    monkeypatch.setattr(search.Search, "hits", None)
    assert library_of({"book.txt": book}).attach(facts) == first
    assert library_of({"book.txt": book, "new.txt": "这一段讲天气，毫不相干。"}).attach(facts) == first
    assert cut == ["new.txt"]


def test_an_addition_is_searched_only_for_the_facts_that_it_touches(library_of, facts, book, monkeypatch):
    files = {"book.txt": book, "notes.txt": notes(1)}
    library_of(files).attach(facts)
    files["first.txt"] = "这一段讲天气，毫不相干。"
    library_of(files)  # the facts miss one state of the corpus
    files["second.txt"] = "制霉菌素要遮光存放。"
    clean = library_of(files, "clean").attach(facts)
    searched, original = [], search.Search.hits
    monkeypatch.setattr(search.Search, "hits", lambda self, query: searched.append(query.keys) or original(self, query))
    assert library_of(files).attach(facts) == clean
    assert searched == [("制霉菌素",)]


def test_a_growing_file_equals_a_clean_build(library_of, facts):
    text = notes(1) + "\n" + notes(2)
    for step, line in enumerate(notes(3).splitlines()[:12]):
        text = f"{text}\n{line}" if step % 2 else f"{line}\n{text}"
        assert library_of({"a.txt": text}).attach(facts) == library_of({"a.txt": text}, f"clean{step}").attach(facts)


def test_an_interrupted_build_leaves_nothing_in_the_way(library_of, facts, book, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(corpus, "write_store", interrupt)
        with pytest.raises(KeyboardInterrupt):
            library_of({"book.txt": book})
    assert library_of({"book.txt": book}).attach(facts) == library_of({"book.txt": book}, "clean").attach(facts)


def test_processes_share_their_results(tmp_path, library_of, fact_of, book, monkeypatch):
    facts = [fact_of(f"鹅口疮第{n}天宜用", "制霉菌素") for n in range(60)]
    library, paths = library_of({"book.txt": book}), {"books": [tmp_path / "corpus" / "book.txt"]}

    def attach(fact):
        return Library.open(paths, tmp_path / "cache", Retrieval()).attach([fact])[0]

    with loky.ProcessPoolExecutor(2) as workers:
        apart = list(workers.map(attach, facts))
    assert apart == library_of({"book.txt": book}, "clean").attach(facts)
    monkeypatch.setattr(search.Search, "hits", None)
    assert library.attach(facts) == apart


def test_two_processes_open_at_once(tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(f"这是编号{n}的一段文字。" for n in range(3000)), "utf-8")
    command = [sys.executable, "-c", OPEN, tmp_path / "a.txt", tmp_path / "cache"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [process.communicate()[0] for process in processes] == ["3000\n", "3000\n"]
