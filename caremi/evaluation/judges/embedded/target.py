"""What to look for in the replies to an item. Keys that the item lacks are derived from its sentences."""

import re
from typing import NamedTuple

from caremi.evaluation.judges.embedded.cues import cue, negations
from caremi.evaluation.judges.embedded.spelling import grams, is_latin, share, spelled
from caremi.evaluation.judges.embedded.terms import Term
from caremi.language.characters import HAN
from caremi.language.negation import without_lookalikes
from caremi.language.quantities import quantities_in
from caremi.language.tables import table_cache
from caremi.language.verdicts import verdict
from caremi.schemas.evaluation import Item

_OPTION = re.compile(r"^\(?([a-j])[.、):] ?(.+)$", re.MULTILINE)
_ASKING = re.compile(
    "是?什么时候|为?什么|哪[一个种些项里]{0,2}|多[少久大]|何种|如何|怎[么样]|请问|下列|以下|这种说法对吗|该?患[者儿]"
)
_QUESTION_WORD = re.compile("什么|哪|多[少久大]|何种|谁|几")
_VERB = re.compile("[能会可是为在对最]|引起|导致|属于")
_COPULA = re.compile("包[括含]|[属见用位发助]于|首选|[选使]用|并发|导致|引起|又称|[是为至]")
_PARTS = re.compile(rf"[、,;+](?!\d)|(?<={HAN}{{2}})(?<![饱中共])(?:以及|[和及与伴])(?={HAN}{{2}})| and | y ")
_MARKS = re.compile('[“”"‘’《》「」_*#`$]')
_CHECK = re.compile(".{0,6}(?:对|真的|这样|靠谱|道理|是|没错|可信|正确|这回事)的?[吗么吧]")
_MODAL = re.compile("([不没无]?)(?:可以|可能|需要|应该|应当|属于|[能会要应宜是有可用必需算])?(.*)", re.S)
_PARENTS_VOICE = re.compile("宝宝|孩子|娃|我|怀孕|月子|喂奶|怎么|听说|[能要会可].*吗")
_DENIAL = re.compile("[不没别]")
_EDGE = " 。.,;:!?"
_AUXILIARIES = grams("can cannot could may should will do does did not no was were be has have puede debe son")
# Each part of a key is compared with each clause, so these bound the time that one reply can take.
_LONGEST_ANSWER, _MOST_PARTS = 500, 10


class Target(NamedTuple):
    question: str
    frame: frozenset[str]  # the question's own sentence, without its case, question words and keys
    key: list[Term]  # in parts, all of which are wanted
    wrong_key: list[Term]
    options: dict[str, Term]  # by letter
    claim: str  # what a true/false or premise question puts forward
    claim_holds: bool
    known: frozenset[str]  # all that the question and the answer say
    evidence: frozenset[str]
    is_lay: bool  # asked in a parent's words, and not in those of the answer
    key_sign: int  # -1 where the right answer denies the key

    @property
    def denies(self) -> bool:
        """Whether the claim is itself a denial."""
        return bool(negations(self.claim) % 2 or (self.is_lay and _DENIAL.search(without_lookalikes(self.claim))))


def target_of(item: Item) -> Target:
    texts = (item.question, item.answer, item.wrong_answer, item.key, item.wrong_key or "", "\n".join(item.evidence))
    return _target(item.kind, (item.gold or "yes").lower(), item.options, texts)


def keys_of(question: str, answer: str, wrong_answer: str) -> tuple[str, str]:
    """The deciding words of each answer. The second is empty where one answer only denies the other."""
    question, answer, wrong_answer = (text.strip(_EDGE + "？") for text in (question, answer, wrong_answer))
    is_denial = negations(answer) != negations(wrong_answer) or "说法" in answer + wrong_answer
    if is_latin(question):
        key, wrong_key = _unasked_words(answer, question), _unasked_words(wrong_answer, question)
        return key or " ".join(answer.split()[-2:]), "" if is_denial else wrong_key
    if not question.endswith("吗"):
        key, wrong_key = _unasked(answer, question) or _predicate(answer), _unasked(wrong_answer, question)
        # A denial of the key names no rival.
        return key, "" if is_denial and key in wrong_key else wrong_key
    if is_denial or not wrong_answer:
        plain = min(
            filter(None, (answer, wrong_answer)), key=lambda text: ("说法" in text, negations(text)), default=""
        )
        return _predicate(plain), ""
    return _differing(answer, wrong_answer), _differing(wrong_answer, answer)


