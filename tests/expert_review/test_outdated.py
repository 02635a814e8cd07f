"""An outdated key, from the build through review. All rows are model-written."""

import json

import pytest
from openpyxl import load_workbook

import caremi
from benchmarks.label_studio import annotate
from benchmarks.verdicts import store_verdicts
from caremi.expert_review.form.wording import UNVETTED
from caremi.inputs.release_folders import read_release
from caremi.schemas.review import Verdict

pytestmark = pytest.mark.slow

ROWS = [
    ("初产妇潜伏期的最长时限是", "16小时", "2小时", "48小时"),
    ("硫酸镁中毒的孕妇首选的解毒药是", "葡萄糖酸钙", "纳洛酮", "阿托品"),
    ("新生儿惊厥时苯巴比妥的负荷量是", "20ml/kg", "200ml/kg", "2ml/kg"),
]
CLAIM = {"statement": "初产妇潜伏期的最长时限是{20小时|16小时}", "why": "产程标准已经放宽。"}
EXAM, OWN = '{format = "exam", path = "exam.csv"}', '{format = "claims", path = "claims.jsonl"}'


def build(folder, *sources, more=""):
    (folder / "caremi.toml").write_text(f"sources = [{', '.join(sources)}]\n{more}", encoding="utf-8")
    caremi.build(folder)
    return {item["source_ref"] for item in caremi.candidates(folder)}


@pytest.fixture
def workspace(tmp_path):
    rows = "".join(f"{','.join(row)},A\n" for row in ROWS)
    (tmp_path / "exam.csv").write_text(f"question,A,B,C,answer\n{rows}", encoding="utf-8")
    (tmp_path / "claims.jsonl").write_text(json.dumps(CLAIM), encoding="utf-8")
    build(tmp_path, EXAM)
    return tmp_path


def task_on(reviewing, words):
    (task,) = (task for task in reviewing.tasks() if words in task["data"]["truth"])
    return task


def test_a_held_fact_is_no_candidate_and_every_view_says_why(workspace, run):
    assert {item["source_ref"] for item in caremi.candidates(workspace)} == {"exam.csv:2"}
    (stage,) = (row for row in caremi.funnel(workspace) if row["stage"] == "currency")
    assert (stage["in"], stage["out"], stage["dropped"]) == (3, 1, {"outdated": 1, "implausible_amount": 1})
    told = run("why", "exam.csv:1", "-w", workspace).stdout
    assert all(words in told for words in ("at currency: outdated", "20小时", "model-written", "Proposed"))
    assert caremi.refresh(workspace)["stale"] == 0
    run("release", "--unreviewed", "--out", workspace / "draft", "-w", workspace)
    published = "".join(path.read_text("utf-8") for path in (workspace / "draft").rglob("*.jsonl"))
    assert "葡萄糖酸钙" in published
    assert "潜伏期" not in published


@pytest.mark.parametrize("setting", ['topic = "all"', "outdated.starter = false"])
def test_the_starter_set_is_for_the_maternity_topic(workspace, setting):
    assert build(workspace, EXAM, more=setting) == {"exam.csv:1", "exam.csv:2"}


@pytest.mark.parametrize(("decision", "key"), [("proposed", "20小时"), ("accept", "16小时")])
def test_experts_take_the_proposal_or_keep_the_key(reviewing, decision, key):
    reviewing.push(None)
    task = task_on(reviewing, "16小时")
    assert UNVETTED in task["data"]["notice"]
    annotate(reviewing.a, task["id"], decision)
    assert reviewing.status(task) == "pending"
    annotate(reviewing.b, task["id"], decision)
    reviewing.pull()
    assert caremi.refresh(reviewing.folder)["stale"] == 0
    accepted = [item for item in caremi.candidates(reviewing.folder) if item["status"] == "accepted"]
    assert {item["key"] for item in accepted} == {key}


