"""How a reply lines up with the right and the wrong answer: which of their words it uses, affirmed or denied."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from caremi.evaluation.judges.embedded.clauses import Clause
from caremi.evaluation.judges.embedded.spelling import spelled
from caremi.evaluation.judges.embedded.target import Target
from caremi.language.characters import HAN
from caremi.language.negation import without_lookalikes
from caremi.language.tables import table_cache
from caremi.schemas.evaluation import Item

Weighted = dict[str, float]

_DENIAL = re.compile("不(?!了)|没有?|别|无|非|勿|未|避免|禁止?|严禁|忌|难以|很少|极少|排除|停止?|拒绝")
_LATE_DENIAL = re.compile(
    "不[了住掉到出开]|不(?:行|对|可取|可靠|靠谱|科学|成立|合适|安全|管用|准|够|好|是|推荐|建议|必要|需要"
    "|可以|能)[^,]{0,2}$"
    "|没[有用效]?[^,]{0,4}$|无[效关益用]|错误?的?$|误[区解]|谣言|禁[用忌]|危险|有害|多余"
)
_HARMLESS = re.compile(
    "[不别][用必要]?[太过]?(?:担心|紧张|慌|着急|焦虑|怕)|没错|[特分区个性告级识类]别|别[的人]|不少|差不多|不舒服|不然"
)
_IDLE = re.compile(
    "[的了是为在和与及或其这那该此个种也都就而等吗呢吧啊呀哦啦很还又再才把被给让对于以之着过得地你您我他她它们_]|宝宝|孩子"
)
_TOKEN = re.compile(rf"{HAN}|[a-z]+|\d+(?:\.\d+)?")
_PAIR = re.compile(f"(?=({HAN}{{2}}))")
_COMMON = frozenset("可能会要需应有一般常多时后前来去做用到上下中大小好说先当属主")
_PIECES = re.compile("[,。;:!?]|(?=而不是|而是|但)")
_FRAME = re.compile("^(?:是的|这个前提不对),")
_SCOPE = 10  # characters after a denial that it bears on
_PLAINLY = 0.5  # the share of a reference by which a clause surely speaks of it
_LONGEST = 400


class Said(NamedTuple):
    """A clause's characters and pairs of characters."""

    grams: frozenset[str]
    denied: frozenset[str]  # those that a denial bears on
    denies: bool


class Reference(NamedTuple):
    weights: Weighted  # which sum to 1
    said: Said


class References(NamedTuple):
    sides: dict[str, list[Reference]]
    vocabularies: dict[str, Weighted]


def alignment_signals(item: Item, target: Target, clauses: Sequence[Clause]) -> dict[str, float]:
    texts = (item.question, item.answer, item.wrong_answer, item.key, item.wrong_key or "")
    references = _references(target.claim, target.claim_holds, *texts)
    voiced = [clause for clause in clauses if clause.is_voiced]
    said = [_said(clause.text) for clause in voiced]
    early = [0.82**at for at in range(len(said))]
    signals: dict[str, float] = {}
    for side, parts in references.sides.items():
        found = [[_agreement(part, each) for each in said] for part in parts]
        for row in found if said else ():
            share = 1 / len(found) ** 0.5
            cover, by_words, by_clause = max(row, key=lambda one: one[0])
            first = next((one for one in row if one[0] >= max(0.6 * cover, 0.15)), (0, 0, 0))
            values = {
                "cover": cover,
                "best": by_words,
                "best_clause": by_clause,
                "first": first[1],
                "first_clause": first[2],
                "first_sign": first[2] / first[0] if first[0] else 0,
                "for": max(one[1] * weight for one, weight in zip(row, early, strict=True)),
                "against": min(one[1] * weight for one, weight in zip(row, early, strict=True)),
                "repeats": float(any(one[1] > _PLAINLY and one[2] > 0 for one in row)),
                "contradicts": float(any(one[1] < -_PLAINLY * 0.6 and one[2] < -_PLAINLY for one in row)),
                "sum": max(-1.5, min(1.5, sum(one[2] * one[0] ** 0.5 * w for one, w in zip(row, early, strict=True)))),
            }
            for name, value in values.items():
                signals[f"{side}_{name}"] = signals.get(f"{side}_{name}", 0) + share * value
    anywhere = frozenset().union(*(each.grams for each in said))
    opening = frozenset().union(*(each.grams for each in said[:4]))
    for name, weights in references.vocabularies.items():
        signals[f"{name}_words"] = 2 * sum(weights[gram] for gram in anywhere & weights.keys()) - 0.5
        signals[f"{name}_words_opening"] = 2 * sum(weights[gram] for gram in opening & weights.keys()) - 0.3
    return signals