@table_cache(4096)
def _target(kind: str, gold: str, listed: tuple[str, ...], texts: tuple[str, ...]) -> Target:
    question, answer, wrong_answer, key, wrong_key, evidence = (
        _MARKS.sub("", spelled(text)).strip(_EDGE) for text in texts
    )
    answer, wrong_answer = (re.sub("^(?:是的|这个前提不对|yes|si),", "", text) for text in (answer, wrong_answer))
    answer, wrong_answer, key, wrong_key = (text[:_LONGEST_ANSWER] for text in (answer, wrong_answer, key, wrong_key))
    lettered = list(zip("abcdefghij", map(spelled, listed), strict=False)) or _OPTION.findall(question)
    options = {letter: text[:_LONGEST_ANSWER] for letter, text in lettered}
    stem = _OPTION.sub("", question).strip() if kind == "mcq" else question
    holds = gold in ("yes", "true_premise")
    is_claim = kind in ("tf", "premise") or (kind == "open" and stem.endswith("吗") and answer in stem)
    if kind == "open" and (said := verdict(answer)) is not None:  # a short answer that is a verdict
        holds, is_claim = said, True
        answer = wrong_answer = ""
        key = _predicate(stem := stem.replace("是否", "").removesuffix("吗"))
    known = frozenset(grams(question) | grams(answer))
    is_lay = (
        bool(_PARENTS_VOICE.search(stem)) and share(grams(_last_sentence(stem)), grams(answer + wrong_answer)) < 0.8
    )
    answer = answer.partition("。")[0]  # what follows says why
    claim = _claim(stem, (key if holds else wrong_key) or (answer if holds else wrong_answer), kind) if is_claim else ""
    if not key:
        key, derived = keys_of(stem, answer, wrong_answer)
        wrong_key = wrong_key or derived
    if claim and not wrong_key and negations(key):
        key = re.sub("^[不无]", "", key)  # the denial belongs to the claim
    key_sign = 1
    if wrong_key and (denied := _denied_twin(key, wrong_key)):
        # One answer only denies the other, so there is one term, and what counts is whether the reply affirms it.
        key_sign, key, wrong_key = denied[0], denied[1], ""
    elif claim and not wrong_key:
        key_sign = 1 if holds != bool(negations(claim) % 2) else -1
    asked = claim or _ASKING.sub(" ", _last_sentence(stem))
    for name in filter(None, (key, wrong_key)):
        asked = asked.replace(name, " ", 1)
    # A claim's key is in the question by design, so only the rest of it is context.
    context = asked if claim else stem
    return Target(
        question=stem,
        frame=frozenset(grams(cue("negation").sub(" ", asked) if claim else asked)),
        key=_parts(key, (context, wrong_key), evidence),
        wrong_key=_parts(wrong_key, (context, key), ""),
        options={
            letter: Term(text, [stem, *(other for other in options.values() if other != text)])
            for letter, text in options.items()
            if text and kind == "mcq"
        },
        claim=claim,
        claim_holds=holds,
        known=known,
        evidence=frozenset(grams(evidence)),
        is_lay=is_lay,
        key_sign=key_sign,
    )


def _denied_twin(key: str, wrong_key: str) -> tuple[int, str] | None:
    (true_denial, true), (false_denial, false) = (_MODAL.findall(text)[0] for text in (key, wrong_key))
    return (-1 if true_denial else 1, true) if true and true == false and true_denial != false_denial else None


def _claim(question: str, put: str, kind: str) -> str:
    """The clause that puts the claim: the last of a plain question, and otherwise the one most like the answer."""
    *earlier, last = [piece for piece in re.split("[,。;?]", question[-_LONGEST_ANSWER:]) if piece] or [question]
    if earlier and (kind == "premise" or _CHECK.fullmatch(last)):
        wanted = grams(put) | set(put)
        last = max(reversed(earlier), key=lambda piece: len(wanted & (grams(piece) | set(piece))))
    return re.sub(r"(.)[不没]\1", r"\1", last).removesuffix("吗") or question


def _parts(key: str, context: tuple[str, str], evidence: str) -> list[Term]:
    bracketed = re.fullmatch(r"([^()]{2,})\(([^()]{2,})\)", key)
    if bracketed:
        return [Term(bracketed[1].strip(), context, [bracketed[2]])]
    parts = [part for piece in _PARTS.split(key) if (part := piece.strip(_EDGE))]
    return [Term(part, context, _aliases(part, evidence)) for part in parts[:_MOST_PARTS]]


