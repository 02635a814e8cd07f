"""Builds and refreshes at a tenth of full size and at full size, with no Prefect server running.

    python benchmarks/full_size.py DATA [maternity] [all] [graph] [bios] [whole_graph] [--scale 0.1]

`maternity` and `all` are topics, on 170,000 exam rows. `graph` is 4.6M triples in CPubMed-KG's layout, on maternity,
and `bios` is 100M relations in BIOS's. `whole_graph` is nearly as many triples as a topic may hold, all on the topic.
Each has the textbooks as its corpus. Memory is the peak PSS of the command's processes together.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from graph_reading import generate
from workspaces import Cost, change_answers, exam_workspace, questions_in, timed, workspace_of

SIZES = {"maternity": 170_000, "all": 170_000, "graph": 4_600_000, "bios": 100_000_000, "whole_graph": 1_990_000}
GRAPHS = {"graph": ("cpubmed", "maternity"), "bios": ("bios", "maternity"), "whole_graph": ("cpubmed", "all")}
_REAL = "cpubmed/real.txt"  # no book supports a generated triple


def graph_workspace(folder: Path, data: Path, rows: int, format: str, topic: str) -> Path:
    sources = {name: folder / name for name in ("cpubmed", format)}
    for graph in sources.values():
        graph.mkdir()
    generate(format, rows, sources[format])
    shutil.copyfile(data / "graph/cmeie_as_cpubmed.txt", folder / _REAL)
    return workspace_of(folder, sources, data / "textbooks", topic)


def add_triples(graph: Path) -> None:
    with graph.open("a", encoding="utf-8") as file:
        file.write("\n妊娠期高血压@@疾病\t临床表现\t头痛@@症状\n新生儿黄疸@@疾病\t临床表现\t巩膜黄染@@症状\n")


def measure(case: str, data: Path, rows: int) -> dict[str, Cost]:
    with TemporaryDirectory(prefix="caremi-benchmark-") as name:
        folder, is_graph = Path(name), case in GRAPHS
        if is_graph:
            graph_workspace(folder, data, rows, *GRAPHS[case])
        else:
            exam_workspace(folder, data, rows, case)
        costs = {"build": timed("build", "-w", folder)}
        print(f"{case}, {rows:,} rows, {questions_in(folder):,} questions\n  build: {costs['build']}", flush=True)
        print(f"  refresh, nothing changed: {timed('refresh', '-w', folder)}", flush=True)
        if is_graph:
            add_triples(folder / _REAL)
        else:
            change_answers(folder / "exam.jsonl", 0.01)
        costs["refresh"] = timed("refresh", "-w", folder)
        print(f"  refresh, {'two triples added' if is_graph else '1% of rows changed'}: {costs['refresh']}")
        return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="*", default=SIZES)
    parser.add_argument("--scale", type=float, default=1)
    options = parser.parse_args()
    for case in options.cases:
        tenth, whole = (measure(case, options.data, round(SIZES[case] * options.scale * part)) for part in (0.1, 1))
        for command, cost in whole.items():
            wall, cpu = cost.seconds / tenth[command].seconds, cost.cpu_seconds / tenth[command].cpu_seconds
            print(f"{case}, {command}: ten times the rows take {wall:.1f} times as long ({cpu:.1f} in CPU)", flush=True)


if __name__ == "__main__":
    main()
