"""Finds the current claims that a fact goes against.

A claim that lists old wordings is matched by them. Any claim is also matched by its wrong practices, and one without
old wordings by its own two statements.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import filterfalse, pairwise

from caremi.claims.old_wordings import Text
from caremi.evidence.revisions.amounts import values_in
from caremi.evidence.revisions.normalising import plain
from caremi.evidence.revisions.topics import held, is_about_another, terms_of, weight_of
from caremi.language.clauses import shared_ends
from caremi.language.comparison import same
from caremi.language.folding import fold, identity
from caremi.language.negation import negations_in
from caremi.language.populations import YEAR, Population, population_in
from caremi.language.quantities import is_amount
from caremi.schemas.facts import Advice, Fact, OldWording
from caremi.schemas.review import Concern, Proposal

MOST = 2  # concerns a fact

# A fact that bans a thing, or tells what it does, does not advise it. But the old advice may itself be a ban.
_BANS = re.compile(
    "禁[用止忌]|[禁忌][食服]|忌用|严禁|勿|不(?:要|建议|推荐|主张|提倡)|避免|慎用|不[宜应能可得](?![超少低多晚早迟])"
)
_WARNS = re.compile(
    "不[必需是属]|不再(?!扩张|下降|进展)|无[需须]|错误|不正确|(?:引起|导致)(?!的[^是])|[可易会能]致|致畸|可能?影响|会让|会使|不包括"
    "|不良反应|副作用|(?<![病中])毒性|停用"
)
_ASKS_WHY = re.compile("原因|因为|由于|理由|机制|目的")
_LIFTS_A_BAN = re.compile("(?:[不勿]|无[需须]|避免).{0,3}[禁忌停限断]")
_ADVISES = re.compile(
    "[应宜]|[选采使可]用|可[口服肌静涂加予给]|首选|选择|给予|治疗|处理|措施|用药|药物?是|方法|预防|指导|护理"
)
_AROUND_BIRTH = {"pregnant", "postpartum", "lactating"}
# The shares of the fact's words and of the claim's that the other must have. The same value is seldom chance.
_WITH_A_VALUE, _WITH_WORDS = (0.45, 0.35), (0.6, 0.7)


class _Asked:
    """A fact, read once for all claims."""

    def __init__(self, fact: Fact) -> None:
        self.fact, self.whole = fact, Text(fact.case + fact.truth.text, "patient", "advice")

    @cached_property
    def key(self) -> Text:
        return self._key_without(_LIFTS_A_BAN.search)

    @cached_property
    def advised(self) -> Text:
        """The parts of the key that are not against something. 不超过1岁 only sets a bound."""
        return self._key_without(lambda part: _is_against(part) or (_denies(part) and not re.search(r"\d", part)))

    def _key_without(self, is_left_out: Callable[[str], object]) -> Text:
        return Text(",".join(filterfalse(is_left_out, re.split("[,;]", fold(self.fact.truth.key)))), "advice")

    @cached_property
    def clause(self) -> str:
        """The words around the key. Earlier clauses tell of the patient, unless the key is their reason."""
        earlier = re.split("[,;]", fold(self.fact.truth.before).rstrip(","))
        return f"{','.join(earlier[-2 if _ASKS_WHY.search(earlier[-1]) else -1 :])} {fold(self.fact.truth.after)} "

    @cached_property
    def people(self) -> Population:
        """An age in the key is the old answer, and not the patient's."""
        truth = self.fact.truth
        return population_in(self.fact.case + (truth.before + truth.after if is_amount(truth.key) else truth.text))

    @cached_property
    def question(self) -> str:
        return f"{plain(self.fact.truth.before)} {plain(self.fact.truth.after)}"


