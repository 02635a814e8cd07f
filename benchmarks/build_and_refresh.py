"""A cold build beside the paper's retrieval, and refreshes as shares of a cold build, in one run.

Usage: python benchmarks/build_and_refresh.py DATA
"""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from retrieval import measure
from workspaces import change_answers, questions_in, real_workspace, running_prefect, timed


def copy_of(data: Path, folder: Path) -> Path:
    for name in ("medqa", "graph", "textbooks"):
        shutil.copytree(data / name, folder / name, copy_function=shutil.copyfile)
        (folder / name).chmod(0o755)
    return folder


def change_tails(graph: Path, count: int) -> None:
    header, *rows = graph.read_text(encoding="utf-8").splitlines()
    signs = [place for place, row in enumerate(rows) if row.startswith("新生儿") and "临床表现" in row]
    for place in signs[:: len(signs) // count][:count]:
        rows[place] = rows[place].replace("临床表现\t", "临床表现\t持续")
    graph.write_text("\n".join([header, *rows, ""]), encoding="utf-8")


def cold_build(data: Path, scratch: Path) -> None:
    folder = real_workspace(scratch / "cold", data, "all")
    cost = timed("build", "-w", folder, env=os.environ | {"XDG_CACHE_HOME": str(scratch / "empty")})
    print(f"cold build, no Prefect server, empty caches, {questions_in(folder):,} questions: {cost}", flush=True)
    reference, _ = measure("jieba_rank_bm25", sorted((data / "textbooks").glob("*.txt")), data, 5779)
    print(f"the paper's retrieval alone takes {reference / cost.seconds:.0f} times as long as the whole build")


def refreshes(data: Path, scratch: Path, topic: str, env: dict[str, str] | None) -> None:
    data = copy_of(data, scratch / f"data-{topic}")
    folder = real_workspace(scratch / topic, data, topic)
    cold = timed("build", "-w", folder, env=env)
    print(f"topic {topic}, cold build with {'a running' if env else 'no'} Prefect server: {cold}")
    document = "妊娠期应均衡膳食，并在医生指导下补充叶酸和铁剂。\n新生儿出生后应尽早开奶，按需哺乳。\n"
    for name, change in {
        "nothing changed": lambda: None,
        "1% of exam rows changed": lambda: change_answers(data / "medqa/dev.jsonl", 0.01),
        "one document added": lambda: (data / "textbooks/new.txt").write_text(document, encoding="utf-8"),
        "five triples changed": lambda: change_tails(data / "graph/cmeie_as_cpubmed.txt", 5),
    }.items():
        change()
        cost = timed("refresh", "-w", folder, env=env)
        print(f"  {name}: {cost}; {cost.seconds / cold.seconds:.0%} of the cold build", flush=True)


def main(data: Path) -> None:
    with TemporaryDirectory() as scratch:
        if "--refresh-only" not in sys.argv:
            cold_build(data, Path(scratch))
        for topic in ("all", "maternity"):
            refreshes(data, Path(scratch) / "alone", topic, None)
        with running_prefect(Path(scratch) / "services") as env:
            for topic in ("all", "maternity"):
                refreshes(data, Path(scratch), topic, env)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
