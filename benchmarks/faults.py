"""Kill each writing command, and fill its disk. A rerun must end as an undisturbed run does."""

import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
from disks import PAGE, Disk, Write, small_disk
from label_studio import Person, administrator, annotate, running_label_studio, sign_up, tasks_of
from scripted_model import scripted_model
from workspaces import CAREMI

import caremi
from caremi.inputs.digests import digest
from caremi.ledger.store import Ledger, is_built

WHOLE_OR_ABSENT = ("out", "out-private", "report.html", "caremi.toml", "curation.toml", "doctor.xlsx", "answers.xlsx")
CAUSE_AND_REMEDY = r"(?m)^Error: .+\n.*\b(space|room|file size)\b"
LONGEST_RUN = 300  # seconds; past this, a command hangs


def commands(start: Path, scripts: list[Person], model_url: str) -> Iterator[str]:
    """Each command line, with the workspace `start` made ready for it."""

    def answer_all(project: int, about: str, **choices: str) -> None:
        result = [
            {"from_name": name, "to_name": about, "type": "choices", "value": {"choices": [code]}}
            for name, code in choices.items()
        ]
        for task in tasks_of(scripts[0], project):
            for script in scripts:
                script.client.post(f"/api/tasks/{task['id']}/annotations", json={"result": result}).raise_for_status()

    yield "init --sample"
    with caremi.init(start, sample=True).open("a", encoding="utf-8") as settings:
        settings.write(f'\n[models.scripted]\nbase_url = "{model_url}"\nmodel = "scripted"\n')
    yield "build"
    caremi.build(start)
    exam = start / "data/medqa.jsonl"
    exam.write_text("".join(exam.read_text("utf-8").splitlines(keepends=True)[2:]), "utf-8")
    yield "refresh"
    caremi.refresh(start)
    first, *_, last = caremi.candidates(start)
    yield f"exclude {first['id']} --reason unwanted"
    yield f"fix {last['id']} --reason mistyped --falsehood 这是另一种错误说法"
    (start / "asked.txt").write_text("宝宝几个月加辅食？\n孕妇要补多少叶酸？\n", "utf-8")
    yield "coverage asked.txt"
    yield "review export script-3@caremi.invalid --out doctor.xlsx --limit 3"
    caremi.review_export("script-3@caremi.invalid", start, out=start / "filled.xlsx", limit=3)
    book = openpyxl.load_workbook(start / "filled.xlsx")
    book.active["E3"] = "接受"
    book.save(start / "filled.xlsx")
    yield "review import filled.xlsx"
    yield "review push --limit 20"
    for task in tasks_of(scripts[0], caremi.review_push(start, limit=20)["projects"]["first"]):
        for script in scripts:
            annotate(script, task["id"], "accept")
    yield "review pull"
    caremi.review_pull(start)
    yield "release --out out --private-share 0.4"
    caremi.release(start, out=start.parent / "first")
    yield "release --out out --again 1"
    caremi.report(start)  # the older page, which must outlast a failed attempt at a new one
    yield "eval --model scripted --limit 60"
    caremi.evaluate(start, model="scripted", limit=60)
    yield "answers --out answers.xlsx"
    yield "report"
    rows = (json.dumps(row | {"response": "是的。"}) + "\n" for row in caremi.candidates(start))
    (start / "answers.jsonl").write_text("".join(rows))
    yield "judge answers.jsonl > graded.jsonl"
    yield "scores push --sample 10"
    project = caremi.scores_push(start, sample=10)["project"]
    answer_all(project, "answer", correctness="right", interpretability="none")
    yield "scores pull"
    caremi.scores_pull(start)
    yield "scores export --out out --synthetic 5"
    yield "triage push triage/cases.jsonl"
    answer_all(caremi.triage_push("triage/cases.jsonl", start)["projects"]["first"], "turns", action="1A")
    yield "triage pull"
    caremi.triage_pull(start)
    yield "triage release --out out"


