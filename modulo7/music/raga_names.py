"""Ragas' names, which have no settled spelling in Latin letters."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache, lru_cache

from modulo7.music.raga_catalogue import catalogue

_TITLE = re.compile(r"^(?:r[aā]+ga?m?|राग)[\s:._-]+(?=\S)", re.IGNORECASE)
_CONSONANTS = "k k g g n c c j j n t t d d n t t d d n n p f b b m y r r l l l v s s s h"
# Unwritten short a's are dropped from every key, so Devanagari needs no rule for them.
_DEVANAGARI = {
    **dict(enumerate(_CONSONANTS.split(), ord("क"))),
    **str.maketrans("अआइईउऊएओािीुूेोंँ", "aaiiuueoaiiuueonn", "़्"),
    **str.maketrans({"ऐ": "ai", "ै": "ai", "औ": "au", "ौ": "au", "ऋ": "ri", "ृ": "ri"}),
}
# Each rule removes one thing that spellings differ in.
_RULES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("[\u0300-\u036f]", ""),
        (r"\b(?:ki|ka)\b|[\W_]", ""),
        ("ee", "i"),
        ("oo", "u"),
        ("ou", "au"),
        ("ph", "f"),
        ("[vw]", "b"),
        ("z", "j"),
        ("(?<=[bcdgjkrst])h+", ""),
        ("iy", "i"),
        ("m(?=[bs])", "n"),
        ("k[aā]n+h?a?[dr]a", "knd"),
        ("(?<!^)a", ""),
        (r"(\D)\1+", r"\1"),
    )
)


def _tidied(name: str) -> str:
    return _TITLE.sub("", " ".join(unicodedata.normalize("NFC", name).split()))


def _spelling_key(name: str) -> str:
    key = unicodedata.normalize("NFKD", _tidied(name).casefold()).translate(_DEVANAGARI)
    for pattern, replacement in _RULES:
        key = pattern.sub(replacement, key)
    return key or name.strip().casefold()


@cache
def _catalogued() -> dict[str, str]:
    return {_spelling_key(name): raga.name for raga in catalogue() for name in (raga.name, *raga.aliases)}


@lru_cache(maxsize=4096)
def canonical_name(name: str) -> str:
    """Return the catalogue's spelling of a name, or else the name tidied: "raag bhupali" is "Bhoopali"."""
    tidy = _tidied(name)
    return _catalogued().get(_spelling_key(name)) or (
        tidy.title() if tidy.islower() or tidy.isupper() else tidy
    )


def name_key(name: str) -> str:
    """Return what all the spellings and aliases of one raga's name have in common."""
    return _spelling_key(canonical_name(name))


def nearest_name(name: str, others: Iterable[str] = ()) -> str | None:
    """Return the raga, of the catalogue or the others, that a misspelled name most likely means."""
    known = {alias.casefold(): raga.name for raga in catalogue() for alias in (raga.name, *raga.aliases)}
    known |= {other.casefold(): other for other in others}
    nearest = get_close_matches(_tidied(name[:100]).casefold(), known, n=1)
    return known[nearest[0]] if nearest else None
