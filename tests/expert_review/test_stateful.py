"""Random histories of a review, driven through the public API and judged by `oracle`.

A failure prints its steps, and comes again with the same seed. For a longer search:

    STATEFUL_SEED=7 STATEFUL_EXAMPLES=200 pytest tests/expert_review/test_stateful.py -k fake
"""

import csv
import json
import os
import shutil
import sys
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import caremi
from benchmarks.label_studio import administrator, form_result, sign_up
from caremi.ledger.store import Ledger
from tests.expert_review import oracle
from tests.expert_review.fake_label_studio import FakeLabelStudio, serving

pytestmark = pytest.mark.slow

# By topic: wordings of one question, answers that exclude each other, and wrong options.
TOPICS = {
    "前囟": (
        ["婴儿前囟最迟闭合的年龄是", "婴儿前囟最迟闭合的年龄是（ ）", "婴儿前囟最迟应闭合的年龄是"],
        ["2岁", "3岁", "4岁"],
        ["6岁", "7岁", "8岁", "9岁", "10岁"],
    ),
    "叶酸": (
        ["备孕妇女每天应补充叶酸的剂量是", "备孕妇女每天应补充叶酸的剂量是：", "备孕妇女每日应补充叶酸的剂量是"],
        ["0.4mg", "0.8mg", "0.2mg"],
        ["4g", "40mg", "400mg", "8g", "90mg"],
    ),
}
UNCHANGING = ["足月胎盘的直径约为", "18cm", "8cm", "38cm", "48cm", "A"]
FIRST_ROWS = {topic: {"topic": topic, "wording": 0, "key": 0, "distractors": 0} for topic in TOPICS}
REFUSALS = ("No fact", "Every fact fell into the private split", "facts on offer are withheld")

people = st.integers(0, 3)
picks = st.sampled_from(range(12))
answers = st.sampled_from(["accept", "outdated", "correct", "strike", "skip", "take", "recorrect", *oracle.REASONS])
scripts = st.lists(answers, max_size=4)
doings = st.lists(
    st.tuples(st.just("work"), people, scripts)
    | st.tuples(st.just("submit_a_page_left_open"), st.lists(people, min_size=1, max_size=2), picks, answers)
    | st.tuples(st.just("change_a_verdict"), picks, answers.filter(lambda answer: answer != "skip"), st.booleans()),
    min_size=1,
    max_size=3,
)
edits = st.tuples(st.sampled_from(["distractors", "key", "wording", "distractors"]), st.sampled_from([1, 2, 0]))


@dataclass
class Known:
    """What one ledger has been told. It goes back with the ledger when that is restored."""

    heard: dict = field(default_factory=dict)  # by annotation
    unbound: list = field(default_factory=list)
    sheets: set = field(default_factory=set)


