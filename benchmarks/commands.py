"""Every command that needs no Label Studio, timed as users run it: on the sample, and on over 60,000 questions.

Usage: python benchmarks/commands.py DATA [EXAM_ROWS]

Scripts accept every fact before the reading commands run. A command under two seconds is run three times, and its
best time is given. `review_round_trip.py` times push and pull.
"""

import json
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
from verdicts import SCRIPTS, store_verdicts
from workspaces import Cost, exam_workspace, questions_in, timed

import caremi
from caremi.expert_review.settling import settle
from caremi.inputs.workspace import Workspace
from caremi.ledger.recording import record_run
from caremi.ledger.store import Ledger

ROWS = 28_500
ANSWERS = 1000


def best(*arguments: str | Path) -> Cost:
    first = timed(*arguments)
    again = [timed(*arguments) for _ in range(2)] if first.cpu_seconds < 2 else []
    return min([first, *again], key=lambda cost: cost.seconds)


def accept_all(folder: Path) -> None:
    store_verdicts(folder)
    with Ledger(folder / "ledger.duckdb").writing() as db:
        settle(db, Workspace.open(folder).settings, record_run(db, "pull", "all", 0))


def write_answers(folder: Path) -> dict:
    """The true statement as every response. Returns one candidate."""
    rows = [row | {"response": row["answer"]} for row in caremi.candidates(folder)]
    answers = [{"id": row["id"], "response": row["response"]} for row in rows]
    for name, lines in (("answers.jsonl", answers), ("judged.jsonl", rows[:ANSWERS])):
        (folder / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return rows[len(rows) // 2]


def daily_costs(folder: Path) -> dict[str, Cost]:
    here, (first, *_, last) = ("-w", folder), caremi.candidates(folder)
    asked = [f"{row['answer'][:30]}怎么办" for row in islice(caremi.candidates(folder), ANSWERS)]
    (folder / "asked.txt").write_text("\n".join(asked), "utf-8")
    sheet, fixed = folder / "doctor.xlsx", ("--falsehood", "这是另一种错误说法", "--reason", "mistyped")
    costs = {
        "exclude": timed("exclude", first["id"], "--reason", "unwanted", *here),
        "fix": timed("fix", last["id"], *fixed, *here),
        f"coverage, up to {ANSWERS:,} questions": timed("coverage", folder / "asked.txt", *here),
        "review export, 50 facts": timed("review", "export", SCRIPTS[0], "--out", sheet, "--limit", "50", *here),
    }
    book = openpyxl.load_workbook(sheet)
    for row in range(3, 53):
        book.active[f"E{row}"] = "接受"
    book.save(sheet)
    return costs | {"review import, 50 facts": timed("review", "import", sheet, *here)}


def costs_in(folder: Path) -> dict[str, Cost]:
    here = ("-w", folder)
    costs = {"preview": timed("preview", *here), "build": timed("build", *here)}
    costs["refresh, nothing changed"] = best("refresh", *here)
    costs |= daily_costs(folder)
    accept_all(folder)
    one = write_answers(folder)
    scoring = ("--model", "ready", "--answers", folder / "answers.jsonl", "--limit", str(ANSWERS))
    return costs | {
        "--help": best("--help"),
        "funnel": best("funnel", *here),
        "why ID": best("why", one["id"], *here),
        "why FILE:ROW": best("why", one["source_ref"], *here),
        "review status": best("review", "status", *here),
        "candidates": best("candidates", *here),
        "questions": best("questions", *here),
        "report": best("report", *here),
        "release": timed("release", "--out", folder / "v1", *here),
        "release --again": timed("release", "--again", "1", "--out", folder / "again", *here),
        "diff": best("diff", folder / "v1", folder / "v1"),
        f"eval, up to {ANSWERS:,} ready answers": timed("eval", *scoring, *here),
        "answers": best("answers", *here),
        "runs": best("runs", *here),
        f"judge, up to {ANSWERS:,} answers": timed("judge", folder / "judged.jsonl", *here),
    }


def main(data: Path, rows: int) -> None:
    with TemporaryDirectory(prefix="caremi-benchmark-") as scratch:
        sample = Path(scratch) / "sample"
        print(f"init --sample: {timed('init', sample, '--sample')}\n", flush=True)
        folders = (sample, exam_workspace(Path(scratch) / "large", data, rows, "all"))
        small, large = map(costs_in, folders)
        few, many = map(questions_in, folders)
        print(f"| Command | Sample, {few:,} questions | {many:,} questions |\n|---|---|---|")
        for name in small:
            print(f"| {name} | {small[name]} | {large[name]} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else ROWS)
