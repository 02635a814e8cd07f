import base64
import gzip
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import caremi
from caremi import CaremiError
from caremi.inputs.release_folders import read_release
from caremi.ledger.reviewed import reviewed_facts
from caremi.releases import contents
from caremi.releases.quoting import Quotations
from caremi.schemas.review import Verdict
from tests.releases.test_release import cells, edit_settings, facts_in, texts

pytestmark = pytest.mark.slow


def page_text(path):
    """With what the page would unpack."""
    page = path.read_text()
    packed = re.findall(r'octet-stream">([^<]+)<', page)
    return "".join([page, *(gzip.decompress(base64.b64decode(block)).decode() for block in packed)])


def traces(rows, text):
    return [row["id"] for row in rows if any(row[part] in text for part in ("id", "fact_id", "question"))]


def answer_wrongly(workspace, model="made-up", benchmark=None):
    rows = read_release(benchmark) if benchmark else caremi.candidates(workspace)
    replies = ({"id": row["id"], "response": "不是。" if row["gold"] == "yes" else "是的。"} for row in rows)
    (answers := workspace / "answers.jsonl").write_text("\n".join(map(json.dumps, replies)))
    caremi.evaluate(workspace, model=model, answers=answers, benchmark=benchmark and f"release:{benchmark}")


@pytest.fixture
def private(reviewed, tmp_path):
    """The rows of a first release's private split. The ledger was backed up before it."""
    shutil.copy(reviewed / "ledger.duckdb", tmp_path / "backup")
    caremi.release(reviewed, out=tmp_path / "first" / "v1", private_share=0.4)
    return read_release(tmp_path / "first" / "v1-private")


@pytest.mark.parametrize("options", [{}, {"private_share": 0}, {"private_share": 0.1}, {"unreviewed": True}])
def test_what_was_private_stays_so(reviewed, private, tmp_path, options):
    caremi.release(reviewed, out=tmp_path / "v2", **options)
    assert traces(private, "".join(texts(tmp_path / "v2").values())) == []
    assert facts_in(tmp_path / "v2-private") == {row["fact_id"] for row in private}


@pytest.mark.parametrize("left", ["ledger", "record", "folder"])
def test_any_one_record_of_it_is_enough(reviewed, private, tmp_path, left):
    if left != "ledger":
        shutil.copy(tmp_path / "backup", reviewed / "ledger.duckdb")
    if left != "record":
        shutil.rmtree(reviewed / ".caremi")
    out = tmp_path / ("first" if left == "folder" else "elsewhere") / "v2"
    caremi.release(reviewed, out=out)
    assert traces(private, "".join(texts(out).values())) == []


def test_a_damaged_record_stops_the_release(reviewed, private, tmp_path):
    (reviewed / ".caremi" / "private.json").write_text("{")
    with pytest.raises(CaremiError, match="record of private facts is damaged"):
        caremi.release(reviewed, out=tmp_path / "v2")


def test_a_fact_corrected_into_a_copy_of_a_private_one_is_withheld(reviewed, private, judge, tmp_path):
    secret = next(
        row["answer"] for row in private if row["source"] in ("bios", "cpubmed") and row["form"] == "true_claim"
    )
    copy = next(row["fact_id"] for row in read_release(tmp_path / "first/v1") if row["source"] in ("bios", "cpubmed"))
    judge(reviewed, lambda fact, _: Verdict(decision="correct", truth=secret) if fact.id == copy else None)
    made = caremi.release(reviewed, out=tmp_path / "v2")
    assert copy not in facts_in(tmp_path / "v2") | facts_in(tmp_path / "v2-private")
    stages = [stage for stage in caremi.funnel(reviewed) if (stage["stage"], stage["unit"]) == ("release", "facts")]
    assert sum(stage["dropped"].get("like_both_splits", 0) for stage in stages) == made["withheld"]["like_both_splits"]


def test_private_facts_are_published_only_when_that_is_asked(reviewed, private, run, tmp_path):
    run("release", "-w", reviewed, "--out", tmp_path / "all", "--publish-private")
    assert facts_in(tmp_path / "all") == {row["fact_id"] for row in caremi.candidates(reviewed)}
    caremi.release(reviewed, out=tmp_path / "v3")
    assert traces(private, "".join(texts(tmp_path / "v3").values())) == []


def test_nothing_private_is_written_inside_a_public_release(reviewed, private, tmp_path):
    with pytest.raises(CaremiError, match="inside a public release"):
        caremi.release(reviewed, out=tmp_path / "first/v1/v2")
    with pytest.raises(CaremiError, match="inside a public release"):
        caremi.report(reviewed, out=tmp_path / "first/v1/full-private.html", private=True)


