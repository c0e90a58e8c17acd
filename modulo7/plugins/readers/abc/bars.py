"""Numbering bars as a reader of the score would."""

from modulo7.music import Bars
from modulo7.plugins.readers.abc.part import TOLERANCE, Part


def number_bars(part: Part) -> Bars | None:
    """Return a voice's bars. A pickup is bar 0, and a bar split by a repeat sign is one bar."""
    if not part.bar_lines:
        return None
    ends = list(part.bar_lines)
    if part.time > ends[-1] + TOLERANCE:
        ends.append(part.time)
    metres = part.metres[::-1]
    onsets: list[float] = []
    start = full = 0.0
    first = 1
    for end in ends:
        while metres and metres[-1].onset < start + TOLERANCE:
            full = metres.pop().quarters
        if not onsets and len(ends) > 1 and end < full - TOLERANCE:
            first = 0
        if not (part.bar_lines.get(start) and abs(end - onsets[-1] - full) < TOLERANCE):
            onsets.append(start)
        start = end
    return Bars.of(onsets, list(range(first, first + len(onsets))))
