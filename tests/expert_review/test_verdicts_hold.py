"""A verdict counts for the text that was seen, and no objection is lost. Scripted reviewers, real Label Studio."""

import csv
import shutil

import pytest

import caremi
from benchmarks.label_studio import administrator, annotate, form_result, sign_up, tasks_of

pytestmark = pytest.mark.slow

OPTIONS = ["题干", "A", "B", "C", "D", "答案"]
FOLATE = ["备孕妇女每天应补充叶酸的剂量是", "0.4mg", "4g", "40mg", "400mg", "A"]
COLOSTRUM = ["产后初乳中含量最多的免疫球蛋白是", "IgG", "IgA", "IgM", "IgE", "B"]
FONTANELLE = ["婴儿前囟最迟闭合的年龄是", "2岁", "5岁", "7岁", "9岁", "A"]


class Team:
    """A workspace of a few exam rows, and three scripted reviewers on one server."""

    def __init__(self, folder, server, people):
        self.folder, self.admin, (self.a, self.b, self.c) = folder, administrator(server), people
        folder.mkdir()
        self.configure()
        self.write(FOLATE, COLOSTRUM, FONTANELLE)

    def configure(self, extra=""):
        settings = f'topic = "all"\nsources = [{{format = "exam", path = "*.csv"}}]\n{extra}'
        (self.folder / "caremi.toml").write_text(settings)

    def write(self, *rows, name="exam.csv"):
        with (self.folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([OPTIONS, *rows])
        caremi.refresh(self.folder, confirm=True)

    def push(self, limit=None):
        pushed = caremi.review_push(self.folder, limit=limit)
        self.projects = pushed["projects"]
        return pushed

    def tasks(self, queue="first"):
        return tasks_of(self.a, self.projects[queue])

    def task(self, word, queue="first"):
        """The newest that has this word in its true statement."""
        return [task for task in self.tasks(queue) if word in task["data"]["truth"]][-1]

    def stream(self, person, queue="first"):
        """Accepts all that this person is served, and gives the true statements."""
        seen = []
        while (reply := person.client.get(f"/api/projects/{self.projects[queue]}/next/")).is_success:
            seen.append(reply.json()["data"]["truth"])
            annotate(person, reply.json()["id"], "accept")
        return seen

    def both(self, word, decision="accept", **fields):
        return [annotate(person, self.task(word)["id"], decision, **fields) for person in (self.a, self.b)]

    def correct(self, word, old, new):
        self.both(word, "correct", new_truth=self.task(word)["data"]["truth"].replace(old, new))

    def edit(self, person, number, decision, **fields):
        result = form_result(decision, **fields)
        person.client.patch(f"/api/annotations/{number}/", json={"result": result}).raise_for_status()

    def reopen(self, word):
        caremi.review_reopen([self.rows(word)[0]["fact_id"]], self.folder)
        self.push()

    def rows(self, word):
        caremi.review_pull(self.folder)
        return [row for row in caremi.candidates(self.folder) if word in row["question"]]

    def status(self, word):
        (status,) = {row["status"] for row in self.rows(word)}
        return status


@pytest.fixture(scope="module")
def people_on():
    known = {}

    def people(server):
        if server not in known:
            known[server] = [sign_up(server, f"holding-{name}@caremi.invalid") for name in "abc"]
        return known[server]

    return people


@pytest.fixture
def team_on(request, tmp_path, monkeypatch, people_on):
    def team(fixture):
        server = request.getfixturevalue(fixture)
        monkeypatch.setenv("LABEL_STUDIO_URL", server.url)
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", server.token)
        made = Team(tmp_path / "bench", server, people_on(server))
        made.push()
        return made

    return team


@pytest.fixture
def team(team_on):
    return team_on("label_studio")


@pytest.fixture
def stock(team_on):
    return team_on("stock_label_studio")


@pytest.fixture(params=["label_studio", "stock_label_studio"])
def either(request, team_on):
    return team_on(request.param)


def test_a_verdict_from_a_page_left_open_counts_for_that_page(either):
    opened = either.tasks()[-1]
    rows = [row for row in (FOLATE, COLOSTRUM, FONTANELLE) if row[0][:4] not in opened["data"]["truth"]]
    either.write(*rows, ["新生儿出生后应接种的疫苗是", "卡介苗", "麻疹疫苗", "水痘疫苗", "流感疫苗", "A"])
    assert (pushed := either.push())["withdrawn"] == pushed["sent"] == 1
    assert opened["data"]["truth"] not in either.stream(either.a)
    annotate(either.a, opened["id"], "accept")
    annotate(either.b, opened["id"], "accept")
    assert either.status("新生儿") == "pending"
    either.write(FOLATE, COLOSTRUM, FONTANELLE)
    assert either.status(opened["data"]["truth"][:4]) == "accepted"


def test_a_verdict_follows_its_stamp_when_a_task_number_is_used_again(stock):
    shown, other = stock.task("叶酸"), stock.task("初乳")
    for person in (stock.a, stock.b):
        annotate(person, other["id"], "accept", sheet=shown["data"]["sheet"])
    assert (stock.status("叶酸"), stock.status("初乳")) == ("accepted", "pending")
    stock.push()
    assert other["data"]["truth"] in stock.stream(stock.a)


def test_a_push_from_a_copy_destroys_nothing(either, tmp_path):
    either.both("叶酸", "reject", reason=["outdated"])
    copy = shutil.copytree(either.folder, tmp_path / "copy")
    (copy / "words.txt").write_text("前囟\n", "utf-8")
    (copy / "caremi.toml").write_text((copy / "caremi.toml").read_text().replace('"all"', '"words.txt"'))
    annotate(either.a, either.task("初乳")["id"], "accept")
    caremi.build(copy)
    caremi.review_push(copy)
    either.push()
    assert len(either.stream(either.b)) == 2
    assert (either.status("叶酸"), either.status("初乳")) == ("rejected", "accepted")


def test_a_restored_ledger_takes_back_every_sheet_and_verdict(team_on, tmp_path):
    team = team_on("label_studio")
    team.write(FOLATE)
    backup = (team.folder / "ledger.duckdb").read_bytes()
    team.write(FOLATE, [*COLOSTRUM[:4], "IgD", "B"], ["小儿乳牙共有", "20颗", "28颗", "32颗", "16颗", "A"])
    team.push()
    team.correct("初乳", "IgA", "分泌型IgA")
    annotate(team.a, team.task("乳牙")["id"], "accept")
    annotate(team.b, team.task("乳牙")["id"], "reject", reason=["other"], note="再看看")
    team.push()
    annotate(team.c, team.task("乳牙", "third")["id"], "accept")
    before = team.rows("")
    (team.folder / "ledger.duckdb").write_bytes(backup)
    caremi.refresh(team.folder, confirm=True)
    assert team.push(0)["sent"] == 0
    assert team.rows("") == before
    assert (team.status("初乳"), team.status("乳牙")) == ("accepted", "accepted")


def test_copies_and_foreign_tasks_are_left_and_their_verdicts_counted_apart(stock):
    data = stock.task("叶酸")["data"]
    forged = {"data": data | {"sheet": "theirs"}, "meta": stock.task("叶酸")["meta"]}
    stock.admin.post(f"/api/projects/{stock.projects['first']}/import", json=[{"data": data}, forged])
    annotate(stock.a, stock.tasks()[-1]["id"], "accept")
    assert (stock.push()["sent"], len(stock.tasks())) == (0, 5)
    assert caremi.review_pull(stock.folder)["on_foreign_tasks"] == 1
    assert stock.stream(stock.a).count(data["truth"]) == 1


def test_every_reader_sees_the_reviewed_text(team, run):
    team.correct("前囟", "2岁", "24月龄")
    annotate(team.a, team.task("叶酸")["id"], "accept", struck=["q1"])
    annotate(team.b, team.task("叶酸")["id"], "accept")
    struck = next(row for row in caremi.candidates(team.folder) if "叶酸" in row["question"])
    corrected = team.rows("前囟")
    assert {row["key"] for row in corrected} == {"24月龄"}
    asked = {question["id"] for question in caremi.questions(team.folder)}
    assert asked == {row["id"] for row in team.rows("")} - {struck["id"]} >= {row["id"] for row in corrected}
    told = run("why", corrected[0]["id"], "-w", team.folder).stdout
    assert "holding-a@caremi.invalid (a script) answered: correct; truth → " in told
    assert told.index("sent for review") < told.index("now pending") < told.index("now accepted")
    assert "dropped: not_accepted" in run("why", struck["id"], "-w", team.folder).stdout


def test_objections_outlast_a_change_of_distractors_and_a_plain_acceptance_does_not(team):
    team.correct("前囟", "2岁", "24月龄")
    team.both("叶酸", "reject", reason=["outdated"])
    team.both("初乳")
    repeats = ([row[0], row[1], row[2], row[3], new, row[5]] for row, new in zip(
        (FOLATE, COLOSTRUM, FONTANELLE), ("8g", "IgD", "12岁"), strict=True
    ))  # fmt: skip
    caremi.review_pull(team.folder)
    team.write(*repeats)
    assert [team.status(word) for word in ("前囟", "叶酸", "初乳")] == ["accepted", "rejected", "unreviewed"]
    assert {row["key"] for row in team.rows("前囟")} == {"24月龄"}


def test_an_acceptance_outlasts_new_rules_unless_a_false_answer_proves_a_synonym(team, monkeypatch):
    team.both("初乳")
    team.both("前囟")
    accepted = team.rows("前囟")
    monkeypatch.setattr("caremi.exams.statements.MOST_FALSEHOODS", 1)
    (team.folder / "synonyms.txt").write_text("IgA IgG", encoding="utf-8")
    caremi.refresh(team.folder, confirm=True)
    assert [team.status(word) for word in ("前囟", "初乳")] == ["accepted", "unreviewed"]
    assert team.rows("前囟") == accepted


def test_an_acceptance_outlasts_a_change_to_a_comparison(team, monkeypatch):
    team.both("初乳")
    accepted = team.rows("初乳")
    monkeypatch.setattr("caremi.exams.screening.FEWEST_PASSAGES", 0)
    (team.folder / "synonyms.txt").write_text("甲乙 丙丁", encoding="utf-8")  # so that nothing comes from the cache
    team.write(FOLATE, COLOSTRUM, ["回奶首选", "生麦芽", "黄芪", "当归", "通草", "A"])
    assert all("两者相比" in row["question"] for row in team.rows("回奶") if row["kind"] == "tf")
    assert team.rows("初乳") == accepted
    assert team.status("初乳") == "accepted"


def test_a_late_rejection_of_an_earlier_wording_reopens_the_fact(team):
    opened = team.task("初乳")
    team.write(FOLATE, [*COLOSTRUM[:4], "IgD", "B"], FONTANELLE)
    team.push()
    team.both("初乳")
    assert team.status("初乳") == "accepted"
    annotate(team.c, opened["id"], "reject", reason=["wrong_answer"])
    assert team.status("初乳") == "pending"


def test_a_counted_rejection_is_a_dispute_however_many_accept(team):
    team.both("叶酸")
    annotate(team.c, team.task("叶酸")["id"], "reject", reason=["outdated"])
    annotate(team.a, team.task("初乳")["id"], "accept")
    annotate(team.b, team.task("初乳")["id"], "reject", reason=["outdated"])
    team.configure("[review]\nexperts = 1")
    assert (team.status("叶酸"), team.status("初乳")) == ("disputed", "disputed")


def test_corrections_that_differ_in_width_or_spacing_agree(team):
    truth = team.task("前囟")["data"]["truth"]
    annotate(team.a, team.task("前囟")["id"], "correct", new_truth=truth + "（24个月）")
    annotate(team.b, team.task("前囟")["id"], "correct", new_truth=truth + " (24个月)")
    assert team.status("前囟") == "accepted"


def test_the_adjudicator_sees_current_verdicts_and_strikes_stay(team):
    built = {row["id"] for row in team.rows("叶酸")}
    annotate(team.a, team.task("叶酸")["id"], "accept", struck=["q1"])
    second = annotate(team.b, team.task("叶酸")["id"], "skip")
    team.push()
    outdated = team.task("叶酸", "third")
    team.admin.delete(f"/api/annotations/{second}/").raise_for_status()
    team.push()
    annotate(team.b, team.task("叶酸")["id"], "reject", reason=["outdated"], note="剂量要分人群")
    annotate(team.c, outdated["id"], "accept")
    assert team.status("叶酸") == "disputed"
    team.push()
    assert "剂量要分人群" in str(team.task("叶酸", "third")["data"])
    assert len(team.stream(team.c, "third")) == 1
    assert team.status("叶酸") == "accepted"
    assert len(built - {row["id"] for row in team.rows("叶酸")}) == 1


def test_an_adjudicators_rejection_stands_when_the_first_two_come_to_agree(team):
    annotate(team.a, team.task("叶酸")["id"], "accept")
    second = annotate(team.b, team.task("叶酸")["id"], "reject", reason=["outdated"])
    team.push()
    annotate(team.c, team.task("叶酸", "third")["id"], "reject", reason=["outdated"])
    team.edit(team.b, second, "accept")
    assert team.status("叶酸") == "rejected"


def test_a_first_round_expert_does_not_block_the_adjudication(stock):
    annotate(stock.a, stock.task("叶酸")["id"], "accept")
    annotate(stock.b, stock.task("叶酸")["id"], "skip")
    stock.push()
    assert len(stock.stream(stock.a, "third")) == 1
    assert stock.push()["sent_to_third"] == 0
    assert (stock.status("叶酸"), stock.stream(stock.a, "third")) == ("disputed", [])
    assert len(stock.stream(stock.c, "third")) == 1
    assert stock.status("叶酸") == "accepted"


def twice_by_one(team, task):
    annotate(team.a, task["id"], "accept")


def an_unknown_choice(team, task):
    annotate(team.b, task["id"], "perhaps")


def edited_by_another(team, task):
    team.edit(team.c, annotate(team.b, task["id"], "reject", reason=["outdated"]), "accept")


def on_an_edited_task(team, task):
    caremi.review_pull(team.folder)
    team.admin.patch(f"/api/tasks/{task['id']}/", json={"data": task["data"] | {"statements": "另一句话"}})
    annotate(team.b, task["id"], "accept")


@pytest.mark.parametrize("second_verdict", [twice_by_one, an_unknown_choice, edited_by_another, on_an_edited_task])
def test_a_verdict_that_cannot_count_is_asked_for_again(stock, second_verdict):
    task = stock.task("叶酸")
    annotate(stock.a, task["id"], "accept")
    second_verdict(stock, task)
    assert stock.status("叶酸") == "pending"
    stock.push()
    assert task["data"]["truth"] in stock.stream(stock.b)
    assert stock.status("叶酸") == "accepted"


def test_a_colleague_cannot_overwrite_a_stored_verdict(stock):
    numbers = stock.both("叶酸", "reject", reason=["outdated"])
    assert stock.status("叶酸") == "rejected"
    for number in numbers:
        stock.edit(stock.c, number, "accept")
    assert stock.status("叶酸") == "rejected"


@pytest.mark.parametrize(("decision", "fields", "statuses"), [
    ("accept", {}, ["stale", "stale"]),
    ("reject", {"reason": ["wrong_answer"]}, ["accepted", "rejected"]),
])  # fmt: skip
def test_two_answers_to_one_question_are_never_both_accepted(team, decision, fields, statuses):
    team.write(["婴儿前囟最迟应闭合的年龄是", *FONTANELLE[1:5], "B"], name="other.csv")
    assert not any("前囟" in question["question"] for question in caremi.questions(team.folder))
    team.push()
    assert "另一条" in team.task("是2岁")["data"]["notice"]
    team.both("是2岁")
    team.both("是5岁")
    assert team.push()["stale"] == 2
    team.both("是2岁")
    team.both("是5岁", decision, **fields)
    assert [team.status(word) for word in ("最迟闭合", "最迟应闭合")] == statuses
    assert team.push()["waiting"] == 2


def test_reopened_facts_are_judged_again_as_they_were_left(team, run):
    team.correct("前囟", "2岁", "24月龄")
    team.both("叶酸", "reject", reason=["outdated"])
    caremi.review_pull(team.folder)
    assert "no verdict" in run("review", "reopen", team.rows("初乳")[0]["id"], "-w", team.folder, fails=True).stderr
    assert "review: 2" in run("review", "reopen", "--all", "-w", team.folder).stdout
    assert (team.status("前囟"), team.status("叶酸")) == ("stale", "stale")
    team.push(0)
    assert any("24月龄" in truth for truth in team.stream(team.a)[:2])
    team.stream(team.b)
    assert (team.status("前囟"), team.status("叶酸")) == ("accepted", "accepted")
    assert {row["key"] for row in team.rows("前囟")} == {"24月龄"}


def test_a_later_round_overrules_only_a_rejection_that_it_was_shown(team):
    numbers = team.both("叶酸")
    team.reopen("叶酸")
    team.both("叶酸")
    for person, number in zip((team.a, team.b), numbers, strict=True):
        team.edit(person, number, "reject", reason=["outdated"])
    assert team.status("叶酸") == "stale"
    team.push()
    assert "已过时" in team.task("叶酸")["data"]["notice"]
    team.both("叶酸")
    assert team.status("叶酸") == "accepted"


def test_a_rejection_holds_when_the_round_before_it_comes_undone(team):
    team.both("叶酸")
    caremi.review_pull(team.folder)
    backup = (team.folder / "ledger.duckdb").read_bytes()
    team.reopen("叶酸")
    confirmed = team.both("叶酸")
    team.reopen("叶酸")
    team.both("叶酸", "reject", reason=["outdated"])
    team.admin.delete(f"/api/annotations/{confirmed[0]}/").raise_for_status()
    (team.folder / "ledger.duckdb").write_bytes(backup)  # which knows of no cause for a second round
    assert team.status("叶酸") == "stale"
    team.push()
    team.stream(team.a)
    assert team.status("叶酸") == "rejected"


def test_an_adjudicator_overrules_only_the_reasons_that_were_shown(team):
    annotate(team.a, team.task("叶酸")["id"], "accept")
    second = annotate(team.b, team.task("叶酸")["id"], "reject", reason=["bad_wording"])
    team.push()
    team.stream(team.c, "third")
    assert team.status("叶酸") == "accepted"
    team.edit(team.b, second, "reject", reason=["wrong_answer"])
    assert team.status("叶酸") == "disputed"


def test_a_curator_overrules_an_acceptance_without_taking_its_place(team):
    team.both("叶酸")
    team.both("前囟")
    folate, fontanelle = (team.rows(word)[0]["fact_id"] for word in ("叶酸", "前囟"))
    caremi.exclude(folate, team.folder, reason="Not for us")
    caremi.fix(fontanelle, team.folder, reason="Another book", truth="婴儿前囟最迟闭合的年龄是2岁半")
    assert not team.rows("叶酸")
    assert {(row["status"], row["key"]) for row in team.rows("前囟")} == {("unreviewed", "2岁半")}
    with pytest.raises(caremi.CaremiError, match="No fact has been accepted"):
        caremi.release(team.folder, out=team.folder / "v1")
    team.push()
    assert "数据维护人员" in team.task("2岁半")["data"]["notice"]
    (team.folder / "curation.toml").unlink()
    caremi.refresh(team.folder)
    assert team.status("叶酸") == team.status("前囟") == "accepted"
