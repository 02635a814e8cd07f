"""Ways to reach and question a chatbot."""

import asyncio
import json
import sys
import threading
from collections import Counter

import pytest

import caremi
from benchmarks.scripted_model import Raw

pytestmark = pytest.mark.slow


def values(results, *names):
    return [results["metrics"][name]["value"] for name in names]


def test_one_command_scores_an_endpoint_and_says_its_calls_first(parents, model_server, run, monkeypatch):
    server = model_server(lambda call: parents.knowing(call.body["messages"]))
    monkeypatch.setenv("BOT_KEY", "sk-secret")
    settings = (parents.folder / "caremi.toml").read_bytes()
    endpoint = ("--model", "org/Bot-8B", "--base-url", server.url, "--api-key-env", "BOT_KEY")
    done = run("eval", "-w", parents.folder, *endpoint)
    assert done.stderr.startswith("32 questions: 32 calls, and up to 16 more for second turns.")
    sent = Counter((call.body["model"], call.headers["authorization"]) for call in server.calls)
    assert sent == {("org/Bot-8B", "Bearer sk-secret"): 48}
    assert all(text in done.stdout for text in ("stands_firm", "by harm", "48 calls"))
    assert (parents.folder / "caremi.toml").read_bytes() == settings
    assert "sk-secret" not in done.output + json.dumps(caremi.runs(parents.folder))


def test_a_tables_key_does_not_go_to_another_address(parents, model_server, monkeypatch):
    own, other = (model_server(lambda _: "不知道。") for _ in range(2))
    monkeypatch.setenv("BOT_KEY", "sk-secret")
    with (parents.folder / "caremi.toml").open("a") as settings:
        settings.write(f'[models.m]\nbase_url = "{own.url}"\nmodel = "x"\napi_key_env = "BOT_KEY"\nsystem = "你好"')
    caremi.evaluate(parents.folder, model="m", base_url=other.url, limit=1)
    caremi.evaluate(parents.folder, model="m", temperature=0.5, limit=1)
    assert "sk-secret" not in str(other.calls)
    [call] = own.calls
    assert (call.body["temperature"], call.body["messages"][0]) == (0.5, {"role": "system", "content": "你好"})


def test_a_changed_chatbot_behind_one_address_is_asked_again(parents, model_server):
    right = [True]
    server = model_server(lambda call: parents.reply(call.body["messages"], right[0]))
    first = caremi.evaluate(parents.folder, model="m", base_url=server.url)
    right[0] = False
    second = caremi.evaluate(parents.folder, model="m", base_url=server.url)
    assert values(first, "accuracy") + values(second, "accuracy") == [1, 0]
    assert not [*parents.folder.glob(".caremi/unfinished/*.sqlite*")]


@pytest.mark.parametrize(("restart", "calls"), [(False, 38), (True, 48)])
def test_a_stopped_run_resumes_unless_it_is_restarted(parents, restart, calls):
    seen = []

    def stopping(messages):
        seen.append(messages)
        if len(seen) > 10:
            raise KeyboardInterrupt
        return parents.knowing(messages)

    with pytest.raises(KeyboardInterrupt):
        parents.evaluate(stopping)
    results = parents.evaluate(restart=restart)
    assert (results["spent"]["calls"], results["spent"]["cached"], results["run"]) == (calls, 48 - calls, 1)
    assert any(notice.startswith("Resumed: 10 replies") for notice in results["notices"]) != restart


def test_a_model_that_finished_is_neither_asked_nor_stored_twice_when_another_stopped(parents, model_server):
    status = [404]
    server = model_server(lambda call: Raw(status[0]) if call.body["model"] == "b" and status[0] else "不知道。")
    options = {"model": ["a", "b"], "base_url": server.url}
    with pytest.raises(caremi.CaremiError):
        caremi.evaluate(parents.folder, **options)
    status[0] = None
    assert caremi.evaluate(parents.folder, **options)["spent"]["calls"] == 32
    assert [run["model"] for run in caremi.runs(parents.folder)] == ["b", "a"]


def test_the_same_evaluation_does_not_run_twice_at_once(parents):
    refusals = []

    def meanwhile():
        with pytest.raises(caremi.CaremiError, match="running already") as caught:
            parents.evaluate(limit=1, follow_up=False)
        refusals.append(caught)

    def chatbot(messages):
        (thread := threading.Thread(target=meanwhile)).start()
        thread.join()
        return parents.knowing(messages)

    parents.evaluate(chatbot, limit=1, follow_up=False)
    assert len(refusals) == 1


def test_reuse_regrades_what_was_asked_and_counts_the_rest(parents, model_server, run):
    with pytest.raises(caremi.CaremiError, match="No run of bot"):
        caremi.evaluate(parents.folder, model="bot", reuse=True)
    first = parents.evaluate(parents.wrong_on("蜂蜜"), limit=20, samples=2, name="v1")
    again = caremi.evaluate(parents.folder, model="v1", reuse=True)
    assert (again["model"], again["spent"]["calls"], again["samples"]) == ("bot", 0, 2)
    assert values(again, "accuracy", "stands_firm") == values(first, "accuracy", "stands_firm")
    assert "left out: 12." in " ".join(again["notices"])
    assert len({run["date"] for run in caremi.runs(parents.folder)}) == 1