@dataclass
class Trial:
    """A command, on copies of one workspace. The workspace, caches and temporary files share the disk."""

    line: str
    start: Path
    disk: Disk
    viewer: Person

    def __post_init__(self) -> None:
        self.folder, self.faults = self.disk.root / "workspace", Counter[str]()
        self.reset()
        self.before = self.files()
        with self.launch() as process:
            self.writes = list(self.disk.writes(process))
        if process.returncode:
            raise RuntimeError(f"caremi {self.line} fails undisturbed")
        self.expected = self.state()

    def reset(self) -> None:
        for name in ("workspace", "tmp"):
            shutil.rmtree(self.disk.root / name, ignore_errors=True)
            (self.disk.root / name).mkdir()
        shutil.copytree(self.start, self.folder, dirs_exist_ok=True)
        if " push" in self.line:  # a new id gives it new projects
            with Ledger(self.folder / "ledger.duckdb").writing() as db:
                db.execute("UPDATE workspace SET id = uuid()::TEXT")
        self.older_projects = set(self.projects())

    def launch(self, limit: str = "", stderr: int = subprocess.DEVNULL) -> subprocess.Popen:
        env = os.environ | {"TMPDIR": str(self.disk.root / "tmp"), "XDG_CACHE_HOME": str(self.disk.root / "cache")}
        script = f"{limit}exec {shlex.quote(str(CAREMI))} {self.line}"
        streams = {"stdout": subprocess.DEVNULL, "stderr": stderr, "text": True}
        return subprocess.Popen(["sh", "-c", script], cwd=self.folder, env=env, start_new_session=True, **streams)

    def run(self, limit: str = "") -> tuple[int, str]:
        with self.launch(limit, subprocess.PIPE) as process:
            try:
                said = process.communicate(timeout=LONGEST_RUN)[1]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                said = "(it hangs)"
        return process.returncode, said

    def kill(self, chance: random.Random, at_once: bool) -> None:
        """On sight of a write, or in the pause after one, which is when Label Studio and the model are spoken to."""
        among = self.writes
        while True:
            self.reset()
            pauses = [later.at - write.at for write, later in zip(among, [*among[1:], among[-1]], strict=True)]
            aim = chance.choices(range(len(among)), None if at_once or not any(pauses) else pauses)[0]
            seen: list[Write] = []
            with self.launch() as process:
                for write in self.disk.writes(process):
                    seen.append(write)
                    if len(seen) > aim:
                        time.sleep(0 if at_once else chance.uniform(0, pauses[aim]))
                        os.killpg(process.pid, signal.SIGKILL)
                        break
            if process.returncode == -signal.SIGKILL:
                return self.recover("kills", f"killed after write {aim + 1} of {len(among)}", [])
            among = seen or among  # it finished first

    def fill(self, share: float) -> None:
        """Leave too little room for the write that comes after this share of those that need more."""
        needs = sorted({self.disk.need(write) for write in self.writes} | {0})
        room = max(needs[round(share * (len(needs) - 1))] - PAGE, 0)
        while True:
            self.reset()
            with self.disk.filled(room) as limit:
                code, said = self.run(limit)
            if code or not room or self.state() != self.expected:
                break
            room = room * 3 // 4  # it fitted, and did all its work
        is_clear = code == 1 and re.search(CAUSE_AND_REMEDY, said) and not re.search("Traceback|ignored", said)
        complaints = [] if is_clear else [f"exit code {code} with {said[-1500:]}"]
        self.recover("full disks", f"with {room:,} bytes free", complaints)

    def recover(self, kind: str, fault: str, complaints: list[str]) -> None:
        left = self.files()
        complaints += [
            f"{name} is half written"
            for name in WHOLE_OR_ABSENT
            if left.get(name) not in (self.before.get(name), self.expected.get(name))
        ]
        code, said = self.run()
        # A command that had put its folder in place rightly refuses to write over it.
        placed = {name: files for name, files in left.items() if ".partial" not in name}  # the rerun clears these
        was_done = placed == {name: self.expected.get(name) for name in placed}
        if code and not (code == 1 and was_done and "Traceback" not in said):
            complaints.append(f"the rerun fails with {said[-1500:]}")
        state = self.state()
        if differing := sorted(name for name in state | self.expected if state.get(name) != self.expected.get(name)):
            complaints.append(f"after the rerun these differ: {', '.join(differing)}")
        self.faults.update([kind, *["FAILED"] * bool(complaints)])
        for complaint in complaints:
            print(f"  {self.line}, {fault}: {complaint}", flush=True)

    def files(self) -> dict[str, object]:
        """Checksums, by the workspace's entries. Of its hidden folder only the trained judge is a result."""
        entries = [path for path in self.folder.iterdir() if not path.name.startswith(("ledger.duckdb", ".caremi"))]
        return {
            entry.name: {path: digest(path) for path in (entry, *entry.rglob("*")) if path.is_file()}
            for entry in (*entries, *self.folder.glob(".caremi/judge/embedded-*"))
        }

    def state(self) -> dict[str, object]:
        state, new_projects = self.files(), sorted(set(self.projects()) - self.older_projects)
        state["tasks"] = [[task["data"] for task in tasks_of(self.viewer, project)] for project in new_projects]
        if (self.folder / "ledger.duckdb").exists():
            with Ledger(self.folder / "ledger.duckdb").reading(built=False) as db:
                tables = {name for (name,) in db.execute("SELECT table_name FROM duckdb_tables").fetchall()}
                for table in tables - {"runs", "changes"}:  # these two log the rerun itself
                    state[f"rows of {table}"] = db.table(table).shape[0]
                built = is_built(db)
            if built:
                state["candidates"], state["funnel"] = list(caremi.candidates(self.folder)), caremi.funnel(self.folder)
                state["review"] = caremi.review_status(self.folder)
        return state

    def projects(self) -> list[int]:
        with administrator(self.viewer.server) as admin:
            reply = admin.get("/api/projects", params={"page_size": 100, "include": "id", "ordering": "-id"})
        return [project["id"] for project in reply.raise_for_status().json()["results"]]


