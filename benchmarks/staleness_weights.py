"""Fits the weights by which a newer document is judged, and says how they do on facts that they have not seen.

    python benchmarks/staleness_weights.py DATA benchmarks/revisions/*.jsonl

Each file is mixed with the real guidelines, as in staleness.py. The model is logistic, and a document is as contrary
as its most contrary clause. The weights are written to evidence/revisions/weights.json.
"""

import argparse
import json
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from staleness import built_facts, read_revisions, revised_library, share

from caremi.evidence.library import Library
from caremi.evidence.revisions.features import Features, topic_features
from caremi.evidence.revisions.newer import candidates
from caremi.evidence.revisions.propositions import propositions_of
from caremi.evidence.revisions.relevance import Setting
from caremi.evidence.revisions.revision_kinds import CONFIRMING, REVISION_KINDS
from caremi.evidence.revisions.stances import WEIGHTS, read
from caremi.schemas.facts import Fact

FOLDS = 5
FLAGGED = 0.026  # the share of other facts that the threshold lets through, in cross-validation
PENALTY = 2  # on the weights that all sorts of question share, and on each sort's departure from them
REVISED = 1.5  # what a revision counts for beside another document
MISLABELLED = 0.03  # a revision of one fact often contradicts a similar one, which is labelled as unrevised
TWIN = 0.6  # keys so alike that such a fact is left out of the fit. It still counts as flagged.
SORTS = ("judgement", "value", "care", "advice", "other")
MARGIN = 0.3  # below the least topic score of any concern


class Row(NamedTuple):
    """A clause that may contradict a fact."""

    file: str
    fact: int
    document: str
    clause: str
    has_background: bool
    revises: bool
    features: Features
    is_twin: bool
    sort: str


def changes_of(fact: Fact, revisions: Sequence[dict]) -> list[dict]:
    refs = {origin.ref for origin in fact.origins}
    return [each for each in revisions if each["ref"] in refs and each["kind"] != "unchanged"]


def rows_of(file: str, facts: Sequence[Fact], library: Library, revisions: Sequence[dict]) -> Iterator[Row]:
    """Facts are also read without their textbook passages, as a workspace need not have any."""
    since = {corpus: "" for corpus in library.corpora if corpus.store.dates}
    keys = {(each["title"], each["date"]): fact.truth.key for fact in facts for each in changes_of(fact, revisions)}
    for number, fact in enumerate(facts):
        own = {(each["title"], each["date"]) for each in changes_of(fact, revisions)}
        bare = propositions_of(fact.model_copy(update={"evidence": ()}))
        for full, alone in zip(propositions_of(fact), bare, strict=True):
            for passage in candidates(full, since):
                if own and (passage.title, passage.date) not in own:
                    continue
                other_key = "" if own else keys.get((passage.title, passage.date), "")
                is_twin = SequenceMatcher(None, fact.truth.key, other_key).ratio() >= TWIN
                for proposition in (full, alone) if own or number % 4 == 0 else (full,):
                    for each, features in read(proposition, passage)[0]:
                        place = file, number, passage.title or "", each.clause.text
                        yield Row(*place, proposition is full, bool(own), features, is_twin, full.asks_for)


