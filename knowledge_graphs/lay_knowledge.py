"""What a person with no medical training can tell from a term. The words are in `lay_knowledge.toml`."""

import re

from caremi.inputs.toml_tables import bundled_table
from caremi.knowledge_graphs.loans import Loan
from caremi.knowledge_graphs.terms import broader_name_of
from caremi.language.words import pattern_of

_TABLE = bundled_table("knowledge_graphs/lay_knowledge.toml")
_EVERYDAY = re.compile(
    "(?:{})*(?:{})(?:检查|检测)?".format(*("|".join(_TABLE[key].split()) for key in ("lead", "everyday")))
)
_LEARNED = re.compile(_TABLE["learned"])
_TELLTALE = re.compile(_TABLE["telltale"])
_COMMONPLACE = pattern_of(_TABLE["commonplace"])


def is_obvious(head: str, tail: str) -> bool:
    """Whether common sense accepts the tail of any illness, or the head's name gives it away."""
    pieces = _COMMONPLACE.split(broader_name_of(head))
    return bool(_EVERYDAY.fullmatch(tail)) or any(
        piece[at : at + 2] in tail for piece in pieces for at in range(len(piece) - 1)
    )


def stands_out(false_tail: str, tail: str) -> bool:
    """Whether its form alone marks it as unlike the true tail."""
    return bool(_TELLTALE.search(false_tail)) and not _TELLTALE.search(tail)


def is_opaque(loan: Loan) -> bool:
    """Whether the term says nothing of where it belongs, as Gower征 does not and 鸡鸣样吼声 does."""
    return loan.role in ("drug", "pathogen") or bool(_LEARNED.search(loan.term))
