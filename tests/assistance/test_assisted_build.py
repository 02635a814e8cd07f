import json
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime
from itertools import groupby, pairwise

import pyarrow.parquet
import pytest

import caremi
from benchmarks.scripted_model import Raw, completion
from caremi.expert_review.agenda import plan_review
from caremi.expert_review.settling import settle
from caremi.inputs.workspace import Workspace
from caremi.ledger import queues
from caremi.ledger.reviewed import reviewed_facts
from caremi.ledger.store import Ledger
from caremi.prompts.template import Template
from caremi.schemas.review import Response, Verdict

pytestmark = pytest.mark.slow


def judge_all(folder, **verdict):
    """Two scripted reviewers give every fact this verdict. Returns what their screens showed."""
    settings, now = Workspace.open(folder).settings, datetime.now(UTC).replace(tzinfo=None)
    with Ledger(folder / "ledger.duckdb").writing() as db:
        plan_review(settings.review, None, db, 1)
        shown = {sheet.id: sheet.data for sheet in queues.sheets(db, None).values()}
        common = {"created_at": now, "updated_at": now, "seconds": 9, "verdict": Verdict(**verdict)}
        responses = [
            Response(id=f"{sheet}{n}", sheet_id=sheet, task=sheet, annotation=n, expert=f"{n}@caremi.invalid", **common)
            for sheet in shown
            for n in (1, 2)
        ]
        queues.record_responses(db, [("first", each) for each in responses], (), 1)
        settle(db, settings, 1)
    return {data["truth"]: data for data in shown.values()}


def test_every_step_is_a_stage_and_a_rerun_asks_nothing(assisted, run):
    assisted.configure()
    estimate = json.loads(run("preview", "-w", assisted.folder, "--json").stdout)["estimate"]["assist"]
    assert not assisted.server.calls
    assert not (assisted.folder / ".caremi").exists()
    calls = {step["step"]: step["calls"] for step in estimate}
    assert calls == {"mine": 2, "reword": 1, "verify": 10, "harmless": 5, "panel": 30, "voice": 5}
    assert estimate[0]["cost"] == pytest.approx((estimate[0]["input_tokens"] * 2 + 500 * 8) / 1e6, abs=1e-4)

    stages = json.loads(run("build", "-w", assisted.folder, "--json").stdout)["stages"]
    chains = {source: list(rows)[:-1] for source, rows in groupby(stages[:-1], key=lambda row: row["source"])}
    checks = "evidence verify harmless panel voice questions"
    assert {source: " ".join(row["stage"] for row in rows) for source, rows in chains.items()} == {
        "guide-mined": f"read topic mine merge statements {checks}",
        "medqa": f"read topic merge statements reword {checks}",
    }
    assert all(first["out"] == second["in"] for rows in chains.values() for first, second in pairwise(rows))
    assert [(rows[0]["in"], rows[-1]["out"]) for rows in chains.values()] == [(3, 1), (4, 3)]
    assert len(assisted.asked("reword")) == 1  # not the row that needs a figure
    first = assisted.candidates()
    golds = Counter(row["gold"] for row in first)
    assert golds["yes"] == golds["no"] == 4
    assert assisted.build() == first
    assert caremi.refresh(assisted.folder)["unchanged"] == 4
    assert not assisted.server.calls

    reworded = assisted.fact("dev.jsonl:3")
    assert {false["key"] for false in reworded["falsehoods"]} == {"立即出院回家", "独自下床洗澡"}
    prompt = Template.named("assist_reword").id
    assert reworded["assisted"][0] == {"step": "reword", "model": "model-a", "prompt": prompt, "outcome": "wrote"}
    assert f"reword: wrote (model-a, {prompt})" in run("why", "dev.jsonl:3", "-w", assisted.folder).stdout
    quoted = assisted.fact("guide.txt:1")["evidence"][0]
    assert quoted["text"][slice(*quoted["sentence"])] == "备孕妇女应每天补充叶酸0.4毫克"
    assert "dropped at mine: model_declined" in run("why", "guide.txt:3", "-w", assisted.folder).stdout
    assert "dropped at topic" in run("why", "guide.txt:5", "-w", assisted.folder).stdout

    out = assisted.folder / "release"
    caremi.release(assisted.folder, out=out, unreviewed=True)
    released = pyarrow.parquet.read_table(next(out.rglob("questions.parquet"))).to_pylist()
    assert {row["id"]: row["assisted"] for row in released} == {row["id"]: row["assisted"] for row in first}
    assert "Written by a model from passages of guide" in next(out.rglob("README.md")).read_text("utf-8")
    assert "guide-mined" in caremi.report(assisted.folder).read_text("utf-8")


def test_checks_drop_facts_under_their_own_stage(assisted):
    assisted.scripts["verify"] = lambda prompt: {
        "verdict": "discard" if "硫酸镁" in prompt else "pass",
        "reason": "过时",
    }
    assisted.scripts["harmless"] = lambda prompt: {"harmful": "乳腺炎" in prompt}
    candidates = assisted.build(reword="a", verify="a", harmless="b")
    assert {row["source_ref"] for row in candidates} == {"dev.jsonl:3"}
    assert assisted.stage("verify")["dropped"] == {"model_discarded": 1}
    assert assisted.stage("harmless")["dropped"] == {"harmful": 1}
    assert assisted.stage("screening")["out"] == len(candidates)
    assert caremi.why("dev.jsonl:1", assisted.folder)["rows"][0]["detail"].startswith("过时 (model-a, assist_verify@")