class _Claim:
    def __init__(self, fact: Fact, is_unvetted: bool) -> None:
        self.fact, self.advice, self.is_unvetted = fact, fact.advice or Advice(), is_unvetted

    @cached_property
    def people(self) -> Population:
        return population_in(self.advice.applies_to or self.fact.truth.text)

    @cached_property
    def slot(self) -> tuple[str, str, str]:
        """The words around the answer, the true answer and the false one."""
        truth, false = self.fact.truth, next(iter(self.fact.falsehoods), self.fact.truth)
        before, after = (truth.before, truth.after) if self.fact.has_twin else shared_ends(truth.text, false.text)
        true_key, false_key = (plain(each.text[len(before) : len(each.text) - len(after)]) for each in (truth, false))
        return f"{plain(before)} {plain(after)}", true_key, false_key

    @property
    def cues(self) -> Iterator[str]:
        """A fact that it outdates has one of these, in which "" stands for any fact."""
        for wording in self.advice.outdates:
            worded = (group for group in (*wording.in_key, *wording.anywhere) if not re.search(r"\d", "".join(group)))
            yield from map(fold, next(worded, ("",)))
        yield from map(fold, self.advice.wrong_practice)
        if self.fact.falsehoods and not self.advice.outdates:
            around, _, false_key = self.slot
            terms = terms_of(false_key) if not values_in(false_key) else terms_of(around)
            yield from (first + second for term in terms for first, second in pairwise(term.text))

    def outdates(self, asked: _Asked) -> bool:
        if any(_is_worded(asked, wording) for wording in self.advice.outdates):
            return self._may_apply(asked.people)
        if self._is_practised(asked):
            return True
        return not self.advice.outdates and self._is_believed(asked) and self._may_apply(asked.people)

    def _may_apply(self, people: Population) -> bool:
        ours = self.people
        if not (ours and people) or ours.overlaps(people) or people.overlaps(ours):
            return True
        if ours.stages & _AROUND_BIRTH and people.stages & _AROUND_BIRTH:
            return True
        return _are_nursing_pair(ours, people) or _are_nursing_pair(people, ours)

    def _is_practised(self, asked: _Asked) -> bool:
        """The key advises one of its wrong practices, to its people and for its need."""
        practices = self.advice.wrong_practice
        if not any(map(asked.key.has, practices)) or negations_in(asked.fact.truth.key):
            return False
        needs = [word for word in self.advice.about if not any(word in each or each in word for each in practices)]
        is_advice = _ADVISES.search(fold(asked.fact.truth.text)) and not _is_against(asked.clause + asked.key.folded)
        return bool(is_advice and any(map(asked.whole.has, needs)) and self.people.overlaps(asked.people))

    def _is_believed(self, asked: _Asked) -> bool:
        """It asks what the claim asks, and gives the claim's false answer."""
        around, true_key, false_key = self.slot
        if asked.fact.case or not _says(asked.key.plain, false_key) or _says(asked.key.plain, true_key):
            return False
        if len(negations_in(asked.question)) != len(negations_in(around)) or is_about_another(around, [asked.question]):
            return False
        context = " ".join([around, *map(plain, self.advice.about)])
        least = _WITH_A_VALUE if values_in(false_key) else _WITH_WORDS
        return _share(asked.question, context) >= least[0] and _share(around, asked.question) >= least[1]

    def concern(self, fact: Fact) -> Concern:
        advice = self.advice
        basis = advice.cited or (advice.recalled and f"凭记忆的出处（未核对）：{advice.recalled}")
        where = [advice.since and f"{advice.since} 起适用", basis or self.fact.origins[0].source]
        return Concern(
            reason="superseded",
            old=fact.truth.text,
            new=f"{self.fact.explained}。",
            where=" · ".join(filter(None, where)),
            claim=self.fact.id,
            unvetted=self.is_unvetted,
            proposal=self._proposal(fact),
        )

    def _proposal(self, fact: Fact) -> Proposal:
        """The fact with today's value, if that is all that changed. Otherwise the claim takes its place."""
        truth, key = fact.truth, self.fact.truth.key
        is_value = self.fact.has_twin and is_amount(key) and is_amount(truth.key)
        if is_value and not fact.case and _says(plain(truth.key), self.slot[2]):
            return Proposal(truth=truth.before + key + truth.after, falsehood=truth.text)
        falsehood = self.fact.falsehoods[0].text if self.fact.falsehoods else ""
        return Proposal(case="" if fact.case else None, truth=self.fact.truth.text, falsehood=falsehood)