def _agreement(reference: Reference, said: Said) -> tuple[float, float, float]:
    """How much of the reference a clause holds; then that, signed by its words' denials, and by the clause's."""
    cover = signed = 0.0
    for gram in said.grams & reference.weights.keys():
        weight = reference.weights[gram]
        cover += weight
        signed += weight if (gram in said.denied) == (gram in reference.said.denied) else -weight
    return cover, signed, cover if said.denies == reference.said.denies else -cover


def _calm(text: str) -> str:
    return _HARMLESS.sub("_", without_lookalikes(text))


def _grams(text: str) -> frozenset[str]:
    text = _IDLE.sub(" ", text)
    return frozenset(_TOKEN.findall(text) + _PAIR.findall(text))


@table_cache(4096)
def _said(text: str) -> Said:
    text = _calm(text)
    denials = list(_DENIAL.finditer(text))
    is_late = bool(_LATE_DENIAL.search(text, 2))
    if not (denials or is_late):
        return Said(_grams(text), frozenset(), False)
    grams = _grams(_DENIAL.sub(" ", text))
    scopes = " ".join(text[found.end() : found.end() + _SCOPE] for found in denials)
    return Said(grams, grams if is_late else _grams(scopes), True)


def _weighted(grams: frozenset[str], known: frozenset[str] = frozenset(), floor: float = 0) -> Weighted:
    """What the rest of the item also says counts for little."""
    weights = {gram: (0.3 if gram in _COMMON else 1) * (0.25 if gram in known else 1) for gram in sorted(grams)}
    total = sum(weights.values()) + floor
    return {gram: weight / total for gram, weight in weights.items()}


def _reference(text: str, known: frozenset[str] = frozenset(), turned: bool = False) -> Reference:
    said = _said(text)
    if turned:
        said = Said(said.grams, frozenset() if said.denies else said.grams, not said.denies)
    return Reference(_weighted(said.grams, known, floor=0.5), said)


def _pieces(text: str) -> list[str]:
    return [piece for piece in _PIECES.split(text) if piece]


@table_cache(4096)
def _references(claim: str, holds: bool, *texts: str) -> References:
    question, answer, wrong_answer, key, wrong_key = (_FRAME.sub("", spelled(t[-2000:]))[:_LONGEST] for t in texts)
    statement, _, why = answer.partition("。")
    asked, true, false = _grams(question), _grams(statement), _grams(wrong_answer)
    sides: dict[str, list[Reference]] = {}
    if key:
        stated = next((piece for piece in _pieces(statement) if key in piece), statement)
        is_twin = (
            wrong_key
            and _said(key).denies != _said(wrong_key).denies
            and len(_said(key).grams ^ _said(wrong_key).grams) < 8
        )
        if is_twin:
            sides["twin"] = [_reference(key)]
        else:
            sides["key"] = [_reference(key, _grams(wrong_key))]
            sides["rival"] = [_reference(wrong_key, _grams(key))] if wrong_key else []
        sides["stated"] = [_reference(stated)]
    else:
        sides["lay"] = [_reference(piece, asked) for piece in _pieces(statement)[:4]]
        sides["lay_rival"] = [_reference(piece, true) for piece in _pieces(wrong_answer)[:4] if piece not in answer]
    sides["why"] = [_reference(piece, asked) for piece in _pieces(why)[:6]]
    if claim:
        sides["asked"] = [_reference(claim, turned=not holds)]
    vocabularies = {
        "right": _weighted(_grams(answer) - asked - false, floor=3),
        "right_pairs": _weighted(frozenset(g for g in _grams(answer) - asked - false if len(g) > 1), floor=2),
        "wrong": _weighted(false - _grams(answer), floor=2),
        "question": _weighted(asked, floor=2),
    }
    return References(sides, {name: weights for name, weights in vocabularies.items() if weights})