def test_a_diff_lists_private_questions_only_when_asked(private, run, tmp_path):
    both = tmp_path / "first/v1", tmp_path / "first/v1-private"
    assert traces(private, run("diff", *both).output + run("diff", *both, "--json").output) == []
    assert len(traces(private, run("diff", *both, "--private").output)) == len(private)


def test_an_export_holds_private_questions_only_when_asked(reviewed, private, tmp_path):
    asked = [row for row in private if row["kind"] == "tf"]
    for name, wanted in (("safe", False), ("full", True)):
        caremi.scores_export(reviewed, out=tmp_path / name, synthetic=999, private=wanted)
        assert bool(traces(asked, "".join(texts(tmp_path / name).values()))) == wanted
        assert (tmp_path / name / ".gitignore").exists() == wanted


def test_the_report_is_safe_to_share_and_the_full_view_is_marked(reviewed, private, tmp_path):
    answer_wrongly(reviewed, f"{tmp_path}/my models/tiny")
    answer_wrongly(reviewed, "http://10.1.2.3:8000/v1", tmp_path / "first/v1-private")
    safe, full = (caremi.report(reviewed, private=wanted) for wanted in (False, True))
    assert (safe.name, full.name) == ("report.html", "report-private.html")
    safe, full = page_text(safe), page_text(full)
    assert traces(private, safe) == []
    assert len(traces(private, full)) == len(private)
    for secret in ("scripts.invalid", str(tmp_path), "my models", "10.1.2.3", "NOT FOR SHARING"):
        assert (secret in safe, secret in full) == (False, True)
    assert all(shown in safe for shown in ("reviewer 2", "Wrong replies", *facts_in(tmp_path / "first/v1")))
    with pytest.raises(CaremiError, match="taken for the safe one"):
        caremi.report(reviewed, out=reviewed / "report.html", private=True)


def test_a_share_in_the_settings_protects_the_report_before_any_release(reviewed, tmp_path):
    edit_settings(reviewed, lambda text: text + "\n[release]\nprivate_share = 0.4\n")
    page = page_text(caremi.report(reviewed))
    caremi.release(reviewed, out=tmp_path / "v1")
    assert traces(read_release(tmp_path / "v1-private"), page) == []


def test_a_release_rewrites_a_report_that_shows_its_private_facts(reviewed, tmp_path):
    report = caremi.report(reviewed)
    caremi.release(reviewed, out=tmp_path / "v1", private_share=0.4)
    assert traces(read_release(tmp_path / "v1-private"), page_text(report)) == []


def close_the_file(workspace, into="data/closed"):
    (workspace / into).mkdir()
    (workspace / "data/handbook/infants.md").rename(workspace / into / "infants.md")
    edit_settings(workspace, lambda text: text + f'\n[[corpora]]\nname = "closed"\npath = "{into}"\n')


@pytest.mark.parametrize("rebuilt", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        close_the_file,
        lambda workspace: close_the_file(workspace, "data/handbook/closed"),
        lambda workspace: (workspace / "data/handbook/infants.md").unlink(),
        lambda workspace: edit_settings(workspace, lambda text: text.replace("redistributable = true", "", 1)),
    ],
)
def test_only_what_is_redistributable_today_is_quoted(reviewed, tmp_path, change, rebuilt):
    passages = [passage for row in caremi.candidates(reviewed) for passage in row["evidence"]]
    endings = {passage["text"][-30:] for passage in passages if passage["ref"].startswith("infants.md")}
    change(reviewed)
    if rebuilt:
        caremi.build(reviewed)
    made = caremi.release(reviewed, out=tmp_path / "v1", unreviewed=True)
    published = "".join([*texts(tmp_path / "v1").values(), page_text(caremi.report(reviewed))])
    assert endings
    assert [ending for ending in endings if ending in published] == []
    assert made["splits"]["public"]["passages"]["quoted"]


def test_a_renamed_corpus_and_file_are_quoted_under_their_new_names(reviewed, tmp_path):
    caremi.release(reviewed, out=tmp_path / "v1")
    edit_settings(reviewed, lambda text: text.replace('name = "handbook"', 'name = "manual"'))
    (reviewed / "data/handbook/infants.md").rename(reviewed / "data/handbook/babies.md")
    caremi.release(reviewed, out=tmp_path / "v2")
    old, new = ([p for row in read_release(tmp_path / name) for p in row["evidence"]] for name in ("v1", "v2"))
    assert [(p["corpus"], p["ref"], p["text"]) for p in new] == [
        (p["corpus"].replace("handbook", "manual"), p["ref"].replace("infants", "babies"), p["text"]) for p in old
    ]