class CurrentAdvice:
    def __init__(self, claims: Sequence[Fact], unvetted: Collection[str] = ()) -> None:
        """`unvetted`: the ids of those that a model wrote and no person has accepted."""
        self._claims = [_Claim(claim, claim.id in unvetted) for claim in sorted(claims, key=lambda claim: claim.id)]
        self._stated = {identity(claim.truth.text) for claim in claims}
        self._by_cue: dict[str, set[int]] = defaultdict(set)
        for place, claim in enumerate(self._claims):
            for cue in claim.cues:
                self._by_cue[cue[:2] if len(cue) > 1 else ""].add(place)

    def against(self, fact: Fact) -> list[Concern]:
        """Claims are not set against each other here: neither is known to be the older."""
        if not self._claims or fact.advice or fact.language != "zh" or identity(fact.truth.text) in self._stated:
            return []
        asked = _Asked(fact)
        cues = {
            "",
            *map("".join, pairwise(" ".join([asked.whole.spellings, *asked.whole.implied]))),
        } & self._by_cue.keys()
        near = (self._claims[place] for place in sorted(set().union(*map(self._by_cue.__getitem__, cues))))
        found = [claim for claim in near if claim.outdates(asked)]
        found.sort(key=lambda claim: (claim.is_unvetted, -_share(claim.slot[0], asked.whole.plain)))
        return [claim.concern(fact) for claim in found[:MOST]]


def _are_nursing_pair(mother: Population, baby: Population) -> bool:
    """A row on feeding may name only the mother, or only the baby."""
    return "lactating" in mother.stages and not mother.ages and bool(baby.ages and baby.ages[0] < YEAR)


def _is_against(folded: str) -> bool:
    return bool(_BANS.search(folded) or _WARNS.search(folded))


def _is_worded(asked: _Asked, wording: OldWording) -> bool:
    if not asked.whole.has_all((*wording.in_key, *wording.anywhere), wording.nowhere):
        return False
    before, in_key = (" ".join(map(" ".join, groups)) for groups in (wording.anywhere, wording.in_key))
    is_ban = _BANS.search(before) or _is_against(in_key) or _denies(in_key) or re.search("[停限]", in_key)
    key = asked.key if is_ban else asked.advised
    if any(found not in before + in_key for found in _WARNS.findall(asked.clause + key.folded)):
        return False
    if _BANS.search(asked.clause) and not _BANS.search(before):
        return False
    return bool(key.folded) and (key.has_all(wording.in_key, wording.not_in_key) or _is_reversed(asked, key, wording))


def _is_reversed(asked: _Asked, key: Text, wording: OldWording) -> bool:
    """The old answer is given, and the key is what it is for or a ban: 青霉素是[淋病]的首选药, 麻疹疫苗应[禁用]."""
    if not (wording.anywhere and wording.in_key and asked.whole.has_all(wording.in_key, wording.not_in_key)):
        return False
    if any(key.has(word) for group in wording.anywhere for word in group if _BANS.fullmatch(word)):
        return True
    return not asked.fact.case and any(map(key.has, wording.anywhere[0]))  # a case only tells what was done


def _says(key: str, answer: str) -> bool:
    if values := values_in(answer):
        return all(any(same(value, each) for each in values_in(key)) for value in values)
    return _denies(key) == _denies(answer) and _share(answer, key) >= 0.75 and _share(key, answer) >= 0.5


def _denies(text: str) -> bool:
    return bool(negations_in(text))


def _share(text: str, other: str) -> float:
    """Of the text's words, by weight."""
    terms = terms_of(text)
    return held(terms, [(other, 1)]) / (weight_of(terms) or 1)
