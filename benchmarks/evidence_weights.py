"""Fits the network by which passages are chosen, and cross-validates it by fact.

    python benchmarks/evidence_weights.py DATA [--write]

DATA holds textbooks/, guidelines/, medqa/dev.jsonl and cmexam/val.csv. `evidence_labels.jsonl` is model-labelled: for a
fact's id, the keys of passages that settle it, bear on it, or are irrelevant. Both come from content, so a label lapses
when the rules word the fact or cut the passage otherwise. A proposed passage without a label was seldom worth showing,
so the fit takes it for irrelevant, at a quarter of the weight.
"""

import argparse
import json
import random
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

import caremi.claims
from caremi.claims.reading import read_claims
from caremi.evidence.bearing import KINDS, WEIGHTS, Network, Proposed, features, kind_of
from caremi.evidence.choosing import on_the_point
from caremi.evidence.library import Library
from caremi.evidence.occurrences import Table
from caremi.evidence.queries import query_of
from caremi.evidence.search import Search
from caremi.exams.readers import read_exam
from caremi.exams.statements import fact_from_item
from caremi.schemas.facts import Fact
from caremi.schemas.settings import Retrieval

LABELS = Path(__file__).with_name("evidence_labels.jsonl")
GRADES = ("irrelevant", "bears", "settles")
FOLDS, UNITS, SHRINKING, STEPS = 4, 32, 60, 150
UNLABELLED, UNLABELLED_WEIGHT = -1, 0.25


class Candidates(NamedTuple):
    rows: Table
    grades: list[int]


class Example(NamedTuple):
    kind: str
    whole: Candidates
    few: Candidates  # as a small corpus would offer them


def facts_in(data: Path) -> dict[str, Fact]:
    items = read_exam(data / "medqa" / "dev.jsonl", "medqa", "medqa").kept
    items += read_exam(data / "cmexam" / "val.csv", "cmexam", "cmexam").kept
    starter = Path(caremi.claims.__file__).with_name("starter").glob("*.jsonl")
    claims = [fact for path in starter for fact in read_claims(path, "starter").kept]
    return {fact.id: fact for fact in (*map(fact_from_item, items), *claims) if isinstance(fact, Fact)}


def examples(facts: dict[str, Fact], library: Library) -> Iterator[Example]:
    searches = {corpus.name: (Search(corpus, Retrieval()), corpus.store) for corpus in library.corpora}
    chance = random.Random(0)
    for labels in map(json.loads, LABELS.read_bytes().splitlines()):
        if fact := facts.get(labels["fact"]):
            search, store = searches[labels["corpus"]]
            grades = {int(key, 16): grade for grade, name in enumerate(GRADES) for key in labels[name]}
            hits = search.hits(query_of(fact))
            if labelled := [key for key in hits.candidates if key in grades]:
                few = set(chance.sample(labelled, min(len(labelled), chance.randint(1, 3))))
                whole, small = (
                    Candidates(
                        features([Proposed(hits.weighted, hits.wording.of(store.texts(keys)))]),
                        [grades.get(key, UNLABELLED) for key in keys],
                    )
                    for keys in (hits.candidates, [key for key in labelled if key in few])
                )
                yield Example(kind_of(hits.weighted.query), whole, small)


def fit(given: list[Example]) -> Network:
    sets = [candidates for each in given for candidates in (each.whole, each.few)]
    rows, grades = np.vstack([each.rows for each in sets]), np.concatenate([each.grades for each in sets])
    mean, scale = rows.mean(axis=0), rows.std(axis=0) + 0.1
    counts = np.where(grades == UNLABELLED, UNLABELLED_WEIGHT, 1)
    network = MLPClassifier((UNITS,), alpha=SHRINKING, solver="lbfgs", max_iter=STEPS, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit((rows - mean) / scale, np.column_stack([grades >= 2, grades >= 1]), counts)
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    hidden = hidden / scale[:, None]
    return Network(np.vstack([hidden, hidden_bias - mean @ hidden]), np.vstack([output, output_bias]))


def report(given: list[Example]) -> None:
    folds = [fit([each for at, each in enumerate(given) if at % FOLDS != fold]) for fold in range(FOLDS)]
    print("| Kind | Facts | Settled by a passage proposed | By one shown | Shown | Irrelevant | Unlabelled |")
    for kind in KINDS:
        own = [(each.whole, folds[at % FOLDS]) for at, each in enumerate(given) if each.kind == kind]
        shown = [[each.grades[at] for at in on_the_point(network.chances(each.rows))][:3] for each, network in own]
        possible, settled = sum(2 in each.grades for each, _ in own), sum(2 in grades for grades in shown)
        irrelevant, unlabelled = (sum(grades.count(grade) for grades in shown) for grade in (0, UNLABELLED))
        print(
            f"| {kind} | {len(own)} | {possible} | {settled} | {sum(map(len, shown))} | {irrelevant} | {unlabelled} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the bundled weights")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        corpora = {name: sorted((given.data / name).iterdir()) for name in ("textbooks", "guidelines")}
        found = list(examples(facts_in(given.data), Library.open(corpora, Path(folder), Retrieval())))
    report(found)
    if given.write:
        write(fit(found))


def write(network: Network) -> None:
    tables = {name: table.astype(float).round(3).tolist() for name, table in network._asdict().items()}
    WEIGHTS.write_text(json.dumps(tables, separators=(",", ":")).replace("],", "],\n") + "\n", "ascii")


if __name__ == "__main__":
    main()