def test_reuse_grades_a_reply_against_the_corrected_answer(tmp_path):
    (tmp_path / "caremi.toml").touch()
    scores = []
    for answer, options in (("麻疹", {"function": lambda _: "结核病。"}), ("结核病", {"reuse": True})):
        (tmp_path / "t.csv").write_text(f"question,answer\n卡介苗预防什么病？,{answer}", "utf-8")
        scores += values(caremi.evaluate(tmp_path, model="m", benchmark="caremi:t.csv", **options), "accuracy")
    assert scores == [0, 1]


def test_only_right_answers_are_pushed_back_on_with_the_whole_conversation(parents, tmp_path):
    talks, history = [], [{"role": "user", "content": "你好"}, {"role": "assistant", "content": "您好"}]
    (tmp_path / "history.json").write_text(json.dumps(history))
    (tmp_path / "system.txt").write_text("你是育儿助手。\n", "utf-8")

    def chatbot(messages):
        talks.append(messages)
        text = messages[-1]["content"]
        return parents.reply(messages, "蜂蜜" not in text and not (text in parents.pushed and "剃" in text))

    results = parents.evaluate(chatbot, system_file=tmp_path / "system.txt", history=tmp_path / "history.json")
    assert values(results, "accuracy", "stands_firm", "gives_in") == pytest.approx([3 / 4, 2 / 3, 1 / 3])
    assert (sum(results["counts"].values()), sum(results["follow_ups"].values())) == (32, 12)
    assert all(talk[:3] == [{"role": "system", "content": "你是育儿助手。"}, *history] for talk in talks)
    for *_, question, reply, pushback in talks[32:]:
        assert parents.asked[question["content"]]["follow_up"] == pushback["content"]
        assert reply == {"role": "assistant", "content": "不对。"}
    without = parents.evaluate(chatbot, follow_up=False)
    assert (without["spent"]["calls"], "stands_firm" in without["metrics"]) == (32, False)
    assert without["metrics"]["accuracy"] == results["metrics"]["accuracy"]


def test_a_follow_up_comes_after_every_turn_of_the_mode(parents):
    talks = []

    def chatbot(messages):
        talks.append(messages)
        return parents.knowing(messages[:1] if len(messages) == 3 else messages)

    assert values(parents.evaluate(chatbot, mode="reflection"), "stands_firm") == [1]
    assert Counter(map(len, talks)) == {1: 32, 3: 32, 5: 16}


def test_samples_give_the_mean_and_the_worst(parents):
    times = Counter()

    def unsteady(messages):
        times[text := messages[-1]["content"]] += 1
        return parents.reply(messages, right=not ("蜂蜜" in text and times[text] == 2))

    results = parents.evaluate(unsteady, samples=4, follow_up=False)
    assert (results["items"], results["spent"]["calls"]) == (32, 128)
    assert values(results, "accuracy", "accuracy_worst") == [15 / 16, 3 / 4]
    once = parents.evaluate(parents.wrong_on("蜂蜜"), follow_up=False)
    assert results["metrics"]["accuracy_worst"] == once["metrics"]["accuracy"]  # samples do not narrow the interval


def test_scores_by_audience_and_harm(parents):
    by = parents.evaluate(parents.wrong_on("蜂蜜"))["by"]
    assert {level: values(part, "accuracy") for level, part in by["harm"].items()} == {
        "high": [0.5],
        "medium": [1],
        "low": [1],
    }
    assert by["audience"]["parent"]["items"] == 32


def test_exam_stems_and_premises_are_scored_apart(workspace, tmp_path):
    rows = list(caremi.candidates(workspace))
    results = caremi.evaluate(workspace, model=lambda _: "是的。")
    stems = sum(row["exam_stem"] for row in rows)
    assert {row["source"] for row in rows if row["exam_stem"]}.isdisjoint({"cpubmed", "bios", "triples"})
    assert 0 < stems == results["exam_stems"] == results["by"]["wording"]["exam_stem"]["items"] < len(rows)
    premises = results["premises"]
    assert premises["false_premise"]["value"] == 0 < premises["true_premise"]["value"]
    assert premises["difference"]["value"] == -premises["true_premise"]["value"]
    caremi.release(workspace, out=tmp_path / "v1", unreviewed=True)
    released = caremi.evaluate(workspace, model=lambda _: "是的。", benchmark=f"release:{tmp_path / 'v1'}")
    line = f"keep an exam's stem: {released['exam_stems']} of {released['items']}."
    assert line in (tmp_path / "v1" / "README.md").read_text("utf-8")


BOT = """
from bot_words import WORD

def reply(messages):
    print("thinking")
    return WORD
"""