@dataclass
class Bench:
    folder: Path
    rows: dict = field(default_factory=lambda: deepcopy(FIRST_ROWS))
    absent: frozenset = frozenset()
    experts: int = 2
    known: Known = field(default_factory=Known)
    secrets: set = field(default_factory=set)
    backup: tuple | None = None

    def back_up(self):
        self.backup = (self.folder / "ledger.duckdb").read_bytes(), deepcopy(self.known)

    def write(self):
        lines = [["题干", "A", "B", "C", "D", "答案"], UNCHANGING]
        for row in (row for name, row in self.rows.items() if name not in self.absent):
            stems, keys, wrong = TOPICS[row["topic"]]
            lines.append([stems[row["wording"]], keys[row["key"]], *wrong[row["distractors"] :][:3], "A"])
        with (self.folder / "exam.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(lines)
        review = f"[review]\nexperts = {self.experts}\nmax_age_days = 100000"
        sources = 'sources = [{format = "exam", path = "exam.csv"}]'
        (self.folder / "caremi.toml").write_text(f'topic = "all"\n{sources}\n{review}')


class Review(RuleBasedStateMachine):
    def __init__(self, folder, experts, admin):
        super().__init__()
        self.people, self.admin, self.moments = experts, admin, count()
        self.bench, self.other = Bench(folder), None
        self.projects, self.tasks = {}, {}  # the tasks that the server should hold, by number
        self.pages = []  # every task that was ever there, as it was fetched
        self.given = {}  # the annotations that the server should hold: the page and what was said

    @initialize(experts=st.sampled_from([2, 1]), share=st.sampled_from([0.5, 0]), alone=st.booleans(), script=scripts)
    def begin(self, experts, share, alone, script):
        self.bench.back_up()
        self.bench.experts = experts
        self.bench.write()
        self.release_and_report(draft=True, share=share)
        if alone:
            self.push()
        else:
            self.add_or_remove_a_row("rival", wording=2, meanwhile=())
        self.push(meanwhile=[("work", 0, script)])

    # What a data engineer does. `meanwhile` is what experts have done since the last command.

    @rule(topic=st.sampled_from(list(TOPICS)), edit=edits, afresh=st.booleans(), meanwhile=doings)
    def edit_a_row(self, topic, edit, afresh, meanwhile):
        self.bench.rows[topic][edit[0]] = edit[1]
        self.rebuild(afresh)
        self.push(meanwhile)

    @rule(name=st.sampled_from(["rival", *TOPICS, "rival"]), wording=st.sampled_from([2, 0]), meanwhile=doings)
    def add_or_remove_a_row(self, name, wording, meanwhile):
        if name in self.bench.rows:
            self.bench.absent ^= {name}
        else:
            self.bench.rows[name] = {"topic": "前囟", "wording": wording, "key": 1, "distractors": 0}
        self.rebuild()
        self.push(meanwhile)

    @rule(experts=st.integers(1, 3), meanwhile=doings)
    def ask_for_experts(self, experts, meanwhile):
        self.bench.experts = experts
        self.bench.write()
        self.pull(meanwhile)

    @rule(meanwhile=doings, limit=st.sampled_from([None, 0, 1]))
    def push(self, meanwhile=(), limit=None):
        self.let_experts(meanwhile)
        self.projects = caremi.review_push(self.bench.folder, limit=limit)["projects"]
        self.hear()

    @rule(meanwhile=doings)
    def pull(self, meanwhile):
        self.let_experts(meanwhile)
        caremi.review_pull(self.bench.folder)
        self.hear()

    @rule(script=scripts)
    def reopen(self, script):
        caremi.review_reopen(None, self.bench.folder)
        self.push(limit=0)
        self.pull([("work", 0, script)])

    @rule(meanwhile=doings)
    def move_to_the_copy(self, meanwhile):
        if not self.other:
            self.other = deepcopy(self.bench)
            self.other.folder = shutil.copytree(self.bench.folder, self.bench.folder.with_name("copy"))
        self.bench, self.other = self.other, self.bench
        self.push(meanwhile)

    @rule(meanwhile=doings)
    def restore_the_ledger(self, meanwhile):
        """The one that it replaces becomes the backup."""
        content, known = self.bench.backup
        self.bench.back_up()
        (self.bench.folder / "ledger.duckdb").write_bytes(content)
        self.bench.known = known
        self.rebuild()
        self.push(meanwhile)

    @rule(draft=st.booleans(), share=st.sampled_from([None, 0.5, 0, 0.8]))
    def release_and_report(self, draft, share):
        bench = self.bench
        out = bench.folder.parent / f"release-{next(self.moments)}" / "out"
        try:
            splits = caremi.release(bench.folder, out=out, unreviewed=draft, private_share=share)["splits"]
        except caremi.CaremiError as error:
            if not any(refusal in str(error) for refusal in REFUSALS):
                raise
            splits = {}
        rows = {
            name: list(map(json.loads, Path(split["folder"], "questions.jsonl").read_bytes().splitlines()))
            for name, split in splits.items()
        }
        released = [row for split in rows.values() for row in split]
        assert draft or all(row["status"] == "accepted" for row in released)
        self.judge(released)
        oracle.check_one_answer(released, TOPICS)
        bench.secrets |= {row[name] for row in rows.get("private", ()) for name in ("id", "fact_id", "answer")}
        oracle.check_unseen(bench.secrets, [caremi.report(bench.folder), *filter(Path.is_file, out.rglob("*"))])

    @rule(topic=st.sampled_from(list(TOPICS)), answer=answers)
    def reuse_a_task_number(self, topic, answer):
        """An administrator deletes the newest task while two experts have it open, and a new fact takes its number."""
        number = max(self.tasks)
        self.admin.delete(f"/api/tasks/{number}/").raise_for_status()
        deleted = self.tasks.pop(number)
        self.given = {id_: (page, said) for id_, (page, said) in self.given.items() if page["id"] != number}
        self.edit_a_row(topic, ("key", (self.bench.rows[topic]["key"] + 1) % 3), afresh=False, meanwhile=())
        for person in self.people[2:]:
            self.submit(person, deleted, answer)
        self.pull(())

    # What experts do

    def let_experts(self, doings):
        for name, *arguments in doings:
            getattr(self, name)(*arguments)

    def work(self, first, script):
        """In turn, all go through both queues. They follow the script, and then accept the rest."""
        script = iter(script)
        for person in self.people[first:] + self.people[:first]:
            for project in self.projects.values():
                while (reply := person.client.get(f"/api/projects/{project}/next/")).is_success:
                    assert self.submit(person, reply.json(), next(script, "accept")), "A served task was refused"

    def submit_a_page_left_open(self, who, pick, answer):
        for person in who:
            self.submit(self.people[person], self.pages[pick % len(self.pages)], answer)

    def change_a_verdict(self, pick, answer, together):
        """`together`: all who answered that page change theirs."""
        given = [(id_, page, old) for id_, (page, old) in self.given.items() if old.decision != "skip"]
        for id_, page, old in given:
            chosen, chosen_page, _ = given[pick % len(given)]
            if id_ == chosen or (together and page["id"] == chosen_page["id"]):
                person = next(person for person in self.people if person.email == old.expert)
                said, form = self.fill_in(person, page, answer)
                person.client.patch(f"/api/annotations/{id_}/", json=form).raise_for_status()
                self.given[id_] = page, said

    def finish(self):
        """Experts who accept everything bring out whatever objection has been forgotten. Then one objects late."""
        self.push()
        self.push([("work", 0, [])])
        self.pull([("work", 2, [])])
        self.release_and_report(draft=False, share=0)
        for page in self.pages[:3]:
            self.submit(self.people[3], page, "wrong_answer")
        self.pull(())

    def submit(self, person, page, answer):
        said, form = self.fill_in(person, page, answer)
        reply = person.client.post(f"/api/tasks/{page['id']}/annotations/", json=form)
        assert not reply.is_server_error, reply.text
        if reply.is_success:
            self.given[reply.json()["id"]] = page, said
        return reply.is_success

    def fill_in(self, person, page, answer):
        data, adjudicates = page["data"], page["project"] == self.projects["third"]
        decision, fields, said = "accept", {}, {"decision": "accept", "truth": data["truth"]}
        keys = next((keys for topic, (_, keys, _) in TOPICS.items() if topic in data["truth"]), None)
        if answer in oracle.REASONS:
            decision, fields = "reject", {"reason": [answer]}
            said |= {"decision": "reject", "reason": answer}
        elif answer == "skip" and not adjudicates:
            said["decision"] = "skip"
        elif answer == "strike":
            said["struck"] = data["questions"][-1]["value"]
            fields = {"struck": [said["struck"]]}
        elif answer == "take" and data.get("corrections"):
            decision, taken = min(data["corrections"].items())
            said |= {"decision": "correct", "truth": taken["truth"]}
        elif answer in ("correct", "recorrect", "take") and keys:
            old = next(key for key in keys if key in data["truth"])
            new = keys[keys.index(old) - (1 if answer == "recorrect" else 2)]
            said |= {"decision": "correct", "truth": data["truth"].replace(old, new)}
            decision, fields = "correct", {"new_truth": said["truth"]}
        result, skipped = form_result(decision, sheet=data["sheet"], **fields), said["decision"] == "skip"
        form = {"result": result[1:] if skipped else result, "was_cancelled": skipped, "lead_time": 5}
        return oracle.Said(person.email, data, adjudicates, next(self.moments), **said), form

    # What must hold

    def rebuild(self, afresh=False):
        self.bench.write()
        if afresh:
            caremi.build(self.bench.folder)
        else:
            caremi.refresh(self.bench.folder, confirm=True)
        self.judge_candidates()

    def hear(self):
        """After a push or a pull, the server has lost nothing, and the workspace knows all that is there."""
        held = {}
        for project in self.projects.values():
            reply = self.admin.get("/api/tasks/", params={"project": project, "page_size": 1000, "fields": "all"})
            held |= {task["id"]: task | {"project": project} for task in reply.raise_for_status().json()["tasks"]}
        assert all(held.get(id_, {}).get("data") == task["data"] for id_, task in self.tasks.items()), "A task is gone"
        assert {each["id"] for task in held.values() for each in task["annotations"]} == self.given.keys()
        self.pages += [held[id_] for id_ in sorted(held.keys() - self.tasks.keys())]
        self.tasks, known = held, self.bench.known
        new = {id_: said for id_, (_, said) in self.given.items() if known.heard.get(id_) != said}
        known.heard |= new
        known.sheets |= {task["data"]["sheet"] for task in held.values()}
        known.unbound += [said for said in new.values() if said.page["sheet"] not in known.sheets]
        self.judge_candidates()

    def judge_candidates(self):
        accepted = [row for row in caremi.candidates(self.bench.folder) if row["status"] == "accepted"]
        self.judge(accepted)
        oracle.check_one_answer(accepted, TOPICS)

    def judge(self, rows):
        known = self.bench.known
        oracle.check_accepted(rows, known.heard.values(), known.unbound, self.bench.experts)

    def teardown(self):
        if self.projects and not sys.exception():
            self.finish()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("built"))
    bench.write()
    caremi.build(bench.folder)
    return bench.folder


