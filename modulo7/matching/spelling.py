"""The compiled loop that writes lines as the words of a view."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from modulo7.matching.lines import NO_BEAT, TOP_BIT

OPENING_NOTES = 300
_SPACE = ord(" ")


@njit(cache=True, nogil=True)
def spell_lines(
    notes: NDArray[np.uint8],
    column: int,
    alphabet: NDArray[np.uint8],
    start: int,
    strands: bool,
    repeats: bool,
    least_strength: int,
) -> NDArray[np.uint8]:
    """Write a space and `start` for each line, then a letter for each change in a column.

    `alphabet` is indexed by the change, from the end if that is negative.
    """
    text = np.empty(2 * len(notes), np.uint8)
    size = before = place = 0
    for note in notes:
        value, strength = note[column] % TOP_BIT, note[2] >> 5
        place += 1
        if note[0] >= TOP_BIT:
            if note[1] >= TOP_BIT and not strands:
                break
            text[size], text[size + 1] = _SPACE, start
            size, before, place = size + 2, value, 0
        elif (repeats or value != before) and (
            not least_strength or (place < OPENING_NOTES and least_strength <= strength < NO_BEAT)
        ):
            text[size] = alphabet[value - before]
            size, before = size + 1, value
    return text[1:size]