def main(kills: int, fills: int, only: list[str]) -> None:
    total = Counter[str]()
    with (
        TemporaryDirectory() as scratch,
        small_disk(Path(scratch) / "disk") as disk,
        running_label_studio(Path(scratch) / "services") as server,
        scripted_model(lambda call: "是的。" if len(call.prompt) % 2 else "不是。") as model,
    ):
        os.environ.update(LABEL_STUDIO_URL=server.url, LABEL_STUDIO_API_KEY=server.token)
        scripts = [sign_up(server, f"script-{number}@caremi.invalid") for number in (1, 2)]
        (start := Path(scratch) / "start").mkdir()
        print(f"A full disk is {disk.description}.", flush=True)
        for line in commands(start, scripts, model.url):
            if not only or line.startswith(tuple(only)):
                began, trial, chance = time.perf_counter(), Trial(line, start, disk, scripts[0]), random.Random(line)
                for number in range(kills):
                    trial.kill(chance, at_once=number % 2 == 0)
                for number in range(fills):
                    trial.fill(number / max(fills - 1, 1))
                total += trial.faults
                print(f"{line}: {_counted(trial.faults)} ({time.perf_counter() - began:.0f} s)", flush=True)
    print(f"In all: {_counted(total)}")
    sys.exit(total["FAILED"] > 0)


def _counted(faults: Counter[str]) -> str:
    return ", ".join(f"{kind} {count}" for kind, count in sorted(faults.items(), reverse=True))


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", help='such as build or "review push" (default: all)')
    parser.add_argument("--kills", type=int, default=4, help="for each command")
    parser.add_argument("--fills", type=int, default=3, help="for each command")
    chosen = parser.parse_args()
    main(chosen.kills, chosen.fills, chosen.commands)
