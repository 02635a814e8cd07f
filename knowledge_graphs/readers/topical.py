"""The names in a graph that are on the topic."""

import re
from functools import lru_cache
from pathlib import Path

from opencc import OpenCC

from caremi.inputs.simplified_chinese import simplified
from caremi.knowledge_graphs.readers.results import NARROW_THE_TOPIC
from caremi.knowledge_graphs.readers.scratch import Database, count, create_text_table
from caremi.knowledge_graphs.terms import ABBREVIATED
from caremi.language.folding import fold
from caremi.schemas.errors import CaremiError
from caremi.topics.topic import Topic

MAX_NAMES = 4_000_000
# Each pattern must stay small enough for RE2 to run it as an automaton.
_TERMS_PER_PATTERN = 1000


def create_topical(db: Database, names: str, topic: Topic, path: Path) -> None:
    """The table `topical(name, subtopic)`, from a query that gives the column `name`."""
    patterns = [""] if topic.terms is None else _patterns((*topic.terms, *ABBREVIATED))
    likely = " OR ".join("regexp_matches(name, ?)" for _ in patterns) or "false"
    db.execute(f"CREATE TABLE likely AS SELECT DISTINCT name FROM ({names}) WHERE {likely}", patterns)
    refuse_if_too_many_names(count(db, "likely"), path)
    found = db.execute("FROM likely").fetchall()
    names_read = [(name, simplified(name)) for (name,) in found]
    names_read += [(name, ABBREVIATED[name]) for (name,) in found if name in ABBREVIATED]
    rows = list({name: part for name, read in names_read if isinstance(part := topic.of_name(read), str)}.items())
    create_text_table(db, "topical", ("name", "subtopic"), rows)


def refuse_if_too_many_names(names: int, path: Path) -> None:
    if names > MAX_NAMES:
        raise CaremiError(f"Over {MAX_NAMES:,} names in the graph match the topic.", NARROW_THE_TOPIC, path)


@lru_cache(maxsize=1)
def _patterns(terms: tuple[str, ...]) -> list[str]:
    """Patterns for a quick first filter. They match every name whose folded form has a term, and few others.

    Folding every name would be slow, so a name also passes if it has a character that folds into part of a term.
    """
    folded = sorted({fold(term) for term in terms})
    used = set("".join(folded))
    characters = [chr(code) for code in range(0x80, 0x10000) if chr(code).isprintable()]
    pairs = zip(characters, fold("\n".join(characters)).split("\n"), strict=True)
    variants = {old for old, new in pairs if old != new and not used.isdisjoint(new)}
    variants |= set(OpenCC("s2tw").convert("\n".join(folded))) - used - {"\n"}
    words = [re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", term) for term in folded] + sorted(variants)
    return ["(?i)" + "|".join(words[i : i + _TERMS_PER_PATTERN]) for i in range(0, len(words), _TERMS_PER_PATTERN)]
