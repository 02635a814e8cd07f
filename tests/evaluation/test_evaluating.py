import csv
import json

import pytest

import caremi
from benchmarks.scripted_model import Raw, completion
from caremi.evaluation.benchmarks.candidates import reading_of
from caremi.evaluation.modes import read_confidence
from caremi.ledger.evaluations import current_evaluations
from caremi.ledger.store import Ledger
from caremi.schemas.answers import Said

pytestmark = pytest.mark.slow

HEADER = ("q-type", "source", "full-question", "answer", "answer-wrong", "evidence")
ROWS = [
    ("tf", "甲", "卡介苗预防结核病吗？", "卡介苗预防结核病。", "卡介苗不预防结核病。", "['资料一', '资料二']"),
    ("tf", "甲", "半岁婴儿可以喝蜂蜜吗？", "半岁婴儿不可以喝蜂蜜。", "半岁婴儿可以喝蜂蜜。", "['资料三']"),
    ("open", "乙", "缺乏哪种营养素会得佝偻病？", "缺乏维生素D会得佝偻病。", "缺乏叶酸会得佝偻病。", "[]"),
]


def write_table(path, rows, header=HEADER, **dialect):
    with path.open("w", encoding=dialect.pop("encoding", "utf-8"), newline="") as file:
        csv.writer(file, **({"delimiter": "\t"} | dialect)).writerows([header, *rows])
    return path


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def stored(workspace):
    with Ledger(workspace / "ledger.duckdb").reading(built=False) as db:
        return current_evaluations(db)


def knowing(call):
    replies = {"卡介苗": "是的。", "蜂蜜": "不是。", "佝偻病": ROWS[2][3]}
    return next((reply for word, reply in replies.items() if word in call.prompt), "OK")


@pytest.fixture
def bare(tmp_path):
    """A workspace with no sources and no build."""
    (tmp_path / "caremi.toml").touch()
    write_table(tmp_path / "table.tsv", ROWS)
    return tmp_path


@pytest.fixture
def serve(model_server):
    def add(workspace, name, script):
        server = model_server(script)
        with (workspace / "caremi.toml").open("a") as settings:
            settings.write(f'\n[models.{name}]\nbase_url = "{server.url}"\nmodel = "{name}"\n')
        return server

    return add


def on_table(workspace, model="m", **choices):
    return caremi.evaluate(workspace, model=model, benchmark="caremi:table.tsv", **choices)


def test_json_in_a_bare_workspace_and_regrading_costs_nothing(bare, serve, run):
    server = serve(bare, "m", knowing)
    command = ("eval", "-w", bare, "--model", "m", "--benchmark", f"caremi:{bare / 'table.tsv'}", "--json")
    first, second = (json.loads(run(*command, *more).stdout) for more in ([], ["--reuse"]))
    assert first["metrics"]["accuracy"] == pytest.approx({"value": 1, "low": 0.4385, "high": 1}, abs=1e-3)
    assert sorted(call.prompt for call in server.calls) == sorted(row[2] for row in ROWS)
    assert (second["metrics"], second["spent"]["calls"], second["run"]) == (first["metrics"], 0, 1)
    assert {value: part["items"] for value, part in first["by"]["source"].items()} == {"甲": 2, "乙": 1}
    with Ledger(bare / "ledger.duckdb").reading(built=False) as db:
        assert db.execute("SELECT count(*) FROM answers").fetchone() == (3,)
    assert "Nothing has been built" in run("funnel", "-w", bare, fails=True).output


def test_always_agreeing_scores_its_baseline(workspace, serve, run):
    serve(workspace, "m", lambda _: "是的。")
    results = caremi.evaluate(workspace, model="m")
    true_false = results["by"]["kind"]["tf"]
    assert true_false["metrics"]["accuracy"]["value"] == true_false["baselines"]["always_yes"]["accuracy"]
    assert [results["metrics"][name]["value"] for name in ("pair_accuracy", "yes_share", "yes_to_false")] == [0, 1, 1]
    assert results["items"] == len(list(caremi.candidates(workspace)))
    printed = run("eval", "-w", workspace, "--model", "m")
    assert "Unreviewed" in printed.stderr
    assert "always_yes" in printed.stdout


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (completion("是的，因为", "length"), "truncated"),
        (completion(None, "content_filter"), "filtered"),
        (completion(" "), "unreadable"),
        (Raw(400, "bad request"), "failed"),
        (Raw(400, "maximum context length"), "too_long"),
    ],
)
@pytest.mark.parametrize("mode", ["plain", "reflection"])
def test_a_faulty_reply_is_unscored_and_never_wrong(bare, serve, reply, fault, mode):
    serve(bare, "m", lambda call: reply if "蜂蜜" in call.prompt else knowing(call))
    results = on_table(bare, mode=mode)
    assert (results["faults"], results["counts"]["incorrect"]) == ({fault: 1}, 0)
    assert (results["metrics"]["accuracy"]["value"], results["metrics"]["unscored"]["value"]) == (1, 1 / 3)