class Table:
    """The rows as arrays."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.names = sorted({"bias", *REVISION_KINDS, *(name for row in rows for name in row.features)} - {*CONFIRMING})
        self.features = np.array(
            [[row.features.get(name, name == "bias") for name in self.names] for row in rows], float
        )
        keys = [(row.file, row.fact, row.document, row.has_background) for row in rows]
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        self.document = np.array([numbers[key] for key in keys])
        self.sort = np.array([SORTS.index(row.sort) for row in rows])
        self.fold = np.array([row.fact % FOLDS for row in rows])
        self.revises = np.array([row.revises for row in rows])
        self.is_twin = np.array([row.is_twin for row in rows])

    def scores(self, weights: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", self.features, weights[self.sort])


def fitted(table: Table, chosen: np.ndarray) -> np.ndarray:
    """A ground can only count for a concern and a doubt against it, which keeps so few examples from misleading."""
    chosen = chosen & ~table.is_twin
    _, first, document = np.unique(table.document[chosen], return_index=True, return_inverse=True)
    revises, penalties = table.revises[chosen][first], PENALTY * (np.array(table.names) != "bias")
    parts = [(at := table.sort[chosen] == sort, table.features[chosen][at]) for sort in range(len(SORTS))]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights, votes = flat.reshape(len(SORTS), -1), np.zeros(len(document))
        for (at, features), own in zip(parts, weights, strict=True):
            votes[at] = np.exp(2 * features @ own)  # a smooth maximum over the clauses
        total = np.bincount(document, votes)
        chance = expit(np.log(total) / 2)
        other = 1 - chance * (1 - MISLABELLED)
        losses = np.where(revises, -REVISED * np.log(chance), -np.log(other))
        slopes = votes * ((1 - chance) * np.where(revises, -REVISED, (1 - other) / other) / total)[document]
        shared = weights.mean(0)
        gradient = np.array([features.T @ slopes[at] for at, features in parts])
        gradient += penalties * (shared / len(SORTS) + weights - shared)
        return losses.sum() + penalties @ (shared**2 + ((weights - shared) ** 2).sum(0)) / 2, gradient.ravel()

    bounds = [(None if name in (*REVISION_KINDS, "bias") else 0, None) for name in table.names] * len(SORTS)
    start = [-3.0 * (name == "bias") for name in table.names] * len(SORTS)
    return minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-7).x.reshape(len(SORTS), -1)


def held_out(table: Table, chosen: np.ndarray) -> dict[tuple[str, int, bool], float]:
    """The best score of each fact in each file, under weights fitted without that fact."""
    scores = np.zeros(len(table.rows))
    for fold in range(FOLDS):
        unseen = table.fold == fold
        scores[unseen] = table.scores(fitted(table, chosen & ~unseen))[unseen]
    best: dict[tuple[str, int, bool], float] = {}
    for row, score in zip(table.rows, scores, strict=True):
        if row.has_background:
            key = row.file, row.fact, row.revises
            best[key] = max(score, best.get(key, score))
    return best


def fit(rows: Sequence[Row], revised: dict[str, list[bool]], topic_names: Iterable[str]) -> dict[str, dict[str, float]]:
    table = Table(rows)
    # Most rows are far from any concern and only cost time. A rough fit on a sample finds the others.
    rough = table.scores(fitted(table, table.revises | (table.document % 8 == 0)))
    chosen = table.revises | (rough > np.quantile(rough, 0.85))
    scores = held_out(table, chosen)
    others = sorted((score for (*_, revises), score in scores.items() if not revises), reverse=True)
    threshold = others[int(FLAGGED * sum(each.count(False) for each in revised.values()))]
    for label, wanted in (("caught", True), ("others flagged", False)):
        outcomes = {
            file: [
                scores.get((file, at, wanted), threshold) > threshold for at, each in enumerate(facts) if each == wanted
            ]
            for file, facts in revised.items()
        }
        for file, each in (*outcomes.items(), ("all", list(chain(*outcomes.values())))):
            share(f"{file}: {label}", each)
    weights = fitted(table, chosen)
    weights[:, table.names.index("bias")] -= threshold
    topic = table.scores(weights * np.isin(table.names, list(topic_names)))
    raised = table.scores(weights) > 0
    return {
        sort: {name: round(float(weight), 2) for name, weight in zip(table.names, weights[at], strict=True)}
        | {"least_topic": round(float(topic[raised & (table.sort == at)].min()) - MARGIN, 2)}
        for at, sort in enumerate(SORTS)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("revisions", type=Path, nargs="+")
    given = parser.parse_args()
    rows, revised = [], {}
    with TemporaryDirectory() as name:
        facts = sorted(built_facts(Path(name), given.data), key=lambda fact: (fact.case, fact.truth.text))
        for path in sorted(given.revisions):
            revisions = read_revisions(path)
            rows += rows_of(path.stem, facts, revised_library(Path(name), given.data, revisions), revisions)
            revised[path.stem] = [bool(changes_of(fact, revisions)) for fact in facts]
    topic_names = topic_features(propositions_of(facts[0])[0], Setting("", "", "", 0))
    Path(str(WEIGHTS)).write_text(json.dumps(fit(rows, revised, topic_names), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
