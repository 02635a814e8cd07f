"""The words that a fact implies: 孕34周，血压150/100mmHg is about 子痫前期, though it does not say so."""

import re
from functools import cache
from typing import Literal, NamedTuple

from caremi.inputs.rule_tables import rule_table

Section = Literal["patient", "advice"]


class Implied(NamedTuple):
    signs: list[re.Pattern[str]]
    example: str


@cache
def table(section: Section) -> dict[str, Implied]:
    return rule_table(dict[str, Implied], "claims/implied.toml", section)


def implied_by(folded: str, *sections: Section) -> set[str]:
    rows = (row for section in sections for row in table(section).items() if row[1].signs[0].search(folded))
    return {word for words, row in rows if all(sign.search(folded) for sign in row.signs) for word in words.split()}