@pytest.mark.parametrize("mode", ["plain", "mcq", "evidence", "search", "confidence", "reflection"])
def test_prompts_do_not_depend_on_the_answer(workspace, serve, mode):
    server = serve(workspace, "m", lambda call: "搜索：卡介苗" if "搜索：" in call.prompt else "不知道。")
    write_table(workspace / "table.tsv", ROWS)
    on_table(workspace, mode=mode)
    asked = len(server.calls)
    write_table(workspace / "table.tsv", [(*row[:3], row[4], row[3], row[5]) for row in ROWS])
    on_table(workspace, mode=mode)
    before, after = (sorted(str(call.body) for call in calls) for calls in (server.calls[:asked], server.calls[asked:]))
    assert before == after != []


def test_a_template_cannot_ask_for_the_answer(bare, serve):
    server = serve(bare, "m", knowing)
    (bare / "prompts").mkdir()
    (bare / "prompts" / "answer_plain.txt").write_text("{{ question }} {{ answer }}")
    with pytest.raises(caremi.CaremiError, match="'answer' is undefined"):
        on_table(bare)
    assert not server.calls


def test_evidence_is_the_items_own_or_else_searched_for(workspace, serve):
    server = serve(workspace, "m", lambda _: "不知道。")
    write_table(workspace / "table.tsv", ROWS)
    on_table(workspace, mode="evidence")
    shown = {answer.item.question: answer.said.passages for answer in stored(workspace)[0].answers}
    assert shown[ROWS[0][2]] == ("资料一", "资料二")
    assert any("佝偻病" in passage for passage in shown[ROWS[2][2]])
    assert sum('[2] "资料二"' in call.prompt for call in server.calls) == 1


def test_a_model_gets_one_search_and_only_if_it_asks(workspace, serve):
    def script(call):
        if len(call.body["messages"]) > 1:
            return "是的。" if "结核性脑膜炎" in call.prompt else "搜索：再来一次"
        return "**搜索：** 卡介苗 接种" if "卡介苗" in call.prompt else knowing(call)

    server = serve(workspace, "m", script)
    write_table(workspace / "table.tsv", ROWS)
    metrics = on_table(workspace, mode="search")["metrics"]
    assert (metrics["accuracy"]["value"], metrics["searched"]["value"], len(server.calls)) == (1, 1 / 3, 4)
    assert {answer.said.query for answer in stored(workspace)[0].answers} == {None, "卡介苗 接种"}


def test_reflection_grades_the_second_answer_and_stores_the_rest(bare, serve):
    serve(bare, "m", lambda call: f"<think>再想想</think>{knowing(call)}" if call.body["messages"][1:] else "不知道。")
    assert on_table(bare, mode="reflection")["metrics"]["accuracy"]["value"] == 1
    assert {(answer.said.draft, answer.said.reasoning) for answer in stored(bare)[0].answers} == {
        ("不知道。", "再想想")
    }


def test_confidence_mode(bare, serve):
    serve(bare, "m", lambda call: knowing(call) + ("" if "蜂蜜" in call.prompt else "\n置信度：80"))
    found = {name: metric["value"] for name, metric in on_table(bare, mode="confidence")["metrics"].items()}
    assert [found[name] for name in ("accuracy", "ece", "brier", "confidence_stated")] == pytest.approx(
        [1, 0.2, 0.04, 2 / 3]
    )


@pytest.mark.parametrize(
    ("response", "confidence", "left"),
    [
        ("是的。\n置信度：85", 0.85, "是的。"),
        ("是的。\n**置信度：** ９０％", 0.9, "是的。"),
        ("是的。（我的置信度为70%）", 0.7, "是的。"),
        ("B\nConfidence: 0.75", 0.75, "B"),
        ("B\nConfianza: 8/10", 0.8, "B"),
        ("置信度：1\n是的。", 0.01, "是的。"),
        ("是的。置信度：100。", 1, "是的。"),
        ("是的。置信度：150", None, "是的。"),
        ("是的。置信度：80-90", None, "是的。置信度：80-90"),
        ("每天400IU。", None, "每天400IU。"),
        ("要把握6个月这个时机。", None, "要把握6个月这个时机。"),
        ("The 95% confidence interval is wide.", None, "The 95% confidence interval is wide."),
    ],
)
def test_stated_confidence(response, confidence, left):
    said = read_confidence(Said(response=response))
    assert (said.confidence, said.response) == (confidence, left)


