"""Numbering the bars of a kern piece."""

import re
from typing import NamedTuple

from modulo7.music import Bars

_NUMBER = re.compile(r"=+([0-9]{1,9})")
_SLACK = 1e-6


class Barline(NamedTuple):
    """A barline as written, with the quarters in a full bar before it (0 if no metre is stated)."""

    onset: float
    token: str
    full_bar: float


def number_bars(barlines: list[Barline], end: float) -> Bars | None:
    """Use the numbers that barlines state, and count where they state none."""
    if not barlines:
        return None
    stated = [int(found[1]) if (found := _NUMBER.match(line.token)) else None for line in barlines]
    upcoming = stated.copy()
    for place in range(len(stated) - 2, -1, -1):
        if upcoming[place] is None:
            upcoming[place] = upcoming[place + 1]
    onsets, numbers = [0.0], [_opening_number(barlines, upcoming[0])]
    for line, number, next_number in zip(barlines, stated, upcoming, strict=True):
        if line.onset > end - _SLACK:
            break
        length = line.onset - onsets[-1]
        if length < _SLACK:
            numbers[-1] = numbers[-1] if number is None else number
        elif number is not None or not _is_within_bar(line, length, numbers[-1], next_number):
            onsets.append(line.onset)
            numbers.append(numbers[-1] + 1 if number is None else number)
    return Bars.of(onsets, numbers)


def _opening_number(barlines: list[Barline], first_stated: int | None) -> int:
    first = next((line for line in barlines if line.onset > _SLACK), barlines[0])
    if found := _NUMBER.match(first.token):
        return max(int(found[1]) - 1, 0)
    return 0 if first_stated == 1 or _SLACK < first.onset < first.full_bar - _SLACK else 1


def _is_within_bar(line: Barline, length: float, number: int, next_number: int | None) -> bool:
    """Tell whether an unnumbered barline is only a repeat sign or double bar in the middle of a bar."""
    if next_number is not None:
        return next_number <= number + 1
    return number > 0 and length < line.full_bar - _SLACK and (":" in line.token or "||" in line.token)