def test_a_passage_that_nobody_ticked_says_so(workspace, judge, tmp_path):
    judge(workspace, lambda fact, _: Verdict(decision="accept"))
    made = caremi.release(workspace, out=tmp_path / "v1")["splits"]["public"]["passages"]
    assert (made["ticked"], made["all"] > 0) == (0, True)
    assert f"Passages ticked in review: 0 of {made['all']}." in (tmp_path / "v1" / "README.md").read_text()
    header, *lines = cells(tmp_path / "v1")
    assert {line[header.index("evidence")][:12] for line in lines} - {""} == {"(not ticked)"}


def test_a_release_of_format_1_still_opens_diffs_and_scores(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored" / "0.2.0.tar.xz", tmp_path)
    old = tmp_path / "release"
    assert {passage["ticked"] for row in read_release(old) for passage in row["evidence"]} == {True}
    caremi.release(tmp_path, out=tmp_path / "new")
    assert caremi.diff(old, tmp_path / "new")["counts"].items() >= {"added": 0, "removed": 0}.items()
    answer_wrongly(tmp_path, benchmark=old)
    assert "Wrong replies" in caremi.report(tmp_path).read_text()


@pytest.fixture
def rivals(workspace, monkeypatch):
    """Two facts that the ledger says contradict each other."""
    pair = sorted({row["fact_id"] for row in caremi.candidates(workspace)})[:2]

    def with_rivals(*arguments):
        for each in reviewed_facts(*arguments):
            yield each._replace(rivals=list(set(pair) - {each.fact.id})) if each.fact.id in pair else each

    monkeypatch.setattr(contents, "reviewed_facts", with_rivals)
    return pair


def test_a_draft_leaves_out_undecided_rivals(workspace, rivals, tmp_path):
    assert caremi.release(workspace, out=tmp_path / "draft", unreviewed=True)["withheld"] == {"contradicted": 2}
    assert facts_in(tmp_path / "draft").isdisjoint(rivals)


def test_the_check_refuses_accepted_rivals(reviewed, rivals, tmp_path):
    with pytest.raises(CaremiError, match=f"contradict each other: {' and '.join(rivals)}"):
        caremi.release(reviewed, out=tmp_path / "v1")
    assert not (tmp_path / "v1").exists()


@pytest.mark.parametrize(
    ("owner", "name", "fault", "message"),
    [
        (contents, "PRIVATE", "public", "names a private fact"),
        (Quotations, "published", lambda self, passage: passage | {"text": "不在任何语料中的一段话"}, "corpus's terms"),
    ],
)
def test_the_check_stops_faulty_rows(reviewed, tmp_path, monkeypatch, owner, name, fault, message):
    monkeypatch.setattr(owner, name, fault)
    with pytest.raises(CaremiError, match=message):
        caremi.release(reviewed, out=tmp_path / "v1", private_share=0.4)
    assert not (tmp_path / "v1").exists()


@pytest.mark.parametrize("own_lines", [None, b"notes.txt\r\n# \xb1\xb8\xd7\xa2\r\n*.bak"])
def test_git_add_takes_nothing_secret(reviewed, tmp_path, own_lines):
    if own_lines:
        (reviewed / ".gitignore").write_bytes(own_lines)
    for out in (reviewed / "releases" / "v1", tmp_path / "outside"):
        caremi.release(reviewed, out=out, private_share=0.4)
    caremi.report(reviewed)
    caremi.report(reviewed, private=True)
    (reviewed / "ledger.duckdb.wal").touch()
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    caremi.report(reviewed, out=tmp_path / "pages" / "full-private.html", private=True)
    subprocess.run(["git", "add", "."], cwd=tmp_path, check=True)
    tracked = subprocess.check_output(["git", "ls-files"], cwd=tmp_path, text=True).split()
    assert {"workspace/caremi.toml", "workspace/releases/v1/questions.jsonl", "outside/README.md"} <= set(tracked)
    assert [name for name in tracked if re.search(r"ledger|\.caremi|private|report", name)] == []
    written = (reviewed / ".gitignore").read_bytes()
    assert (written.count(b".caremi/"), written.startswith(own_lines + b"\n" if own_lines else b"#")) == (1, True)


def test_a_line_that_the_user_negates_is_not_added_again(tmp_path):
    (tmp_path / ".gitignore").write_text("!report.html\n")
    caremi.init(tmp_path)
    lines = (tmp_path / ".gitignore").read_text().splitlines()
    assert ("report.html" in lines, "ledger.duckdb*" in lines) == (False, True)