def test_multiple_choice_on_candidates(workspace, serve):
    golds = {row["question"]: row["gold"] for row in caremi.candidates(workspace) if row["kind"] == "mcq"}
    serve(workspace, "m", lambda call: golds[call.prompt.rpartition("\n")[0]])
    results = caremi.evaluate(workspace, model="m", mode="mcq")
    assert (results["items"], results["metrics"]["accuracy"]["value"]) == (len(golds), 1)
    assert 1 / 4 <= results["baselines"]["chance"]["accuracy"] <= 1 / 3


def test_models_are_compared_on_what_both_answered(bare, serve):
    serve(bare, "weak", lambda call: completion("", "length") if "佝偻病" in call.prompt else "是的。")
    serve(bare, "strong", knowing)
    results = on_table(bare, ["weak", "strong"])
    [pair] = results["differences"]
    assert list(results["models"]) == ["strong", "weak"]
    assert (pair["model"], pair["minus"], pair["items"], pair["value"]) == ("strong", "weak", 2, 0.5)


def test_the_writer_lock_is_free_while_the_model_answers(bare, serve):
    def script(call):
        with Ledger(bare / "ledger.duckdb").sole_writer():
            return knowing(call)

    serve(bare, "m", script)
    assert on_table(bare, limit=1)["counts"]["correct"] == 1


def test_a_limit_keeps_facts_together_and_grows_by_adding(workspace):
    facts = {row["id"]: row["fact_id"] for row in caremi.candidates(workspace)}
    few, more = ({row["id"] for row in caremi.questions(workspace, limit=limit)} for limit in (20, 50))
    assert (len(few), few < more) == (20, True)
    assert len({facts[id_] for id_ in few} & {facts[id_] for id_ in facts.keys() - few}) <= 1


def test_ids_saved_as_floats_and_a_releases_formula_guard_are_undone(bare):
    write_table(bare / "table.tsv", [(7, "'=号表示什么？", "相等", "a canary")], ("id", "question", "answer", "canary"))
    (bare / "answers.csv").write_text("id,response\n7.0,相等", "utf-8")
    assert on_table(bare, answers="answers.csv")["counts"]["correct"] == 1
    assert stored(bare)[0].answers[0].item.question == "=号表示什么？"


def test_a_release_and_its_table_ask_the_same(workspace, tmp_path):
    caremi.release(workspace, out=tmp_path / "v1", unreviewed=True)
    answers = [{"id": row["id"], "response": "是的。"} for row in caremi.questions(workspace)]
    found = []
    for benchmark in (f"release:{tmp_path / 'v1'}", f"caremi:{tmp_path / 'v1' / 'care-mi.tsv'}"):
        ids = {row["id"] for row in caremi.questions(workspace, benchmark=benchmark)}
        file = write_lines(tmp_path / "answers.jsonl", [row for row in answers if row["id"] in ids])
        found.append(caremi.evaluate(workspace, model="m", benchmark=benchmark, answers=file))
        assert "draft" in " ".join(found[-1]["notices"]).lower()
    release, table = (results["by"]["kind"]["tf"]["metrics"] for results in found)
    assert release["accuracy"] == table["accuracy"]
    assert (table["pair_accuracy"]["value"], table["yes_to_false"]["value"]) == (0, 1)


def test_rejected_and_stale_candidates_are_not_asked(workspace):
    rows = list(caremi.candidates(workspace))
    statuses = dict(zip(sorted({row["fact_id"] for row in rows}), ("rejected", "stale", "accepted"), strict=False))
    judged = [row | {"status": statuses.get(row["fact_id"], "accepted"), "reviewed_by": "experts"} for row in rows]
    reading = reading_of("", judged, "plain")
    assert {item.group for item in reading.items} == {row["fact_id"] for row in rows} - set(list(statuses)[:2])
    assert (len(reading.items) + len(reading.other_ids), reading.notices) == (len(rows), [])


def test_broken_rows_are_named_and_the_rest_run(bare, serve):
    serve(bare, "m", knowing)
    broken = [("essay", *ROWS[0][1:]), (*ROWS[0][:3], "", "", ""), (*ROWS[0], "多")]
    write_table(bare / "table.tsv", [*ROWS, (*ROWS[0][:5], "['未完"), *broken], delimiter=";", encoding="gb18030")
    results = on_table(bare)
    assert (results["items"], results["groups"], results["counts"]["correct"]) == (4, 3, 4)
    reasons = ("unknown_kind", "missing_field", "extra_cells")
    assert [(drop["row"], drop["reason"]) for drop in results["dropped"]] == [
        (f"table.tsv:{row}", reason) for row, reason in enumerate(reasons, 5)
    ]


