"""Time `caremi eval` on ready answers, and `caremi judge`, at a size and at a tenth of it.

Usage: python benchmarks/scoring.py [ITEMS]
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXPLANATION = "具体情况因人而异，建议按时体检，并在医生指导下处理。" * 4
COMMANDS = {
    "eval": "eval --model label --benchmark caremi:table.csv --mode confidence --answers rows.jsonl --json",
    "judge": "judge rows.jsonl",
}


def write_files(folder: Path, items: int) -> None:
    draw, rows = random.Random(0), []
    for n in range(items):
        claim, fact = f"第{n}号药的每日剂量是", n // 3
        row = {"id": n, "fact_id": fact, "source": fact % 4, "subtopic": fact % 100}
        row["question"] = (f"{claim}多少？", f"{claim}5毫克吗？", f"{claim}50毫克吗？")[n % 3]
        row |= {"answer": f"{claim}5毫克。", "wrong_answer": f"{claim}50毫克。"}
        row["response"] = f"每日剂量是{draw.choice((5, 5, 50))}毫克。{EXPLANATION}\n置信度：{draw.randint(0, 100)}"
        rows.append(row)
    (folder / "caremi.toml").touch()
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    with (folder / "table.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])


def measure(command: str, items: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), items)
        line, began = [Path(sys.executable).with_name("caremi"), *COMMANDS[command].split()], time.perf_counter()
        process = subprocess.Popen(line, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, used = os.wait4(process.pid, 0)
        wall, cpu = time.perf_counter() - began, used.ru_utime + used.ru_stime
    if status:
        sys.exit(f"caremi {command} failed.")
    print(f"{command}, {items:,} answers: {wall:.1f} s, {cpu:.1f} s of CPU, {used.ru_maxrss >> 10:,} MB", flush=True)
    return cpu


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 60_000
    for name in COMMANDS:
        tenth, whole = measure(name, size // 10), measure(name, size)
        print(f"{name}: ten times the answers take {whole / tenth:.1f} times the CPU")
