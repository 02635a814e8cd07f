import shutil
import sqlite3
import sys
import time
from contextlib import closing
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

import caremi
from benchmarks.verdicts import store_verdicts
from caremi.evidence.library import Library
from caremi.flows.engine import prefect_session
from caremi.flows.job import lane_of
from caremi.flows.preview import preview
from caremi.inputs.digests import code_id
from caremi.inputs.workspace import Workspace
from caremi.knowledge_graphs import statements
from caremi.prompts.cache import ReplyCache
from caremi.schemas.families import FAMILIES, Family
from caremi.schemas.settings import Settings


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A workspace with a bundled toy source: no path and no corpus."""
    spec = spec_from_file_location("toy_lane", Path(__file__).with_name("toy_lane.py"))
    monkeypatch.setitem(sys.modules, "toy_lane", module_from_spec(spec))
    spec.loader.exec_module(sys.modules["toy_lane"])
    bundled = tmp_path / "toy.txt"
    bundled.write_text("小婴儿睡觉时最安全的姿势是|仰卧|俯卧\n半行\n", "utf-8")
    monkeypatch.setitem(FAMILIES, "toy", Family("toy_lane", ("toy",), bundled={"toy": bundled}))
    (tmp_path / "caremi.toml").write_text('[[sources]]\nformat = "toy"\n')
    return tmp_path


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_has_a_lane(family):
    assert all(callable(getattr(lane_of(family), name)) for name in ("read", "row_id", "finish"))


def test_one_module_and_one_row_add_a_family(toy):
    assert preview(Workspace.open(toy), progress=False).facts == 1
    caremi.build(toy)
    assert {(each["source_ref"], each["gold"]) for each in caremi.candidates(toy)} == {
        ("toy.txt:1", "yes"),
        ("toy.txt:1", "no"),
    }
    assert caremi.funnel(toy)[0]["dropped"] == {"malformed": 1}
    with (toy / "toy.txt").open("a", encoding="utf-8") as file:
        print("新生儿最合适的食物是|母乳|米汤", file=file)
    assert caremi.refresh(toy) == {"new": 1, "changed": 0, "retired": 0, "stale": 0, "unchanged": 1}


def test_a_stage_that_loses_its_connection_is_retried_and_logs_its_counts(toy, monkeypatch):
    read, faults = lane_of("toy").read, [ConnectionResetError()]

    def unsteady(job, made):
        rows = read(job, made)
        if faults:
            raise faults.pop()
        return rows

    monkeypatch.setattr(lane_of("toy"), "read", unsteady)
    with prefect_session(Workspace.open(toy)):
        from prefect.client.orchestration import get_client
        from prefect.client.schemas.sorting import LogSort
        from prefect.settings import PREFECT_API_URL

        monkeypatch.setenv("PREFECT_API_URL", PREFECT_API_URL.value())
        caremi.build(toy)
        assert caremi.funnel(toy)[0]["in"] == 2
        deadline = time.monotonic() + 30
        with get_client(sync_client=True) as client:
            while "kept 1, dropped 1" not in [log.message for log in client.read_logs(sort=LogSort.TIMESTAMP_DESC)]:
                assert time.monotonic() < deadline
                time.sleep(0.2)


def test_a_new_triple_rewords_only_its_subject_though_every_row_moves(tmp_path, monkeypatch):
    old, clean = tmp_path / "old", tmp_path / "clean"
    caremi.init(old, sample=True)
    graph = old / "more.csv"
    rows = "麻疹,临床表现,发热\n麻疹,辅助检查,B超\n麻疹,辅助检查,B超检查\n"
    graph.write_text(f"head,relation,tail\n{rows}", "utf-8")
    (old / "caremi.toml").write_text('topic = "all"\nsources = [{format = "triples", path = "more.csv"}]\n')
    caremi.build(old)
    graph.write_text(f"head,relation,tail\n痛风,临床表现,关节痛\n{rows}", "utf-8")
    shutil.copytree(old, clean, ignore=shutil.ignore_patterns(".caremi", "ledger*"))
    caremi.build(clean)
    worded, word = [], statements.facts_from_triples

    def watched(triples, *others):
        worded.extend(triples := list(triples))
        return word(triples, *others)

    monkeypatch.setattr(statements, "facts_from_triples", watched)
    caremi.refresh(old)
    assert [triple.head for triple in worded] == ["痛风"]
    assert caremi.funnel(old) == caremi.funnel(clean)
    assert "The same statement as more.csv:3." in str(caremi.why("more.csv:4", old))


@pytest.mark.parametrize(
    ("document", "most"),
    [("今晚有雨，出门记得带伞。", 0.05), ("鹅口疮由白色念珠菌引起，治疗可涂制霉菌素。", 0.5)],
)
def test_a_new_document_redoes_only_the_facts_that_it_touches(built_sample, tmp_path, monkeypatch, document, most):
    old, clean = tmp_path / "old", tmp_path / "clean"
    shutil.copytree(built_sample, old)
    (old / "data" / "handbook" / "new.md").write_text(document, "utf-8")
    shutil.copytree(old, clean, ignore=shutil.ignore_patterns(".caremi", "ledger*"))
    caremi.build(clean)
    searched, search = [], Library.traced
    monkeypatch.setattr(Library, "traced", lambda library, facts: searched.extend(facts) or search(library, facts))
    facts = caremi.refresh(old)["unchanged"]
    assert len(searched) <= most * facts
    assert list(caremi.candidates(old)) == list(caremi.candidates(clean))


def test_a_refresh_notices_a_corpus_s_new_date(built_sample, tmp_path):
    folder = shutil.copytree(built_sample, tmp_path / "w")
    settings = folder / "caremi.toml"
    settings.write_text(settings.read_text("utf-8").replace("[[corpora]]", "[[corpora]]\ndate = 2001", 1), "utf-8")
    caremi.refresh(folder)
    assert "2001" in {passage["date"] for each in caremi.candidates(folder) for passage in each["evidence"]}


CODE = '''"""Module."""

SQL = """
    a # b

    c"""


def step(text):
    """Doc."""
    # Reason.
    return text.strip("#"), 'it"s'  # note
'''


@pytest.mark.parametrize(
    ("old", "new"),
    [("Module.", "Other.\n\nMore."), ('    """Doc."""\n', ""), ("    # Reason.\n", "\n"), ("  # note", "")],
)
def test_prose_is_no_part_of_the_rules(old, new):
    assert code_id(CODE.replace(old, new)) == code_id(CODE)


@pytest.mark.parametrize(("old", "new"), [("# b", "# d"), ("b\n\n", "b\n"), ('"#")', '"#x")'), ("strip", "split")])
def test_code_and_strings_are(old, new):
    assert code_id(CODE.replace(old, new)) != code_id(CODE)


def test_replies_stored_by_0_2_0_are_found(tmp_path):
    (tmp_path / ".caremi").mkdir()
    with closing(sqlite3.connect(tmp_path / ".caremi" / "replies.sqlite")) as db, db:
        db.execute("CREATE TABLE replies (request TEXT PRIMARY KEY, completion TEXT NOT NULL)")
        db.execute("INSERT INTO replies VALUES ('asked', 'paid for')")
    with closing(ReplyCache(Workspace(tmp_path, Settings()))) as cache:
        assert (cache.get("asked"), cache.get("other")) == ("paid for", None)


def test_a_fact_with_a_passage_of_its_own_gets_only_strong_support_beside_it(built_sample):
    graph = [each for each in caremi.candidates(built_sample) if each["source"] in ("bios", "cpubmed")]
    assert {passage["support"] for each in graph for passage in each["evidence"][1:]} <= {"strong"}
    assert any(len(each["evidence"]) == 1 for each in graph)


@pytest.mark.parametrize(("is_made_true", "status"), [(False, "accepted"), (True, "unreviewed")])
def test_a_new_triple_undoes_an_acceptance_only_by_making_its_false_statement_true(
    built_sample, tmp_path, is_made_true, status
):
    folder = shutil.copytree(built_sample, tmp_path / "w")
    fact = next(fact for fact in store_verdicts(folder) if fact.shape == "临床表现" and fact.falsehoods)
    tail = fact.falsehoods[0].key if is_made_true else "夜间磨牙"
    (folder / "more.csv").write_text(f"head,relation,tail\n{fact.subject[0]},临床表现,{tail}\n", "utf-8")
    with (folder / "caremi.toml").open("a", encoding="utf-8") as settings:
        settings.write('\n[[sources]]\nformat = "triples"\npath = "more.csv"\n')
    caremi.refresh(folder)
    assert {each["status"] for each in caremi.candidates(folder) if each["fact_id"] == fact.id} == {status}


def test_a_second_fix_does_not_inherit_the_acceptance_of_the_first(built_sample, tmp_path):
    folder = shutil.copytree(built_sample, tmp_path / "w")
    row = next(
        each for each in caremi.candidates(folder) if (each["source"], each["form"]) == ("cpubmed", "true_claim")
    )
    caremi.fix(row["fact_id"], folder, reason="first", falsehood=row["answer"].replace(row["key"], "夜间磨牙"))
    store_verdicts(folder)
    caremi.fix(row["fact_id"], folder, reason="second", falsehood=row["answer"].replace(row["key"], "耳垂增厚"))
    assert {each["status"] for each in caremi.candidates(folder) if each["fact_id"] == row["fact_id"]} == {"unreviewed"}
