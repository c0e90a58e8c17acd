"""Views of a melody as strings of letters, whose n-grams OpenSearch indexes.

A song's text is one word for each line. A word begins with `START`, so n-grams that open a tune
differ from the same ones inside it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from modulo7.matching.lines import Lines
from modulo7.matching.pattern import Pattern

START = "Z"
UNKNOWN = "?"
_LETTERS = np.frombuffer(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXY", dtype=np.uint8)


def letters(symbols: NDArray[np.int16]) -> str:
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
        symbols: For each note, the symbol of the move that leads to it.
    """

    name: str
    shortest: int
    longest: int
    symbols: Callable[[Lines], NDArray[np.int16]]

    def words(self, lines: Lines) -> list[str]:
        """Return each line as a word."""
        text = letters(self.symbols(lines))
        return [START + text[start + 1 : end] for start, end in zip(lines.starts, lines.ends, strict=True)]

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


# Intervals modulo the octave also serve tunes typed without octaves.
INTERVALS = View("intervals", 3, 6, lambda lines: lines.steps % 12)
PAIRS = View("pairs", 1, 2, lambda lines: lines.steps % 12)

VIEWS = (INTERVALS, PAIRS)


def required_grams(pattern: Pattern, *, at_start: bool) -> dict[str, list[str]]:
    """Return, by view, n-grams that every exact occurrence of a pattern has."""
    if pattern.contour:
        return {}
    word = START * at_start + spelled(None if step is None else step % 12 for step in pattern.steps)
    if grams := INTERVALS.covering(word):
        return {INTERVALS.name: grams}
    return {PAIRS.name: PAIRS.covering(word)}
