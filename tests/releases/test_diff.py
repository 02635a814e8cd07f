import json

import pytest

import caremi
from caremi.inputs.release_folders import read_release
from caremi.ledger.store import Ledger
from caremi.ledger.tables import make_current
from caremi.schemas.review import Verdict

pytestmark = pytest.mark.slow


@pytest.fixture
def before(reviewed, tmp_path):
    caremi.release(reviewed, out=tmp_path / "v1")
    return read_release(tmp_path / "v1")


@pytest.fixture
def changes(reviewed, before, tmp_path):
    """Release again, and give what happened to each fact."""

    def since_v1(**options):
        caremi.release(reviewed, out=tmp_path / "v2", **options)
        found = caremi.diff(tmp_path / "v1", tmp_path / "v2")
        counts = found["counts"]
        assert len(read_release(tmp_path / "v2")) == counts["unchanged"] + counts["changed"] + counts["added"]
        by_fact = {}
        for item in found["items"]:
            by_fact.setdefault(item["fact_id"], set()).add((item["change"], *item["reasons"]))
        return by_fact

    return since_v1


def test_the_same_content_has_no_changes(changes):
    assert changes() == {}


def test_reasons_from_review(reviewed, before, changes, judge, run, tmp_path):
    exams = [row for row in before if row["kind"] == "mcq" and row["evidence"]]
    rejected, stale, struck, unticked, corrected = (row["fact_id"] for row in exams[:5])

    def second_thoughts(fact, questions):
        ticked = [passage.id for passage in fact.evidence[:1]]
        return {
            rejected: Verdict(decision="reject", reason="wrong_answer"),
            struck: Verdict(decision="accept", ticked=ticked, struck=[q.id for q in questions if q.kind == "mcq"]),
            unticked: Verdict(decision="accept"),
            corrected: Verdict(decision="correct", ticked=ticked, case=f"{fact.case}既往体健。"),
        }.get(fact.id)

    judge(reviewed, second_thoughts)
    caremi.review_reopen([stale], reviewed)
    found = changes()
    assert ("changed", "correction", "wording") in found.pop(corrected)
    assert found == {
        rejected: {("removed", "rejected")},
        stale: {("removed", "stale")},
        struck: {("removed", "struck_or_dropped")},
        unticked: {("changed", "evidence")},
    }
    printed = run("diff", tmp_path / "v1", tmp_path / "v2").stdout
    assert f"- {exams[0]['id']} (rejected)" in printed
    assert "既往体健" in printed
    caremi.release(reviewed, out=tmp_path / "draft", unreviewed=True)
    assert {stale, rejected}.isdisjoint(row["fact_id"] for row in read_release(tmp_path / "draft"))


def test_reasons_from_the_sources(reviewed, before, changes, judge, run, tmp_path):
    rows = [row for row in before if row["kind"] == "open" and row["source"] == "medqa" and len(row["origins"]) == 1]
    # Any other revised key would lack evidence, and so be asked in other forms.
    first, second = sorted(rows, key=lambda row: not row["key"][0].isdigit())[:2]
    path = reviewed / "data" / "medqa.jsonl"
    items = [json.loads(line) for line in path.read_text().splitlines()]
    revised, gone = (items[int(row["source_ref"].split(":")[1]) - 1] for row in (first, second))
    revised["answer_idx"], revised["answer"] = next(o for o in revised["options"].items() if o[1] == first["wrong_key"])
    path.write_text("\n".join(json.dumps(item) for item in items if item is not gone))
    caremi.build(reviewed)
    caremi.release(reviewed, out=tmp_path / "meanwhile")
    meanwhile = caremi.diff(tmp_path / "v1", tmp_path / "meanwhile")["items"]
    assert {item["reasons"][0] for item in meanwhile if item["fact_id"] == first["fact_id"]} == {"stale"}
    with Ledger(reviewed / "ledger.duckdb").writing() as db:
        make_current(db, "concerns", [], 9)
    judge(reviewed)
    found = changes()
    assert found.pop(second["fact_id"]) == {("removed", "retired")}
    successor = next(row["fact_id"] for row in read_release(tmp_path / "v2") if row["slot_id"] == first["slot_id"])
    assert successor != first["fact_id"]
    assert {change[:2] for change in found[successor]} == {("changed", "answer")}
    backwards = json.loads(run("diff", tmp_path / "v2", tmp_path / "v1", "--json").stdout)["items"]
    assert {item["reasons"][0] for item in backwards if item["fact_id"] == second["fact_id"]} == {"returned"}


def test_moved_and_rebalanced_questions(reviewed, changes, judge, tmp_path):
    def strike_some_noes(fact, questions):
        struck = [asked.id for asked in questions if asked.gold == "no" and int(fact.id, 16) % 4]
        return Verdict(decision="accept", struck=struck, ticked=[passage.id for passage in fact.evidence[:1]])

    judge(reviewed, strike_some_noes)
    found = changes(private_share=0.3)
    private = {row["fact_id"] for row in read_release(tmp_path / "v2-private")}
    assert {change for fact in private for change in found[fact]} == {("removed", "unknown")}
    assert ("removed", "rebalanced") in set().union(*found.values())
    assert f"published {len(private)} of its facts" in (tmp_path / "v2-private" / "README.md").read_text()
