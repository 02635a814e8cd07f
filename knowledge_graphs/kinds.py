"""What kind of thing a term names. Graphs mislabel many ends, so a term's suffix is trusted over its label."""

from functools import lru_cache
from typing import Literal, NamedTuple

from caremi.inputs.rule_tables import rule_table
from caremi.language.folding import identity

Kind = Literal[
    "disease", "cancer", "finding", "pathogen", "drug", "operation", "therapy", "test", "measure", "site", "exposure",
    "precaution", "subtype", "route", "inheritance", "sex", "age", "season",
]  # fmt: skip
Role = Literal[
    "sign",
    "complication",
    "cause",
    "pathogen",
    "drug",
    "operation",
    "prevention",
    "test",
    "disease",
    "alias",
    "subtype",
    "differential",
]


class Suffixes(NamedTuple):
    example: str
    suffixes: str


SUFFIXES = rule_table(dict[Kind, Suffixes], "knowledge_graphs/kinds.toml", "suffixes")
_KIND_BY_SUFFIX = {suffix: kind for kind, row in SUFFIXES.items() for suffix in row.suffixes.split()}
_LONGEST_SUFFIX = max(map(len, _KIND_BY_SUFFIX))

_LABELS = rule_table(dict[Kind, str], "knowledge_graphs/kinds.toml", "labels")


def kind_by_suffix(term: str) -> Kind | None:
    name = identity(term)
    suffixes = (name[-length:] for length in range(_LONGEST_SUFFIX, 0, -1))
    return next((_KIND_BY_SUFFIX[suffix] for suffix in suffixes if suffix in _KIND_BY_SUFFIX), None)


@lru_cache(maxsize=1 << 16)
def kind_of(term: str, label: str = "") -> Kind | None:
    by_label = (kind for kind, words in _LABELS.items() if any(word in label.lower() for word in words.split()))
    return kind_by_suffix(term) or next(by_label, None)


def kind_of_head(term: str, label: str) -> Kind | None:
    """A qualified symptom that the graph calls a disease is one: 婴儿腹泻, though not 腹泻."""
    kind = kind_of(term, label)
    return "disease" if kind in ("finding", "exposure") and len(term) >= 4 and kind_of("", label) == "disease" else kind


def is_among(kind: Kind | None, kinds: tuple[Kind, ...]) -> bool:
    return not kinds or kind in kinds or (kind == "cancer" and "disease" in kinds)
