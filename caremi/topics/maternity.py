"""The default topic: judges a row by its terms and by its patient's age and sex."""

import re
from collections.abc import Collection, Iterable

from caremi.language.folding import fold
from caremi.question_forms.patient import ADULT_YEARS, Patient, is_a_man, oldest_age, read_patient
from caremi.schemas.rows import ExamItem
from caremi.schemas.steps import Rejection
from caremi.topics.lists import read_maternity_terms
from caremi.topics.mentions import (
    in_chief_complaint,
    in_passing,
    is_about_methods,
    is_of_another_field,
    is_of_any_patient,
)
from caremi.topics.search import TermSearch

NEWBORN_YEARS = 28 / 365
INFANT_YEARS = 3
PUBERTY_YEARS = 13
OFF_TOPIC = Rejection("off_topic", "It has no term of the topic.")

_BABIES = {"newborn", "infant"}
_ANY_CHILD = {"birth_defects", "vaccination", "rickets"}
_GIRLS = {*_ANY_CHILD, "gynaecology", "breast"}
_MEN = {"fertility", "contraception"}
_WOMEN = {"gynaecology", "breast", "contraception"}
# A woman's case of any disease may list one of these, such as amenorrhoea or the pill.
_BACKGROUND = {"gynaecology", "contraception", "fertility"}

_QUESTION_NUMBER = re.compile(r"^\s*\d+．")  # folded, 2．8岁 would read as 2.8 years
_GESTATION = re.compile(r"孕 ?\d+(?:\+\d)? ?个?[周月w天]")
# The key of such a stem is just what the question is not about.
_DISOWNS_KEY = re.compile("不(?:符合|属于?|包括|是)[^,。]*[。()? ]*$")
_MALE_NAME = re.compile("男[性子]|前列腺(?!素)|睾丸|阴茎")
# Sheets written for parents begin so, where exams say 小儿 or 产妇. Further on in a stem, these are anyone's relatives.
_FAMILY = re.compile(
    r"(?:\d+[.、)] ?)?(?:如果|当|若|给|发现)?(?:我家|家里的?)?(?:(?P<child>孩子|小孩|娃娃?|小朋友)|妈妈)"
)
_SCHOOL_AGE = re.compile("上学|学校|学习|作业|考试|[小中]学|学龄|青春期|恒牙|近视")


def _family_member(stem: str, patient: Patient) -> str | None:
    """The subtopic of an item in a parent's words that gives no sign of an older child."""
    found = _FAMILY.match(stem)
    if not found or patient.years is not None or (oldest_age(stem) or 0) > INFANT_YEARS or _SCHOOL_AGE.search(stem):
        return None
    return "infant" if found["child"] else "postpartum"