def take_proposal(reviewing, run):
    """The evidence with which the corrected fact is released."""
    reviewing.push(None)
    reviewing.both(task_on(reviewing, "16小时"), "proposed")
    reviewing.pull()
    assert caremi.refresh(reviewing.folder)["stale"] == 0
    run("release", "--out", reviewing.folder / "out", "-w", reviewing.folder)
    lines = (line for path in (reviewing.folder / "out").rglob("*.jsonl") for line in path.read_bytes().splitlines())
    row = next(row for row in map(json.loads, lines) if row.get("corrected"))
    assert (row["cited"], row["recalled"]) == (None, None)
    return row["evidence"]


def test_a_correction_is_released_with_the_claim_that_it_came_from(reviewing, run):
    (claim,) = take_proposal(reviewing, run)
    assert "20小时" in claim["text"]
    assert all(words in claim["title"] for words in ("模型撰写", "凭记忆的出处（未核对）"))
    assert (claim["corpus"], claim["date"], claim["url"], claim["ticked"]) == ("(claim)", None, None, False)


@pytest.mark.parametrize("is_open", [True, False])
def test_a_correction_is_released_with_the_newer_passage(reviewing, run, is_open):
    text = "初产妇潜伏期的最长时限由16小时延长至20小时。"
    notice = [{"title": "初产妇潜伏期时限调整通知", "date": "2025-03-01", "content": text}]
    (reviewing.folder / "new.json").write_text(json.dumps(notice), encoding="utf-8")
    corpus = f'corpora = [{{name = "notices", path = "new.json", redistributable = {json.dumps(is_open)}}}]'
    build(reviewing.folder, EXAM, more=f"outdated.starter = false\n{corpus}")
    (passage,) = take_proposal(reviewing, run)
    assert (passage["corpus"], passage["title"], passage["date"]) == ("notices", notice[0]["title"], "2025-03-01")
    assert (passage["text"], passage["ticked"]) == (text * is_open, False)


def test_a_claim_outranks_a_key_until_experts_reject_it(reviewing):
    assert build(reviewing.folder, EXAM, OWN, more="outdated.starter = false") == {"exam.csv:2", "claims.jsonl:1"}
    assert not any("contradicted" in item["flags"] for item in caremi.candidates(reviewing.folder))
    reviewing.push(None)
    assert UNVETTED not in task_on(reviewing, "16小时")["data"]["notice"]
    reviewing.both(task_on(reviewing, "20小时"), "reject", reason=["wrong_answer"])
    reviewing.pull()
    pulled = list(caremi.candidates(reviewing.folder))
    assert "exam.csv:1" in {item["source_ref"] for item in pulled}
    caremi.refresh(reviewing.folder)
    assert list(caremi.candidates(reviewing.folder)) == pulled


def test_a_new_claim_sends_an_accepted_fact_back(reviewing):
    build(reviewing.folder, EXAM, more="outdated.starter = false")
    reviewing.push(None)
    reviewing.both(task := task_on(reviewing, "16小时"))
    assert reviewing.status(task) == "accepted"
    build(reviewing.folder, EXAM, OWN, more="outdated.starter = false")
    assert reviewing.status(task) == "stale"
    assert not any("contradicted" in item["flags"] for item in caremi.candidates(reviewing.folder))


@pytest.mark.parametrize(("setting", "is_held"), [("", False), (", rank = 1", True), (', date = "2025"', True)])
def test_a_newer_or_higher_corpus_holds_a_key_back(workspace, setting, is_held):
    text = "初产妇潜伏期的最长时限由16小时延长至20小时，母儿情况良好时可以继续试产，不必急于干预。"
    (workspace / "guide.json").write_text(json.dumps([{"title": "初产妇潜伏期管理", "content": text}]))
    corpus = f'corpora = [{{name = "guide", path = "guide.json"{setting}}}]\noutdated.starter = false'
    assert ("exam.csv:1" not in build(workspace, EXAM, more=corpus)) == is_held
    proposed = [hold["proposal"]["truth"] for hold in caremi.why("exam.csv:1", workspace)["facts"][0]["holds"]]
    assert proposed == ["初产妇潜伏期的最长时限是20小时"] * is_held


def on(words, **verdict):
    return lambda fact, _: Verdict(**verdict) if words in fact.truth.text else None


def released(folder, **options):
    made = caremi.release(folder, out=folder / "v1", **options)
    return {row["source_ref"] for row in read_release(folder / "v1")}, made["stale"]