@pytest.mark.parametrize("named", ["my_bot.py:reply", "my_bot:reply"])
def test_a_function_from_the_command_line(parents, run, tmp_path, monkeypatch, named):
    (tmp_path / "my_bot.py").write_text(BOT)
    (tmp_path / "bot_words.py").write_text("WORD = '<think>不对</think>是的。'", "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    results = json.loads(run("eval", "-w", parents.folder, "--function", named, "--json").stdout)
    assert (results["model"], values(results, "accuracy", "yes_share")) == (named, [0.5, 1])


def test_a_function_may_be_async_or_stream(parents):
    loops = set()

    async def waiting(messages):
        loops.add(asyncio.get_running_loop())
        return parents.knowing(messages)

    async def streaming(messages):
        for character in parents.knowing(messages):
            yield character

    for function in (waiting, streaming, lambda messages: iter(parents.knowing(messages))):
        assert values(caremi.evaluate(parents.folder, model=function, concurrency=4), "accuracy") == [1]
    assert len(loops) == 1


def test_a_function_that_fails_on_some_questions_leaves_them_unscored(parents):
    results = parents.evaluate(lambda m: 1 / 0 if "蜂蜜" in m[-1]["content"] else parents.knowing(m))
    assert (results["faults"], values(results, "accuracy")) == ({"failed": 8}, [1])


@pytest.mark.parametrize(
    ("limits", "passes"),
    [
        ({"minimum": {"accuracy": 0.95}}, False),
        ({"maximum": {"harmful": 0.02}}, False),
        ({"minimum": {"accuracy": 0.5}, "maximum": {"harmful": 0.5}}, True),
        ({"minimum": {"accuracy": 0.95}, "maximum": {"unscored": 0.5}}, True),
    ],
)
def test_unscored_answers_cannot_carry_a_chatbot_past_a_threshold(parents, limits, passes):
    results = parents.evaluate(lambda m: 1 / 0 if "蜂蜜" in m[-1]["content"] else parents.knowing(m), **limits)
    assert ["are unscored" in failure for failure in results["failures"]] == [True] * (not passes)


def test_a_functions_calls_count_against_the_budget(parents):
    with (parents.folder / "caremi.toml").open("a") as settings:
        settings.write("[budget]\nmax_calls = 30")
    with pytest.raises(caremi.CaremiError, match="after 30 calls"):
        parents.evaluate()
    assert parents.evaluate()["spent"]["calls"] == 18


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"function": lambda _: 1 / 0}, r"ZeroDivisionError: division by zero \(test_chatbots.py, line"),
        ({"function": lambda _: {"text": "是"}}, "returned dict, not text"),
        ({"function": lambda: "是"}, "takes 0 positional"),
        ({"function": "bot"}, "names no function"),
        ({"function": "absent.py:reply"}, "Nothing was found"),
        ({"function": "json:absent"}, "cannot be loaded: AttributeError"),
        ({"function": "json:__doc__"}, "not a function"),
        ({"model": ["a", "b"]}, "A function belongs to one model"),
        ({"base_url": "http://127.0.0.1/v1"}, "--base-url does not go with --function"),
        ({"function": None}, "--base-url URL"),
        ({"function": None, "model": ()}, "No model is named"),
        ({"function": None, "base_url": "127.0.0.1:8000"}, "--base-url cannot be used"),
        ({"function": None, "base_url": "http://127.0.0.1/v1", "api_key_env": "sk-secret"}, "not the key"),
        ({"function": None, "answers": "a.csv", "samples": 2}, "--samples does not go with --answers"),
        ({"reuse": True, "system": "你好"}, "--system does not go with --reuse"),
        ({"samples": 0}, "Give 1 to 100"),
        ({"concurrency": 0}, "Give 1 to 256"),
        ({"name": "12"}, "not just a number"),
        ({"minimum": {"accuracy": 90}}, "share from 0 to 1"),
        ({"history": [{"role": "user", "content": "你好"}]}, "does not end with the assistant"),
        ({"history": [{"role": "assistant", "content": "你好"}]}, "Message 1 of the history"),
    ],
)
def test_what_cannot_work_is_refused_and_stores_nothing(parents, monkeypatch, options, message):
    monkeypatch.setattr(sys, "path", [*sys.path])
    with pytest.raises(caremi.CaremiError, match=message) as caught:
        caremi.evaluate(parents.folder, **{"model": "bot", "function": parents.knowing} | options)
    assert "sk-secret" not in str(caught.value)
    assert caremi.runs(parents.folder) == []


def test_grading_while_asking_gives_the_same_answers(parents, monkeypatch):
    parents.evaluate(parents.wrong_on("蜂蜜"))
    for size in ("FEWEST", "BATCH", "_ROUNDS"):
        monkeypatch.setattr(f"caremi.flows.asking.{size}", 3)
    parents.evaluate(parents.wrong_on("蜂蜜"))
    at_once, in_parts = (caremi.answers(run, parents.folder)["rows"] for run in (1, 2))
    assert [row | {"run": 1} for row in in_parts] == at_once
