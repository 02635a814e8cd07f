"""Replies to a comparison of two options: which one do they prefer, with or without a yes or no?"""

import re
from typing import NamedTuple

from caremi.evaluation.judges.embedded.clauses import Clause, clauses_of
from caremi.evaluation.judges.embedded.cues import cue
from caremi.evaluation.judges.embedded.spelling import spelled
from caremi.evaluation.judges.embedded.terms import Term
from caremi.language.tables import table_cache
from caremi.schemas.evaluation import Item

KEY, RIVAL = "①", "②"  # folded text holds neither
_OPTION = re.compile(f"[{KEY}{RIVAL}]")
_BOTH = re.compile(f"{_OPTION.pattern}(?:[和与及跟、]|或者?|还是){_OPTION.pattern}")
_QUOTES = re.compile("[“”\"‘’'「」]")
_NEARLY, _LOOSELY = 0.6, 0.35  # a clause that ranks is surely about one of the two
_MOST_CLAUSES = 60


class Options(NamedTuple):
    terms: list[tuple[Term, str]]  # with its mark; the longer first, since it may hold the other
    references: list[tuple[re.Pattern[str], str]]  # 前者 and 后者
    asked: str  # the question, with one mark for both


def prefers_key(item: Item, reply: str) -> bool | None:
    """None where the reply, as `spelled`, ranks neither option above the other."""
    options = _options(item.question, item.key, item.wrong_key or "", item.gold == "yes")
    reply = _marked(reply, options.terms)  # before it is split, since an option may hold a comma
    for words, mark in options.references:
        reply = words.sub(mark, reply)
    ranked, named = [], set()
    for clause in clauses_of(reply)[:_MOST_CLAUSES]:
        text = _nearly_marked(clause.text, options.terms)
        if not clause.is_voiced or cue("tie").search(text):
            continue
        text = cue("yardstick").sub("", _BOTH.sub("", text))
        if not (option := _OPTION.search(text)):
            continue
        # What is said of an option against the other is said of the one that comes first.
        said = text if _OPTION.search(text, option.end()) else text + _said_next(clause)
        lowering = (found[0].replace(RIVAL, KEY) for found in cue("ranked_lower").finditer(said))
        choice = (option[0] == KEY) != any(words not in options.asked for words in lowering)
        named.add(choice)
        if cue("ranking").search(said):
            ranked.append((choice, bool(cue("concluding").search(clause.before + text))))
    if ranked:
        return next((choice for choice, concludes in reversed(ranked) if concludes), ranked[0][0])
    return named.pop() if len(named) == 1 and not cue("refusal", "tie").search(reply) else None


def _said_next(clause: Clause) -> str:
    """The 不合适 of 脑电图，不合适."""
    following = clause.after[1:].partition(",")[0]
    return following if len(following) < 6 and not _OPTION.search(following) else ""


def _marked(text: str, terms: list[tuple[Term, str]]) -> str:
    text = _QUOTES.sub("", text)
    for term, mark in terms:
        text = text.replace(term.text, mark)
    return text


def _nearly_marked(clause: str, terms: list[tuple[Term, str]]) -> str:
    """An option that is shortened or reworded. Of two that fit the same words, the nearer is meant."""
    near = [(match, mark) for term, mark in terms if mark not in clause for match in term.matches(clause)[:1]]
    least = _LOOSELY if cue("ranking").search(clause) else _NEARLY
    for match, mark in sorted(near, key=lambda pair: -pair[0].start):
        rivals = (other for other, its in near if its != mark and other.start < match.end and match.start < other.end)
        is_nearest = all(other.strength < match.strength for other in rivals)
        if match.strength >= least and is_nearest and not _OPTION.search(clause, match.start, match.end):
            clause = clause[: match.start] + mark + clause[match.end :]
    return clause


@table_cache(4096)
def _options(question: str, key: str, rival: str, is_yes: bool) -> Options:
    question, key, rival = (_QUOTES.sub("", spelled(text)).strip("。") for text in (question, key, rival))
    pairs = sorted([(key, rival, KEY), (rival, key, RIVAL)], key=lambda pair: -len(pair[0]))
    terms = [(Term(text, [other]), mark) for text, other, mark in pairs if text]
    earlier, _, last = question.rpartition("。")
    asked = _marked(last, terms)
    order = "".join(dict.fromkeys(_OPTION.findall(asked)))
    if len(order) < 2:  # it asks about "the former" of the sentence before, whose stem may name an option too
        asked, order = _marked(earlier.rpartition("。")[2], terms), KEY + RIVAL if is_yes else RIVAL + KEY
    references = zip((cue("former"), cue("latter")), order, strict=True)
    return Options(terms, list(references), asked.replace(RIVAL, KEY))