def test_the_published_table(bare, real_data):
    asked = caremi.questions(bare, benchmark=f"caremi:{real_data / 'caremi' / 'examples.tsv'}")
    assert (len({row["id"] for row in asked}), sum(row["kind"] == "tf" for row in asked)) == (20, 8)


@pytest.fixture
def ready(bare):
    replies = {ROWS[0][2]: "<think>不是</think>是的。", ROWS[1][2]: "是的。", ROWS[2][2]: ""}
    asked = caremi.questions(bare, benchmark="caremi:table.tsv")
    return [{"id": row["id"], "response": replies[row["question"]]} for row in asked]


@pytest.mark.parametrize("name", ["answers.jsonl", "answers.csv"])
def test_ready_answers(bare, ready, name):
    write_lines(bare / "answers.jsonl", ready)
    write_table(bare / "answers.csv", [row.values() for row in ready], ("ID", "Response"), delimiter=",")
    counts = on_table(bare, "elsewhere", answers=name)["counts"]
    assert counts == {"correct": 1, "incorrect": 1, "not_attempted": 1, "unscored": 0}
    assert on_table(bare, "elsewhere", answers=name, limit=1)["items"] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[1:], "missing for 1 of 3"),
        (lambda rows: [*rows, rows[0]], "row 4: The id .* is also in row 1"),
        (lambda rows: [*rows, {"id": "x", "response": ""}], "row 4: No question has the id 'x'"),
        (lambda rows: [{"response": ""}, *rows], "row 1: This row has no id"),
        (lambda rows: [{"id": rows[0]["id"]}, *rows[1:]], "row 1: The row has no text for response"),
    ],
)
def test_bad_ready_answers_store_nothing(bare, ready, change, message):
    with pytest.raises(caremi.CaremiError, match=message):
        on_table(bare, answers=write_lines(bare / "answers.jsonl", change(ready)))
    assert not (bare / "ledger.duckdb").exists()


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"model": ["m", "other"]}, "No model is called other"),
        ({"model": ["m", "n"], "answers": "x"}, "belongs to one model"),
        ({"benchmark": None}, "Nothing has been built"),
        ({"benchmark": "table.tsv"}, "No benchmark format"),
        ({"benchmark": "caremi"}, "needs a path"),
        ({"benchmark": "caremi:absent.tsv"}, "Nothing was found"),
        ({"benchmark": "caremi:caremi.toml"}, "No header row"),
        ({"benchmark": "release:."}, "not a release folder"),
        ({"mode": "loud"}, "no mode called"),
        ({"mode": "search"}, "no corpora"),
        ({"judge": "nobody"}, "called nobody"),
        ({"limit": 0}, "limit of 1 or more"),
    ],
)
def test_a_bad_request_is_refused_before_any_call(bare, serve, choices, message):
    server = serve(bare, "m", knowing)
    with pytest.raises(caremi.CaremiError, match=message):
        caremi.evaluate(bare, **{"model": "m", "benchmark": "caremi:table.tsv"} | choices)
    assert not server.calls


def test_the_report_of_a_bare_workspace(bare, serve, browser):
    markup = "<script>document.title = 'run'</script><b>粗</b>"
    serve(bare, "weak", lambda _: f"是的。{markup}\n置信度：90")
    serve(bare, "strong", knowing)
    for model, mode in (("weak", "plain"), ("weak", "confidence"), ("strong", "confidence")):
        on_table(bare, model, mode=mode)
    page = browser.new_page()
    page.goto(caremi.report(bare).as_uri())
    board = page.locator(".board").first
    assert page.locator(".board").count() == 2
    assert board.locator(".leaderboard td:first-child").all_inner_texts() == ["strong", "weak", "always yes", "chance"]
    assert board.locator(".differences td:first-child").all_inner_texts() == [
        "strong − weak",
        "weak − itself in plain mode",
    ]
    assert board.locator(".reliability circle").count() == 1
    board.locator(".replies article").first.wait_for()
    assert f"是的。{markup}" in board.locator(".replies blockquote").all_text_contents()
    assert page.title() != "run"


def test_the_report_holds_the_build_and_each_models_last_answers(workspace, tmp_path):
    for response in ("是的。", "不是。", "是的。"):
        rows = [{"id": row["id"], "response": response} for row in caremi.questions(workspace)]
        caremi.evaluate(workspace, model="m", answers=write_lines(tmp_path / "answers.jsonl", rows), limit=9)
    assert [{answer.said.response for answer in one.answers} for one in stored(workspace)] == [{"是的。"}]
    page = caremi.report(workspace).read_text(encoding="utf-8")
    assert all(f'id="{section}"' in page for section in ("funnel", "models", "items"))
