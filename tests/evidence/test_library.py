import random
import subprocess
import sys

import pytest

from caremi.evidence import corpus, passage_tables
from caremi.evidence.library import Library
from caremi.evidence.trails import packed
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


def test_the_state_is_that_of_the_files(library_of, book):
    first = library_of({"a.txt": book}).state
    assert library_of({"a.txt": book}, "other").state == first
    assert first not in (library_of({"renamed.txt": book}).state, library_of({"a.txt": book + "又一句。"}).state)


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


def altered(before, after, facts):
    """The facts that would be searched for again. The others must already be as a new search finds them."""
    is_altered = after.altered_since(before.state)
    again = []
    for fact, (found, trail), now in zip(facts, before.traced(facts), after.attach(facts), strict=True):
        if is_altered(packed(trail)):
            again.append(fact.truth.key)
        else:
            assert found == now
    return again


def test_an_unchanged_file_is_not_cut_again(library_of, book, monkeypatch):
    library_of({"book.txt": book})
    cut, original = [], passage_tables.documents
    monkeypatch.setattr(passage_tables, "documents", lambda path: cut.append(path.name) or original(path))
    library_of({"book.txt": book, "new.txt": "这一段讲天气，毫不相干。"})
    assert cut == ["new.txt"]


@pytest.mark.parametrize(
    ("change", "again"),
    [
        ({"new.txt": "这一段讲天气，毫不相干。"}, []),
        ({"new.txt": "制霉菌素要遮光存放。"}, ["制霉菌素"]),
        ({"rain.txt": "这一段讲下雨，毫不相干。\n下雪的日子也一样不相干。"}, []),
        ({"rain.txt": ""}, []),
    ],
)
def test_a_change_is_searched_only_for_the_facts_that_it_touches(library_of, facts, book, change, again):
    files = {"book.txt": book, "notes.txt": notes(1), "rain.txt": "这一段讲下雨，毫不相干。"}
    assert altered(library_of(files), library_of(files | change), facts) == again


def test_paragraphs_that_change_places_within_a_record_are_a_change(library_of, facts):
    paragraphs = ["鹅口疮是常见的口腔疾病。", "治疗首选制霉菌素，涂在患处。", "幼儿急疹不需要特殊的治疗。"]
    before = library_of({"a.json": [{"text": "\n".join(paragraphs)}], "b.txt": notes(1)})
    after = library_of({"a.json": [{"text": "\n".join(paragraphs[:1] + paragraphs[:0:-1])}], "b.txt": notes(1)})
    assert altered(before, after, facts) == ["制霉菌素"]


def test_results_that_missed_a_state_of_the_corpus_are_all_sought_again(library_of, facts, book):
    before = library_of({"book.txt": book})
    library_of({"book.txt": book, "a.txt": "这一段讲天气，毫不相干。"})
    assert len(altered(before, library_of({"book.txt": book, "b.txt": "这一段讲下雨，毫不相干。"}), facts)) == 3


def test_whatever_changes_a_result_that_is_kept_is_still_right(library_of, fact_of):
    rng = random.Random(0)
    words = ["".join(rng.sample("婴儿哭闹喂奶发热就医抱起观察皮疹黄疸腹泻咳嗽补液光疗", 2)) for _ in range(150)]
    facts = [fact_of("".join(rng.sample(words, 2)) + "时应", rng.choice(words)) for _ in range(40)]

    def record():
        text = "\n".join("".join(rng.sample(words, 5)) + "。" for _ in range(rng.randint(1, 3)))
        return {"text": text, "year": rng.choice([2010, 2020])}

    files = {f"{number}.json": [record() for _ in range(2 + 40 * (number < 4))] for number in range(12)}
    library, kept = library_of(files), 0
    for step in range(36):
        name = rng.choice(sorted(files))
        records = files.pop(name)
        files |= [
            {name: [*records, record()]},
            {name: [record(), *records]},
            {name: records[:-1] or [record()]},
            {name: [*records[:-1], records[-1] | {"year": 2024}]},
            {f"renamed{step}.json": records},
            {name: records, f"copy{step}.json": [records[0] | {"year": 2025}]},
        ][step % 6]
        before, library = library, library_of(files)
        kept += len(facts) - len(altered(before, library, facts))
    assert kept > 100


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


def test_two_processes_open_at_once(tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(f"这是编号{n}的一段文字。" for n in range(3000)), "utf-8")
    command = [sys.executable, "-c", OPEN, tmp_path / "a.txt", tmp_path / "cache"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [process.communicate()[0] for process in processes] == ["3000\n", "3000\n"]