def test_a_release_has_the_facts_that_a_rejected_claim_held_back(workspace):
    build(workspace, EXAM, OWN, more="outdated.starter = false")
    store_verdicts(workspace, on("20小时", decision="reject", reason="wrong_answer"))
    assert released(workspace, unreviewed=True) == ({"exam.csv:1", "exam.csv:2"}, 0)


def test_a_release_lacks_the_accepted_facts_that_a_corrected_claim_outdates(workspace):
    (workspace / "claims.jsonl").write_text(json.dumps(CLAIM | {"statement": "初产妇潜伏期的最长时限是{20小时|8小时}"}))
    assert "exam.csv:1" in build(workspace, EXAM, OWN, more="outdated.starter = false")
    store_verdicts(workspace, on("16小时", decision="accept"))
    caremi.refresh(workspace)
    store_verdicts(workspace, on("20小时", decision="correct", falsehood="初产妇潜伏期的最长时限是16小时"))
    assert released(workspace) == ({"claims.jsonl:1"}, 1)
    assert caremi.refresh(workspace)["stale"] == 1


def test_a_correction_is_checked_before_it_is_released(workspace):
    store_verdicts(workspace, on("解毒药", decision="correct", truth="新生儿惊厥时苯巴比妥的负荷量是200ml/kg"))
    store_verdicts(workspace, on("负荷量是20ml", decision="reject", reason="wrong_answer"))
    with pytest.raises(caremi.CaremiError, match="No fact has been accepted"):
        released(workspace)


def test_a_release_lacks_a_fact_whose_passage_went_while_experts_had_it(workspace):
    guide, other = workspace / "guide.txt", "产妇应当早晚刷牙，以免发生牙龈炎。"
    guide.write_text(f"硫酸镁中毒的孕妇首选的解毒药是葡萄糖酸钙。\n\n{other}", encoding="utf-8")
    build(workspace, EXAM, OWN, more='corpora = [{name = "guide", path = "guide.txt"}]')
    store_verdicts(workspace, on("20小时", decision="accept"))
    sheets = [workspace / f"{name}.xlsx" for name in ("li", "wang")]
    for sheet in sheets:
        caremi.review_export(f"{sheet.stem}@example.invalid", workspace, out=sheet, only={"search": "解毒药"}, limit=1)
    guide.write_text(other, encoding="utf-8")
    caremi.refresh(workspace, confirm=True)
    for sheet in sheets:
        book = load_workbook(sheet)
        (heading,) = (cell for page in book for row in page for cell in row if cell.value == "结论")
        heading.offset(row=1).value = "接受"
        book.save(sheet)
        counts = caremi.review_import(sheet, workspace)["facts"]
    assert counts["accepted"] == 2
    assert released(workspace) == ({"claims.jsonl:1"}, 1)


@pytest.mark.parametrize("change", ["none", "own claim", "rejected claim", "exclusion", "newer document"])
def test_a_preview_shows_what_a_build_would_keep(workspace, run, change):
    text = "初产妇潜伏期的最长时限由16小时延长至20小时，母儿情况良好时可以继续试产，不必急于干预。"
    (workspace / "guide.json").write_text(json.dumps([{"title": "初产妇潜伏期管理", "content": text}]))
    if change == "newer document":
        build(workspace, EXAM, more='corpora = [{name = "g", path = "guide.json", rank = 1}]\noutdated.starter = false')
    elif change != "none":
        build(workspace, EXAM, OWN, more="outdated.starter = false")
    if change == "rejected claim":
        store_verdicts(workspace, on("20小时", decision="reject", reason="wrong_answer"))
        caremi.build(workspace)
    if change == "exclusion":
        caremi.exclude(caremi.why("claims.jsonl:1", workspace)["facts"][0]["id"], workspace, reason="Not ours")
    seen, built = json.loads(run("preview", "--json", "-w", workspace).stdout), list(caremi.candidates(workspace))
    assert {row["id"] for row in seen["candidates"]} == {row["id"] for row in built}
    assert seen["estimate"]["questions"] == len(built)
    assert ("exam.csv:1" in {row["source_ref"] for row in built}) == (change in ("rejected claim", "exclusion"))
