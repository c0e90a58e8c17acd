"""Joining sung syllables into words, lines and verses."""

import re
from collections.abc import Iterable
from unicodedata import normalize

_VERSE_NUMBER = re.compile(r"^\d{1,2}[.)]\s*")
_WORD = re.compile(r"\w+")
_HYPHENS = ("-", "‐", "\xad")
_FILLERS = "".join(_HYPHENS) + "_| "


class Verse:
    """The words of one verse, collected a syllable at a time."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._in_word = False
        self._line_ended = False

    def add(self, syllable: str, *, continues: bool = False) -> None:
        """Add a syllable. `continues`, or a hyphen on either side, keeps the word open."""
        written = " ".join(syllable.split())
        if not self._pieces:
            written = _VERSE_NUMBER.sub("", written)
        if not (text := written.strip(_FILLERS)):
            self._in_word |= written in _HYPHENS
            return
        if self._pieces and not self._in_word and not written.startswith(_HYPHENS):
            after_clause = self._pieces[-1][-1] in ".,;:!?" and text[0].isupper()
            self._pieces.append("\n" if self._line_ended or after_clause else " ")
        self._pieces.append(text)
        self._in_word, self._line_ended = continues or written.endswith(_HYPHENS), False

    def end_line(self) -> None:
        """Start a new line with the next syllable, unless that is within a word."""
        self._line_ended = True

    def __str__(self) -> str:
        return normalize("NFC", "".join(self._pieces))


def join_verses(parts: Iterable[Iterable[Verse]]) -> str | None:
    """Return the verses of all parts, without those whose every word an earlier part has sung."""
    kept: dict[str, None] = {}
    sung: set[str] = set()
    for verses in parts:
        words = {text: set(_WORD.findall(text.casefold())) for text in map(str, verses)}
        kept.update((text, None) for text in words if not words[text] <= sung)
        sung.update(*words.values())
    return "\n\n".join(kept) or None
