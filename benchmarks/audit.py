"""Draw blind samples of a build for a reader to judge, and score what the reader wrote.

`draw` writes items.jsonl and evidence.jsonl for the reader, and key.json, which must be kept from the reader.

In item_labels.jsonl the reader writes a line for each item, such as {"id": 0, "codes": ["LEAK"]}, adding true for
"easy" (common sense settles it), "unsafe" (its right answer could do harm) or "typed" (a parent could have typed it).
An item is usable if it has none of these codes:

\b
OFF         Outside the topic
CTX         Cannot be answered without a missing case, figure or list of options
JUNK        Numbering, markup or damage that obscures the meaning
QFLU, WFLU  Bad Chinese in the question or right answer; in the wrong answer
AFALSE      The right answer is false, overstated or unsafe by mainstream Chinese textbooks
VAGUE       Too loose to mark
MULTI       An open question with several right answers
LEAK        It gives its answer away
MISS        The answer is to another question
WTRUE, WABS The wrong answer can be defended; it is absurd

WHY (为什么 for "is what"), STIFF (plainly machine-made) and DATED (since revised, but safe) are only blemishes.

The optional evidence_labels.jsonl has a line for each fact: {"id": 0, "supported": true, "irrelevant": 1}, the last
being a count of passages. A fact is supported if a doctor could confirm its answer from its passages. Holding the
answer's words is not enough.
"""

import json
import random
from collections import Counter, defaultdict
from pathlib import Path

import click
from scipy.stats import binomtest

import caremi
from caremi.inputs.workspace import Workspace

BLEMISHES = {"WHY", "STIFF", "DATED"}
FAULTS = {"OFF", "CTX", "JUNK", "QFLU", "WFLU", "AFALSE", "VAGUE", "MULTI", "LEAK", "MISS", "WTRUE", "WABS"}


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def write_lines(path: Path, rows: list[dict]) -> None:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


def read_labels(path: Path, field: str, count: int) -> list:
    labels = {label["id"]: label[field] for label in read_lines(path)} if path.exists() else {}
    if missing := [number for number in range(count) if number not in labels]:
        raise click.ClickException(f"{path} lacks {len(missing)} labels, beginning with id {missing[0]}.")
    return [labels[number] for number in range(count)]


def group_of(item: dict, families: dict[str, str]) -> str:
    family = families.get(item["source"], "exam")
    return family if family == "claims" or item["kind"] in ("tf", "open") else item["kind"]


@click.group(help=__doc__)
def audit() -> None:
    pass


@audit.command()
@click.argument("workspace", type=Path)
@click.argument("out", type=Path)
@click.option("--seed", type=int, required=True)
@click.option("--reference", type=Path, help="Another pipeline's candidates, to mix in.")
def draw(workspace: Path, out: Path, seed: int, reference: Path | None) -> None:
    if any(out.glob("*_labels.jsonl")):
        raise click.ClickException(f"{out} holds the labels of an earlier sample. Name a new folder.")
    chance = random.Random(seed)
    families = {source.name: source.family for source in Workspace.open(workspace).settings.sources}
    usable = (item for item in caremi.candidates(workspace) if item["status"] not in ("rejected", "stale"))
    candidates = [item | {"group": group_of(item, families)} for item in usable]
    pools = defaultdict(list, reference=read_lines(reference) if reference else [])
    for item in candidates:
        pools[item["group"]].append(item)
    sizes = {"claims": 250, "exam": 200, "graph": 80, "reference": 60, "mcq": 20, "premise": 30}
    items = [
        item | {"group": group}
        for group, size in sizes.items()
        for item in chance.sample(pools[group], min(size, len(pools[group])))
    ]
    chance.shuffle(items)
    facts = {
        item["fact_id"]: item
        for item in candidates
        if item["form"] in ("true_claim", "true_comparison", "denied_truth")
    }
    facts = facts if any(item["evidence"] for item in candidates) else {}
    evidence = chance.sample(list(facts.values()), min(100, len(facts)))

    out.mkdir(parents=True, exist_ok=True)
    shown = ("question", "answer", "wrong_answer")
    write_lines(
        out / "items.jsonl", [{"id": n} | {field: item[field] for field in shown} for n, item in enumerate(items)]
    )
    write_lines(
        out / "evidence.jsonl",
        [
            {"id": n, "question": item["question"], "answer": item["answer"]}
            | {"passages": [passage["text"] for passage in item["evidence"]]}
            for n, item in enumerate(evidence)
        ],
    )
    (out / "key.json").write_text(json.dumps({"items": items, "evidence": evidence}, ensure_ascii=False), "utf-8")


def print_shares(title: str, outcomes: dict[str, list[bool]]) -> None:
    for group, passed in sorted(outcomes.items()):
        low, high = binomtest(sum(passed), len(passed)).proportion_ci(method="wilson")
        print(f"{title}, {group}: {sum(passed)}/{len(passed)} = {sum(passed) / len(passed):.1%} ({low:.0%}-{high:.0%})")


@audit.command()
@click.argument("out", type=Path)
def score(out: Path) -> None:
    key = json.loads((out / "key.json").read_text(encoding="utf-8"))
    usable, strict, supported, faults = defaultdict(list), defaultdict(list), defaultdict(list), defaultdict(Counter)
    codes = [set(each) for each in read_labels(out / "item_labels.jsonl", "codes", len(key["items"]))]
    if unknown := set().union(*codes) - FAULTS - BLEMISHES:
        raise click.ClickException(f"The rubric has no such codes: {', '.join(sorted(unknown))}.")
    for number, item in enumerate(key["items"]):
        for group in {
            item["group"],
            f"{item['group']} {item['kind']}" if item["group"] in ("exam", "claims") else item["group"],
        }:
            usable[group].append(codes[number] <= BLEMISHES)
            strict[group].append(not codes[number])
        faults[item["group"]].update(codes[number])
    print_shares("usable", usable)
    print_shares("usable without blemish", strict)
    labels = {label["id"]: label for label in read_lines(out / "item_labels.jsonl")}
    for mark in ("easy", "unsafe", "typed"):
        marked = defaultdict(list)
        for number, item in enumerate(key["items"]):
            if (
                mark != "typed"
                or item["kind"] == "premise"
                or (item["group"], item.get("audience")) == ("claims", "parent")
            ):
                marked[item["group"]].append(bool(labels[number].get(mark)))
        print_shares(mark, marked)
    for group, counts in sorted(faults.items()):
        print(f"faults, {group}: {dict(counts.most_common())}")
    if (out / "evidence_labels.jsonl").exists():
        labels = read_labels(out / "evidence_labels.jsonl", "supported", len(key["evidence"]))
        for number, item in enumerate(key["evidence"]):
            for group in ("all", item["group"], f"level {item['support']}"):
                supported[group].append(labels[number])
        print_shares("supported", supported)
        irrelevant = sum(read_labels(out / "evidence_labels.jsonl", "irrelevant", len(key["evidence"])))
        shown = sum(len(item["evidence"]) for item in key["evidence"])
        print_shares("irrelevant", {"passages": [number < irrelevant for number in range(shown)]})


if __name__ == "__main__":
    audit()
