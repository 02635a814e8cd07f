"""Why was this lost? The report and `why` answer, and the report stays safe to share."""

import json

import pytest
from playwright.sync_api import expect

import caremi
from caremi.flows import launch
from caremi.inputs.release_folders import read_release
from caremi.releases.report.sharing import without_places
from caremi.schemas.review import Verdict
from tests.releases.test_leaks import close_the_file, page_text

pytestmark = pytest.mark.slow
OPTIONS = {"A": "叶酸", "B": "维生素C", "C": "以上都是"}


def add_exam(workspace, *rows):
    (workspace / "own.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with (workspace / "caremi.toml").open("a") as settings:
        settings.write('\n[[sources]]\nformat = "exam"\npath = "own.jsonl"\n')
    caremi.build(workspace)


def stages_of(workspace, name, unit):
    return [stage for stage in caremi.funnel(workspace) if (stage["stage"], stage["unit"]) == (name, unit)]


def test_a_dropped_row_can_be_read_in_why_and_in_the_report(workspace, run, open_report):
    stems = ["孕妇应补充\x1b[2J<script>x()</script>", "痛风急性发作首选", "备孕妇女可以补充的是"]
    rows = [
        {"question": stem, "options": OPTIONS, "answer": key, "author": "王医生"}
        for stem, key in zip(stems, "EAC", strict=True)
    ]
    add_exam(workspace, *rows)
    told = [caremi.why(f"own.jsonl:{number}", workspace)["rows"][0] for number in (1, 2, 3)]
    assert [row["stage"] for row in told] == ["read", "topic", "statements"]
    assert all(stem in row["text"] and "B. 维生素C" in row["text"] for stem, row in zip(stems, told, strict=True))
    printed = run("why", "own.jsonl:1", "-w", workspace).output
    assert ("孕妇应补充" in printed, "matches none of the options" in printed, "\x1b" in printed) == (True, True, False)
    assert caremi.why("cpubmed.txt:53", workspace)["rows"][0]["text"] == "痛风 | 药物治疗 | 别嘌醇"

    page, troubles = open_report(workspace)
    total = page.locator("#reasons .total", has_text="key names options")
    total.evaluate("node => node.parentElement.open = true")
    total.locator("summary").click()
    total.get_by_role("link", name="exam").click()
    expect(page.locator(".reason[open] p")).to_contain_text("means nothing without the options")
    expect(page.locator(".reason[open] blockquote")).to_be_in_viewport()
    expect(page.locator(".reason[open] blockquote")).to_contain_text(stems[2])
    of_graph = page.locator(".funnel", has_text="cpubmed.txt").locator(".reason")
    assert all(
        " | " in text or "\\t" in text or "unsupported" in text or "duplicate" in text
        for text in of_graph.all_text_contents()
    )
    assert page.locator(".reason:not(:has(blockquote))").count() == 1  # BIOS's off-topic rows, which are only numbers
    assert "王医生" not in page.content()
    assert troubles == []


def test_no_example_tells_of_a_private_fact(reviewed, tmp_path):
    caremi.release(reviewed, out=tmp_path / "v1", private_share=0.5)
    private = [row for row in read_release(tmp_path / "v1-private") if row["kind"] == "open"]
    told = [caremi.why(row["source_ref"], reviewed)["rows"][0]["text"] for row in private]
    stem = next(text for text in told if text).splitlines()[0].removeprefix("question: ")
    harmless = "痛风用药见 /home/li/notes/a.txt 或问 li@example.org"
    add_exam(reviewed, *({"question": text, "options": OPTIONS, "answer": "E"} for text in (stem, harmless)))
    safe, full = (page_text(caremi.report(reviewed, private=wanted)) for wanted in (False, True))
    for secret in (stem, "own.jsonl:1", "/home/li", "li@example.org"):
        assert (secret in safe, secret in full) == (False, True)
    assert "痛风用药见" in safe


def test_a_note_is_shown_without_what_may_not_be_shared(workspace, judge):
    close_the_file(workspace)
    caremi.build(workspace)
    quoted = []

    def rule(fact, _):
        closed = [each.text for each in fact.evidence if each.corpus == "closed" and len(each.text) > 60]
        quoted.extend(closed[:1])
        return Verdict(
            decision="reject", reason="other", note=f"原文：{closed[0]}" if closed else "请问 li@example.org"
        )

    judge(workspace, rule)
    caremi.refresh(workspace)
    safe, full = (page_text(caremi.report(workspace, private=wanted)) for wanted in (False, True))
    assert quoted
    for secret in ("原文：", "li@example.org"):
        assert (secret in safe, secret in full) == (False, True)
    assert "请问 [address]" in safe


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("5 mg /kg/d", None),
        ("血压/心率/体温", None),
        ("见/home/li/a.txt", "见…/a.txt"),
        ("见C:\\Users\\li\\a.txt", "见…/a.txt"),
        ("电话13812345678", "电话[address]"),
    ],
)
def test_places_are_hidden_and_doses_are_not(text, shown):
    assert without_places(text) == (shown or text)


