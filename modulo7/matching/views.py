"""Views of a melody as strings of letters, whose n-grams OpenSearch indexes.

A song's text is one word for each line. A word begins with `START`, so n-grams that open a tune
differ from the same ones inside it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from modulo7.matching.lines import Lines, length_codes
from modulo7.matching.pattern import Pattern
from modulo7.music.metre import BEAT, DOWNBEAT
from modulo7.music.pitch import SCALE_STEPS

Symbols = NDArray[np.int16]

START = "Z"
UNKNOWN = "?"
_LETTERS = np.frombuffer(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXY", dtype=np.uint8)
_RHYTHM_BOUNDS = (-15, -3, 4, 16)


def letters(symbols: Symbols) -> str:
    """Write symbols from 0 to 50 as letters."""
    return _LETTERS[symbols].tobytes().decode()


def spelled(symbols: Iterable[int | None]) -> str:
    """Write symbols as letters, some of them unknown."""
    return "".join(UNKNOWN if symbol is None else chr(_LETTERS[symbol]) for symbol in symbols)


@dataclass(frozen=True)
class View:
    """One way to reduce lines to symbols.

    Attributes:
        name: Its field in the document.
        shortest: The fewest letters in an n-gram.
        longest: The most.
        symbols: Classes each change from one note to the next.
        of_lengths: Whether the changes are of length rather than of pitch.
        strands: Whether it sees the strands as well as the melodies.
        repeats: Whether it sees repeated notes.
        least_strength: If not 0, it sees only the opening notes on beats at least this strong.
    """

    name: str
    shortest: int
    longest: int
    symbols: Callable[[Symbols], Symbols]
    of_lengths: bool = False
    strands: bool = False
    repeats: bool = True
    least_strength: int = 0

    @cached_property
    def _alphabet(self) -> NDArray[np.uint8]:
        return _LETTERS[self.symbols(np.arange(256).astype(np.int8).astype(np.int16))]

    def text(self, lines: Lines) -> str:
        """Return one song's lines as words with spaces between."""
        from modulo7.matching.spelling import spell_lines

        choices = self.strands, self.repeats, self.least_strength
        return (
            spell_lines(lines.notes, int(self.of_lengths), self._alphabet, ord(START), *choices)
            .tobytes()
            .decode()
        )

    def words(self, lines: Lines) -> list[str]:
        """Return each of one song's lines as a word."""
        return self.text(lines).split()

    def covering(self, word: str) -> list[str]:
        """Return a few long n-grams that any line holding the word must have."""
        stretches = (stretch for stretch in word.split(UNKNOWN) if len(stretch) >= self.shortest)
        return [
            stretch[max(0, min(start, len(stretch) - self.longest)) :][: self.longest]
            for stretch in stretches
            for start in range(0, len(stretch), self.longest)
        ]

    def grams(self, words: Iterable[str], longest: int | None = None) -> list[str]:
        """Return the n-grams of some words, as OpenSearch cuts them, but none with an unknown letter."""
        return [
            stretch[start : start + size]
            for word in words
            for stretch in word.split(UNKNOWN)
            for size in range(self.shortest, (longest or self.longest) + 1)
            for start in range(len(stretch) - size + 1)
        ]


def _steps(changes: Symbols) -> Symbols:
    # Intervals modulo the octave also serve tunes typed without octaves.
    return changes % 12


def _rhythm_classes(changes: Symbols) -> Symbols:
    """Class a length by the one before: from 0 (a third or less) through 2 (the same) to 4."""
    return np.searchsorted(_RHYTHM_BOUNDS, changes, side="right").astype(np.int16)


INTERVALS = View("intervals", 3, 6, _steps, strands=True)
MOVES = View("moves", 4, 4, _steps, repeats=False)
BEATS = View("beats", 3, 4, _steps, repeats=False, least_strength=BEAT)
DOWNBEATS = View("downbeats", 3, 4, lambda changes: SCALE_STEPS[changes % 12], least_strength=DOWNBEAT)
CONTOUR = View("contour", 7, 7, lambda changes: np.sign(changes) + 1)
RHYTHM = View("rhythm", 5, 5, _rhythm_classes, of_lengths=True)

VIEWS = (INTERVALS, MOVES, BEATS, DOWNBEATS, CONTOUR, RHYTHM)


def pitch_word(pattern: Pattern) -> tuple[View, str]:
    """Return the view that sees a pattern's pitches, and the pattern as a word of it."""
    if pattern.contour:
        return CONTOUR, spelled(None if step is None else int(np.sign(step)) + 1 for step in pattern.steps)
    return INTERVALS, spelled(None if step is None else step % 12 for step in pattern.steps)


def rhythm_word(pattern: Pattern) -> str:
    """Return a pattern as a word of `RHYTHM`, without the letters that rounding could change."""
    codes = length_codes(np.array((pattern.durations or ())[:-1])).astype(np.int16)
    ratios = codes[1:] - codes[:-1]
    lows, highs = (_rhythm_classes(ratios + error) for error in (-2, 2))
    return spelled(low if low == high else None for low, high in zip(lows, highs, strict=True))


def required_grams(pattern: Pattern, *, at_start: bool) -> dict[str, list[str]]:
    """Return, by view, n-grams that every exact occurrence of a pattern has."""
    view, word = pitch_word(pattern)
    words = {view: word, RHYTHM: rhythm_word(pattern)}
    return {view.name: view.covering(START * at_start + word) for view, word in words.items()}
