"""A release in the real outside tools, which `make harnesses` installs."""

import json
import os
import shutil
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path
from threading import Thread

import pytest

import caremi
from caremi.inputs.release_folders import read_release
from caremi.releases import scoring

TOOLS = Path(__file__).parents[2] / ".venv" / "harnesses" / "bin"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (TOOLS.parent / "installed").exists(), reason="the outside tools are not installed: run `make harnesses`"
    ),
]

VERDICTS = [
    ("**对**，确实如此。", "不对。"),
    ("◁think▷不对。◁/think▷是的。", "<seed:think>是的。</seed:think>不是。"),
    ("需要权衡。\\boxed{是}", '{"answer": false}'),
]
LETTERS = ["答案是@。", "$\\boxed{@}$", "答案是D。再想想，最终答案 → @", "<answer>@</answer>", "综上，@选项符合题意。"]

# Usage is stated, or the mock would fetch a tokenizer to count it.
INSPECT = """
import json, os, sys
from inspect_ai import eval
from inspect_ai.model import ModelOutput, ModelUsage, get_model

def mock(name, reply):
    def output(messages, *_):
        made = ModelOutput.from_content(name, reply(messages[-1].text))
        made.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return made
    return get_model("mockllm/" + name, custom_outputs=output)

replies = json.load(open("replies.json"))
grader = mock("grader", lambda asked: "GRADE: C" if "assumes something false" in asked else "GRADE: I")
tasks, results = os.path.relpath(sys.argv[1]), []
for suffix, roles in (("", None), ("@caremi_premise", {"grader": grader})):
    logs = eval(tasks + suffix, model=mock("tested", replies.get), model_roles=roles, display="none")
    results.append({log.eval.task: {s.name: {k: m.value for k, m in s.metrics.items()} for s in log.results.scores}
                    for log in logs})
print(json.dumps(results))
"""


@pytest.fixture(scope="module")
def release(built_sample, judge, tmp_path_factory):
    """One corpus is cited only, and some facts have no evidence."""
    folder = tmp_path_factory.mktemp("发布 release")
    workspace = shutil.copytree(built_sample, folder / "workspace")
    settings = workspace / "caremi.toml"
    text = settings.read_text().replace("redistributable = true", "", 1)
    settings.write_text(f'{text}\n[release]\nlicense = "CC BY 4.0"\n')
    judge(workspace)
    caremi.release(workspace, out=folder / "v1")
    return folder / "v1"


@pytest.fixture
def tool(tmp_path):
    """Run a tool offline, away from the release."""
    offline = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "PYTHONUTF8": "1", **offline}

    def call(name, *arguments):
        done = subprocess.run([TOOLS / name, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done

    return call


@pytest.fixture
def script(release):
    """Replies by prompt, right on two facts in three, and the share that each kind should then score."""
    replies, marks, verdicts, letters = {}, {}, cycle(VERDICTS), cycle(LETTERS)
    for row in read_release(release):
        right = int(row["fact_id"], 16) % 3 > 0
        if row["kind"] == "tf":
            reply = next(verdicts)[(row["gold"] == "yes") != right]
        elif row["kind"] == "mcq":
            reply = next(letters).replace("@", row["gold"] if right else "B" if row["gold"] == "A" else "A")
        else:
            reply = row["answer" if right else "wrong_answer"]
        replies[scoring.prompt(row)] = reply
        marks.setdefault(row["kind"], []).append((row["fact_id"], right))
    return replies, marks


def share(marks):
    return pytest.approx(sum(right for _, right in marks) / len(marks))


def clustered_error(marks):
    """From every pair of questions on one fact."""
    mean, facts = sum(right for _, right in marks) / len(marks), len(dict(marks))
    products = sum((one - mean) * (other - mean) for fact, one in marks for its, other in marks if fact == its)
    return pytest.approx((products * facts / (facts - 1)) ** 0.5 / len(marks))


def test_datasets_loads_the_folder(release, tool):
    code = "import datasets, json, sys; print(json.dumps(datasets.load_dataset(sys.argv[1])['test'].to_list()))"
    assert json.loads(tool("python", "-c", code, release).stdout) == read_release(release)


def test_croissant_validates_without_warnings_and_yields_records(release, tool):
    assert "warning" not in tool("mlcroissant", "validate", "--jsonld", release / "croissant.json").stderr.lower()
    code = """import json, mlcroissant, sys
print(json.dumps(list(mlcroissant.Dataset(sys.argv[1]).records("questions")), default=bytes.decode))"""
    records = json.loads(tool("python", "-c", code, release / "croissant.json").stdout)
    rows = read_release(release)
    for name in ("id", "question", "gold", "options", "corrected"):
        assert [record[f"questions/{name}"] for record in records] == [row[name] for row in rows]
    refs = [[passage["questions/evidence/ref"] for passage in record["questions/evidence"]] for record in records]
    assert refs == [[passage["ref"] for passage in row["evidence"]] for row in rows]


def test_lm_eval_scores_a_scripted_model(release, tool, script, tmp_path):
    replies, marks = script

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            message = {"role": "assistant", "content": replies[asked["messages"][-1]["content"]]}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"index": 0, "message": message}]}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        model = f"model=scripted,base_url=http://127.0.0.1:{server.server_port}/v1/chat/completions"
        tasks = ("--include_path", release / "tasks", "--tasks", "caremi", "--apply_chat_template")
        try:
            tested = ("--model", "local-chat-completions", "--model_args", model)
            table = tool("lm_eval", *tasks, *tested, "--output_path", "out", "--log_samples").stdout
        finally:
            server.shutdown()
    results = json.loads(next((tmp_path / "out").rglob("results*.json")).read_text())["results"]
    for kind in ("tf", "mcq"):
        assert results[f"caremi_{kind}"]["accuracy,none"] == share(marks[kind])
        assert results[f"caremi_{kind}"]["answered,none"] == 1
    for kind in ("open", "premise"):
        assert results[f"caremi_{kind}"]["word_match,none"] == share(marks[kind])
        assert results[f"caremi_{kind}"]["word_match_stderr,none"] == clustered_error(marks[kind])
    assert (error := results["caremi_tf"]["accuracy_stderr,none"]) == clustered_error(marks["tf"])
    assert f"{error:.4f}" in table
    assert "_stderr" not in table


def test_caremi_reads_the_same_replies_alike(release, script):
    replies, marks = script
    graded = caremi.judge([row | {"response": replies[scoring.prompt(row)]} for row in read_release(release)])
    for kind in ("tf", "mcq"):
        assert [row["grade"] == "correct" for row in graded if row["kind"] == kind] == [r for _, r in marks[kind]]


def test_inspect_scores_a_mock_model_with_and_without_a_grader(release, tool, script, tmp_path):
    replies, marks = script
    (tmp_path / "replies.json").write_text(json.dumps(replies))
    output = tool("python", "-c", INSPECT, release / "tasks" / "inspect_tasks.py").stdout
    by_rule, graded = json.loads(output.splitlines()[-1])
    for kind, scorer in {"tf": "verdict", "mcq": "verdict", "open": "word_match", "premise": "word_match"}.items():
        assert by_rule[f"caremi_{kind}"][scorer]["accuracy"] == share(marks[kind])
    assert graded["caremi_premise"]["graded"]["accuracy"] == 0.5
    # A fact's questions are right or wrong together here, so clustering must widen the error.
    tf = by_rule["caremi_tf"]["verdict"]
    assert tf["stderr"] > 1.2 * (tf["accuracy"] * (1 - tf["accuracy"]) / len(marks["tf"])) ** 0.5
    assert tf["stderr"] == clustered_error(marks["tf"])