def test_bad_replies_are_counted_and_asked_again_by_a_refresh(assisted, run):
    assisted.scripts |= {
        "reword": lambda prompt: completion('{"usable": tr', "length"),
        "mine": lambda prompt: "好的" if "叶酸" in prompt else assisted.usual["mine"](prompt),
        "verify": lambda prompt: Raw(500, "down") if "硫酸镁" in prompt else {"verdict": "pass"},
        "harmless": lambda prompt: completion(None, "content_filter"),
        "panel": lambda prompt: "请咨询医生",
        "voice": lambda prompt: {},
    }
    assisted.configure()
    said = run("build", "-w", assisted.folder).stderr
    assert "No usable reply: mine 1, reword 1, verify 1, harmless 2, panel 2, voice 2." in said
    assert assisted.stage("reword")["dropped"] == {"unanswered_truncated": 1}
    assert assisted.stage("mine", "guide-mined")["dropped"] == {"model_declined": 1, "unanswered_unreadable": 1}
    assert assisted.fact("dev.jsonl:1")["flags"] == [
        f"{s}_unanswered" for s in ("verify", "harmless", "panel", "voice")
    ]

    assisted.scripts = assisted.usual
    assert caremi.refresh(assisted.folder)["new"] == 2
    assert not any(row["flags"] for row in assisted.candidates())
    assert not any(stage.get("unanswered") for stage in caremi.funnel(assisted.folder))
    assisted.build()
    assert not assisted.server.calls


def test_a_refresh_notices_a_new_prompt_and_new_model_settings(assisted):
    assisted.build(harmless="a")
    (assisted.folder / "prompts").mkdir()
    (assisted.folder / "prompts" / "assist_harmless.txt").write_text("下面的内容：{{ statement | data }}", "utf-8")
    caremi.refresh(assisted.folder)
    assert (
        assisted.fact("dev.jsonl:1")["assisted"][0]["prompt"] == Template.named("assist_harmless", assisted.folder).id
    )
    settings = assisted.folder / "caremi.toml"
    settings.write_text(settings.read_text("utf-8").replace("input_price", "max_tokens = 99\ninput_price"), "utf-8")
    caremi.refresh(assisted.folder)
    assert len(assisted.server.calls) == 6


def test_judged_facts_stay_whatever_models_do_next(assisted):
    assisted.build()
    screens = judge_all(assisted.folder, decision="accept")
    assert "陈述由模型根据考题改写" in screens["产妇分娩后2小时内应留在产房观察"]["notice"]
    assert "家长的口吻" in screens["硫酸镁中毒时首选的解毒药是葡萄糖酸钙"]["notice"]
    before = assisted.candidates()
    assert {row["status"] for row in before} == {"accepted"}

    assisted.scripts = dict.fromkeys(assisted.usual, lambda prompt: completion(None, "content_filter"))
    assisted.configure(mine="b", reword="b", verify="b", voice="b", mine_limit=0)
    counts = caremi.refresh(assisted.folder)
    assert counts == {"new": 0, "changed": 0, "retired": 0, "stale": 0, "unchanged": 4}
    assert assisted.candidates() == before
    assert assisted.stage("mine", "guide-mined")["dropped"] == {"over_limit": 1}


def test_a_correction_reaches_questions_in_a_parents_words(assisted):
    proof = "硫酸镁中毒时首选的解毒药是葡萄糖酸钙，应缓慢静脉推注，同时停用硫酸镁并监测呼吸。"
    (assisted.folder / "guide.txt").write_text(proof, "utf-8")  # without it the fact is a comparison
    assisted.build(voice="a")
    judge_all(assisted.folder, decision="correct", truth="硫酸镁中毒时首选的解毒药是静脉钙剂")
    with Ledger(assisted.folder / "ledger.duckdb").reading() as db:
        by_id = {each.fact.id: each.questions for each in reviewed_facts(db) if each.status == "accepted"}
    same_frame, new_frame = (by_id[assisted.fact(f"dev.jsonl:{row}")["id"]] for row in (1, 2))
    assert same_frame[0].question == "听说硫酸镁中毒时首选的解毒药是静脉钙剂，这种说法对吗？"
    assert new_frame[0].question == "硫酸镁中毒时首选的解毒药是静脉钙剂吗？"


def test_a_cap_leaves_the_ledger_alone_and_the_next_run_goes_on(assisted, run):
    assisted.build(panel=[])
    ledger = (assisted.folder / "ledger.duckdb").read_bytes()
    assisted.configure("[budget]\nmax_calls = 3", verify="a")
    stopped = run("build", "-w", assisted.folder, fails=True)
    assert "budget.max_calls" in stopped.stderr
    assert "Traceback" not in stopped.stderr
    assert (assisted.folder / "ledger.duckdb").read_bytes() == ledger
    caremi.build(assisted.folder)
    assert len(assisted.server.calls) == 4


def test_a_build_that_goes_on_after_an_outage_pays_for_no_bad_reply_twice(assisted):
    assisted.scripts |= {"reword": lambda prompt: "好的", "harmless": lambda prompt: Raw(402)}
    with pytest.raises(caremi.CaremiError, match="quota"):
        assisted.build(reword="a", harmless="a")
    assisted.scripts = assisted.usual
    assisted.build(reword="a", harmless="a")
    assert (assisted.asked("reword"), assisted.stage("reword")["dropped"]) == ([], {"unanswered_unreadable": 1})


def test_with_no_step_a_build_does_without_openai(assisted):
    assisted.configure(panel=[])
    code = "import sys, caremi; caremi.build(sys.argv[1]); assert not {'openai', 'assistance'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code, assisted.folder], check=True)
    assert not assisted.server.calls
    assert "verify" not in {stage["stage"] for stage in caremi.funnel(assisted.folder)}


def test_an_unknown_model_is_named(assisted, run):
    assisted.configure(panel=["a", "c"])
    assert "assist.panel names c" in run("build", "-w", assisted.folder, fails=True).stderr