@pytest.fixture
def explore(built, tmp_path, monkeypatch):
    def run(experts, examples, steps, reset):
        """`reset` readies the server for another history, and gives an id for its workspace."""
        server, place = experts[0].server, tmp_path / "history"
        monkeypatch.setenv("LABEL_STUDIO_URL", server.url)
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", server.token)

        @seed(int(os.environ.get("STATEFUL_SEED", "0")))
        def machine():
            shutil.rmtree(place, ignore_errors=True)
            folder = shutil.copytree(built, place / "bench")
            with Ledger(folder / "ledger.duckdb").writing() as db:  # the salt decides the private split
                db.execute("UPDATE workspace SET id = ?, salt = 'fixed'", [reset()])
            return Review(folder, experts, admin)

        chosen = settings(
            max_examples=int(os.environ.get("STATEFUL_EXAMPLES", examples)),
            stateful_step_count=steps,
            phases=[Phase.generate],  # to shorten a failing history would take hours
            suppress_health_check=list(HealthCheck),
            report_multiple_bugs=False,
        )
        with administrator(server) as admin:
            run_state_machine_as_test(machine, settings=chosen)

    return run


def test_verdicts_hold_on_a_fake_server(explore, monkeypatch):
    fake = FakeLabelStudio()
    # A reopening is dated on its sheet, so a history repeats exactly only if that clock is the server's.
    clock = SimpleNamespace(now=lambda zone: datetime.fromisoformat(fake.now()))
    monkeypatch.setattr("caremi.expert_review.fact_review.datetime", clock)
    with serving(fake) as experts:
        explore(experts, examples=3, steps=10, reset=lambda: fake.clear() or "fake")


@pytest.mark.parametrize("fixture", ["label_studio", "stock_label_studio"])
def test_verdicts_hold_on_the_real_server(explore, request, fixture):
    server, histories = request.getfixturevalue(fixture), count()
    experts = [sign_up(server, f"stateful-{name}@caremi.invalid") for name in "abcd"]
    explore(experts, examples=2, steps=5, reset=lambda: f"stateful-{next(histories)}")
