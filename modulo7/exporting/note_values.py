"""Spans of time as written note values. All times are ticks."""

from collections.abc import Iterator
from math import gcd
from typing import NamedTuple

from modulo7.music.time import TICKS_PER_QUARTER as QUARTER

_TYPES = ("long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th", "256th")
_SHAPES = {
    (16 * QUARTER >> place) * (2 ** (dots + 1) - 1) >> dots: (name, dots)
    for place, name in enumerate(_TYPES)
    for dots in range(3)
}
_FINEST = QUARTER // 64
_PLAIN_OR_DOTTED = sorted(
    (length for length, (_, dots) in _SHAPES.items() if dots < 2 and length % _FINEST == 0), reverse=True
)
# A time needs no tuplet if it is a multiple of this.
BINARY = QUARTER // (QUARTER & -QUARTER)
_LARGEST_TUPLET = 15


class Value(NamedTuple):
    """One written length. `tuplet` is so many notes in the time of so many, or None."""

    length: int
    type: str
    dots: int
    tuplet: tuple[int, int] | None = None

    @property
    def has_flag(self) -> bool:
        """Whether it can be beamed."""
        return _TYPES.index(self.type) > _TYPES.index("quarter")


def note_values(start: int, length: int, beat: int, *, is_rest: bool) -> Iterator[Value]:
    """Yield the values that, tied, fill a span which begins `start` into its bar."""
    while length:
        value = _first_value(start, length, beat, is_rest)
        yield value
        start, length = start + value.length, length - value.length


def _first_value(start: int, length: int, beat: int, is_rest: bool) -> Value:
    actual = BINARY // gcd(BINARY, start, length)
    normal = 1 << actual.bit_length() - 1
    written = length * actual // normal
    to_beat = beat - start % beat
    if actual > _LARGEST_TUPLET or written % _FINEST:
        # No notation is exact, so the nearest shape is shown and the true length is played.
        return Value(length, *_SHAPES[min(_PLAIN_OR_DOTTED, key=lambda shape: abs(shape - length))])
    may_cross = (
        not is_rest and written in _SHAPES and (actual == 1 or BINARY // gcd(BINARY, length) == actual)
    )
    if length > to_beat and not may_cross:
        if start % beat:
            return _first_value(start, to_beat, beat, is_rest)
        if length % beat:
            return _first_value(start, length - length % beat, beat, is_rest)
    shape = written if written in _SHAPES else next(shape for shape in _PLAIN_OR_DOTTED if shape <= written)
    return Value(shape * normal // actual, *_SHAPES[shape], (actual, normal) if actual > 1 else None)