class Maternity:
    def __init__(self) -> None:
        self._terms, lookalikes = read_maternity_terms()
        self._search = TermSearch([*self._terms, *lookalikes])
        self._subtopics = list(dict.fromkeys(term.subtopic for term in self._terms.values()))
        self.terms: tuple[str, ...] | None = tuple(sorted(self._strong(self._terms)))

    def of_name(self, name: str) -> str | Rejection:
        text = fold(name)
        found = self._strong(self._find(text))
        if not found:
            return OFF_TOPIC
        if _MALE_NAME.search(text) and not self._within(found, _MEN | _BABIES | _ANY_CHILD):
            return Rejection("male_patient", "It names a condition of men.")
        return self._subtopic(found)

    def of_item(self, item: ExamItem) -> str | Rejection:
        stem, key = _GESTATION.sub("妊娠", fold(_QUESTION_NUMBER.sub("", item.stem))), fold(item.key)
        patient = read_patient(stem)
        hits = [hit for hit in self._search.find(stem) if hit.term in self._terms]
        in_key = set() if _DISOWNS_KEY.search(stem) else self._find(key)
        infant_years = patient.years if patient.years is not None and patient.years <= INFANT_YEARS else None
        family = _family_member(stem, patient)
        if not hits and not in_key and infant_years is None and not family:
            return OFF_TOPIC
        if is_about_methods(f"{stem} {key}"):
            return Rejection("incidental_term", "It asks about statistics or study design.")
        in_stem = {hit.term for hit in hits if patient.years is None or not in_passing(stem, hit)}
        if infant_years is not None:
            own = self._strong(self._within(in_stem | in_key, _ANY_CHILD))
            return self._subtopic(own) if own else "newborn" if infant_years <= NEWBORN_YEARS else "infant"

        subtopics, exclusion = self._open_to(patient, stem)
        in_stem, in_key = self._within(in_stem, subtopics), self._within(in_key, subtopics)
        is_case = patient.years is not None
        leading = {hit.term for hit in hits if not is_case or in_chief_complaint(stem, hit)}
        if found := self._deciding_terms(in_stem, leading, in_key, item.distractors, is_case):
            if found == self._within(found, {"pregnancy"}) and is_of_another_field(stem, key):
                return Rejection("incidental_term", "It asks about teeth or bones, and pregnancy is background.")
            if found == self._within(found, _WOMEN) and not in_key and is_of_any_patient(stem, key):
                return Rejection("incidental_term", "It asks what holds for any patient or drug.")
            return self._subtopic(found)
        if self._is_of_infancy(in_stem | in_key, oldest_age(f"{stem} {key}")):
            return "infant"
        if family:
            return family
        named = "、".join(sorted({hit.term for hit in hits} | self._find(key)))
        if is_case:
            return exclusion or Rejection("incidental_term", f"The case mentions {named} only in passing.")
        return exclusion or Rejection("weak_term", f"{named} alone does not put it on topic.")

    def _open_to(self, patient: Patient, stem: str) -> tuple[Collection[str], Rejection | None]:
        """The subtopics that can apply to a patient past infancy, and why the others do not."""
        if is_a_man(patient, stem):
            return _MEN, Rejection("male_patient", "The patient is a man.")
        if patient.years is None:
            return self._subtopics, None
        is_female = patient.sex == "female"
        if patient.years < (PUBERTY_YEARS if is_female else ADULT_YEARS):
            return (_GIRLS if is_female else _ANY_CHILD), Rejection("older_child", "The patient is a child over 3.")
        return set(self._subtopics) - (_ANY_CHILD if patient.years >= ADULT_YEARS else set()), None

    def _is_of_infancy(self, terms: set[str], years: float | None) -> bool:
        """小儿 alone may be of any age: it takes an age up to 3, or a second term such as 喂养."""
        found = self._within(terms, _BABIES)
        found = {term for term in found if sum(term in other for other in found) == 1}  # 发育 adds nothing to 生长发育
        return len(found) > 1 if years is None else bool(found) and years <= INFANT_YEARS

    def _deciding_terms(
        self, in_stem: set[str], leading: set[str], in_key: set[str], distractors: Iterable[str], is_case: bool
    ) -> set[str]:
        """The strong terms that put a row on topic. One outside the chief complaint may need a second term."""
        strong, strong_key = self._strong(in_stem), self._strong(in_key)
        # 营养不良 and other weak terms of childhood say nothing about a woman's case.
        seconds = (in_stem | in_key) - self._within(in_stem | in_key, _BABIES)
        if strong and (
            strong & leading or len(seconds) > 1 or strong_key or strong - self._within(strong, _BACKGROUND)
        ):
            return strong
        if strong_key and (in_stem or is_case):
            return strong_key
        if strong or strong_key:
            backing = sum(bool(self._strong(self._find(fold(distractor)))) for distractor in distractors)
            if backing >= 2:
                return strong | strong_key
        return set()

    def _find(self, text: str) -> set[str]:
        return {hit.term for hit in self._search.find(text) if hit.term in self._terms}

    def _strong(self, terms: Iterable[str]) -> set[str]:
        return {term for term in terms if self._terms[term].strength == "strong"}

    def _within(self, terms: Iterable[str], subtopics: Collection[str]) -> set[str]:
        return {term for term in terms if self._terms[term].subtopic in subtopics}

    def _subtopic(self, terms: Iterable[str]) -> str:
        return min((self._terms[term].subtopic for term in terms), key=self._subtopics.index)