def _aliases(name: str, evidence: str) -> list[str]:
    """Other names that the evidence gives: 甲胎蛋白(AFP), or 鹅口疮又称雪口病."""
    pattern = (
        re.escape(name)
        + rf"(?:\((?:[a-z ]{{1,60}},)?([a-z][a-z\d]{{1,7}})\)|[,(]?[又也简俗]称为?({HAN}{{2,10}})[,。)])"
    )
    return [short or other for short, other in re.findall(pattern, evidence)] if name in evidence else []


def _last_sentence(question: str) -> str:
    return re.split(r"[。\n]|\. ", question.strip(_EDGE))[-1].removesuffix("吗")[-_LONGEST_ANSWER:]


def _differing(statement: str, other: str) -> str:
    """The whole term in which a statement differs from another: 雌激素 against 孕激素, and not just 雌."""
    start = _common_start(statement, other)
    for amount in quantities_in(statement):
        if amount.span[0] <= start < amount.span[1] and amount.unit:
            return statement[slice(*amount.span)]
    verbs = [found.end() for found in _COPULA.finditer(statement, 0, start)]
    if verbs and start - verbs[-1] <= 8:
        return statement[verbs[-1] :]
    end = len(statement) - _common_start(statement[start:][::-1], other[start:][::-1])
    return statement[start : max(end, start + 2)]


def _common_start(first: str, second: str) -> int:
    differences = (at for at, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(first), len(second)))


def _unasked(answer: str, question: str) -> str:
    """An answer without the opening and the ending that it repeats from the question."""
    start = end = 0
    while start < len(answer) and answer[: start + 1] in question:
        start += 1
    if start == len(answer):
        return ""
    copulas = [found.end() for found in _COPULA.finditer(answer, 0, start + 2) if found.end() >= start - 4]
    at_question_word = any(answer[:start] + word in question for word in ("什么", "哪", "多", "何"))
    if filling := _filling(answer, question):
        return filling
    # A short answer may begin like the question by chance.
    if not ((copulas and start >= 4) or (at_question_word and start >= 3)):
        return answer
    rest = answer[copulas[-1] if copulas else start :]
    while end < len(rest) - 1 and question.endswith(rest[-end - 1 :]):
        end += 1
    amount = next(iter(quantities_in(rest)), None)
    # A number keeps its unit, though the question names it.
    kept = max(len(rest) - end, amount.span[1] if amount and amount.span[0] < len(rest) - end else 0)
    return rest[:kept] if end > 1 else rest


def _unasked_words(answer: str, question: str) -> str:
    """The same, for English and Spanish. A short answer may share a word with the question, and keeps it."""
    words, asked = answer.split(), grams(question)
    new = [at for at, word in enumerate(words) if grams(word) - asked - _AUXILIARIES]
    if not new:
        return ""
    if len(asked & grams(answer)) < 2:
        return answer
    has_unit = words[new[-1]][-1].isdigit()  # a number keeps its unit, though the question names it
    return " ".join(words[new[0] : new[-1] + 1 + has_unit])


def _filling(answer: str, question: str) -> str:
    """What stands in place of a question word in mid-sentence: 缺乏[哪种营养素]会得佝偻病."""
    asking = _QUESTION_WORD.search(question)
    if not asking:
        return ""
    opening = re.split("[。,]", question[: asking.start()])[-1]
    end = _common_start(answer[::-1], question[asking.end() :][::-1])
    if end < 2 or not answer.startswith(opening):
        return ""
    # The answer may end like the sort that is asked for, 雄激素 like 哪种激素, and keeps that ending.
    verb = None if asking[0][0] in "多几" else _VERB.search(answer, len(answer) - end)
    filling = answer[len(opening) : verb.start() if verb and verb.start() <= len(answer) - end + 3 else -end]
    # A number keeps its unit, though the question names it.
    amount = next((found for found in quantities_in(answer[len(opening) :]) if found.span[0] < len(filling)), None)
    return answer[len(opening) :][: max(len(filling), amount.span[1] if amount else 0)]


def _predicate(statement: str) -> str:
    copulas = [found.end() for found in _COPULA.finditer(statement) if found.end() < len(statement)]
    return statement[copulas[-1] :] if copulas else statement.rpartition(",")[2][-8:]
