"""Views of a melody as strings of letters, whose n-grams OpenSearch indexes.

A song's text is one word for each line. A word begins with `START`, so n-grams that open a tune
differ from the same ones inside it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from modulo7.matching.lines import Lines

START = "Z"
UNKNOWN = "?"
_LETTERS = np.frombuffer(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXY", dtype=np.uint8)


def letters(symbols: NDArray[np.int16]) -> str:
    """Write symbols from 0 to 50 as letters."""
    return _LETTERS[symbols].tobytes().decode()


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

    def grams(self, words: Iterable[str]) -> list[str]:
        """Return the n-grams of some words, as OpenSearch cuts them, but none with an unknown letter."""
        return [
            stretch[start : start + size]
            for word in words
            for stretch in word.split(UNKNOWN)
            for size in range(self.shortest, self.longest + 1)
            for start in range(len(stretch) - size + 1)
        ]


# Intervals modulo the octave also serve tunes typed without octaves.
INTERVALS = View("intervals", 3, 6, lambda lines: lines.steps % 12)
PAIRS = View("pairs", 1, 2, lambda lines: lines.steps % 12)

VIEWS = (INTERVALS, PAIRS)
