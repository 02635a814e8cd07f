"""Converts traditional Chinese to simplified for display, and leaves simplified text as it is."""

import re
from functools import cache

from opencc import OpenCC

from caremi.language.characters import HAN
from caremi.language.folding import simplify

# Simplified medical writing keeps these, though the converter does not: 磺胺甲噁唑, 癥瘕.
_KEPT = re.compile("噁(?!心)|癥(?=[瘕积積块塊])|(?<=[消散化])癥")
_HAN = re.compile(HAN)


def simplified(text: str) -> str:
    if _traditional_characters().isdisjoint(_KEPT.sub("", text)):
        return text
    # Only in wholly traditional text is 著床 sure to mean 着床.
    wholly = all(character.encode("big5", "ignore") for character in _HAN.findall(text))
    converted = str(_from_taiwan().convert(text)) if wholly else simplify(text)
    if len(converted) != len(text):
        return converted
    kept = {match.start() for match in _KEPT.finditer(text)}
    return "".join(
        new if i not in kept and _is_common(new) else old
        for i, (old, new) in enumerate(zip(text, converted, strict=True))
    )


@cache
def _from_taiwan() -> OpenCC:
    return OpenCC("tw2s")


@cache
def _traditional_characters() -> frozenset[str]:
    characters = [chr(code) for code in range(0x4E00, 0xA000)]
    pairs = zip(characters, simplify("\n".join(characters)).split("\n"), strict=True)
    return frozenset(old for old, new in pairs if old != new and _is_common(new) and not _is_common(old)) | {"後"}


def _is_common(character: str) -> bool:
    """In GB 2312. The converter also makes rare forms that few fonts can show."""
    return bool(character.encode("gb2312", "ignore"))