def test_the_report_says_that_the_last_refresh_failed(workspace, judge, monkeypatch):
    source = workspace / "data/medqa.jsonl"
    source.rename(source.with_suffix(".moved"))
    with pytest.raises(caremi.CaremiError) as raised:
        caremi.refresh(workspace)
    judge(workspace)  # a later run, which reads no source
    safe, full = (caremi.report(workspace, private=wanted).read_text() for wanted in (False, True))
    assert all(told in safe for told in ("The last refresh failed", "at medqa.jsonl", "UTC (run 1,", "last pull"))
    assert (str(workspace) in safe, raised.value.cause in safe, raised.value.cause in full) == (False, False, True)

    source.with_suffix(".moved").rename(source)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(launch, "is_up_to_date", lambda *_: exit())
        caremi.refresh(workspace)
    assert "The last refresh has not finished" in caremi.report(workspace).read_text()
    caremi.refresh(workspace)
    assert "The last refresh" not in caremi.report(workspace).read_text()


def test_what_waits_is_no_drop_and_a_correction_strikes_nothing(workspace, judge, open_report):
    chosen = next(row for row in caremi.candidates(workspace) if row["kind"] == "mcq")
    corrected = Verdict(decision="correct", truth="新生儿出生后应尽早开奶", falsehood="")
    judge(workspace, lambda fact, _: corrected if fact.id == chosen["fact_id"] else None)
    caremi.refresh(workspace)
    facts, questions = (stages_of(workspace, "review", unit) for unit in ("facts", "questions"))
    assert [reason for stage in facts + questions for reason in stage["dropped"]] == ["lost_to_correction"]
    built = stages_of(workspace, "questions", "facts")
    assert [each["in"] + each["waiting"]["not_sent"] for each in facts] == [each["out"] for each in built]
    assert [each["waiting"] for each in stages_of(workspace, "release", "facts")] == [{"not_released": 1}]
    page, _ = open_report(workspace)
    expect(page.locator("#reasons")).not_to_contain_text("not sent")
    names = page.locator(".funnel", has_text="lost to correction").locator(".stage > summary > :first-child")
    assert names.all_text_contents()[-5:] == ["screening", "review", "review", "release", "release"]


def test_a_search_marks_its_words_and_outlasts_a_reload(workspace, judge, open_report):
    chosen = next(row for row in caremi.candidates(workspace) if "硫酸镁" in row["answer"])
    rejected = Verdict(decision="reject", reason="outdated", note="新版指南已改")
    judge(workspace, lambda fact, _: rejected if fact.id == chosen["fact_id"] else None)
    caremi.refresh(workspace)
    page, troubles = open_report(workspace)
    page.fill("#filters [name=text]", chosen["fact_id"][:6])
    expect(page.locator("#list article")).to_have_count(0)
    page.fill("#filters [name=text]", "硫酸镁")
    page.select_option("#filters [name=reject_reason]", "outdated")
    page.select_option("#filters [name=rule]", chosen["shape"])
    page.reload()
    expect(page.locator("#list article")).to_contain_text(["Script's note (reject) 新版指南已改"])
    expect(page.locator("#list article")).to_have_count(1)
    assert set(page.locator("mark.hit").all_text_contents()) == {"硫酸镁"}
    page.set_viewport_size({"width": 390, "height": 800})
    page.evaluate("document.querySelectorAll('#funnel details').forEach(each => each.open = true)")
    too_wide = "nodes => nodes.filter(each => each.scrollWidth > each.clientWidth).length"
    assert page.locator("html, .funnel, article").evaluate_all(too_wide) == 0
    assert troubles == []


def test_a_claim_shows_its_reason_harm_audience_and_writer(tmp_path, open_report):
    (tmp_path / "claims.csv").write_text(
        "myth,truth,why,harm\n初乳要挤掉,初乳应该喂给宝宝,初乳富含抗体,高\n只有误区,,,\n"
    )
    sources = '[{format = "claims", path = "claims.csv"}, {format = "starter", path = "one.jsonl"}]'
    (tmp_path / "one.jsonl").write_text('{"myth": "产妇不能刷牙", "truth": "产妇可以刷牙"}')
    (tmp_path / "caremi.toml").write_text(f"sources = {sources}")
    caremi.build(tmp_path)
    assert "只有误区" in caremi.why("claims.csv:2", tmp_path)["rows"][0]["text"]
    page, _ = open_report(tmp_path)
    own, bundled = (page.locator("article", has_text=word) for word in ("初乳", "刷牙"))
    for shown in ("初乳富含抗体", "harm: high", "audience: parent", "Wrongly believed 初乳要挤掉"):
        expect(own).to_contain_text(shown)
    expect(own).not_to_contain_text("model-written")
    expect(bundled).to_contain_text("model-written, not accepted by an expert")
