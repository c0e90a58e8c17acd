"""Counting the mistakes that would turn a passage into a typed tune.

A path pairs some notes of the tune with notes of the line, and the interval from one pair to the
next should be the same in both. So no transposition has to be guessed, a wrong or missing note
counts once rather than as two wrong intervals, and a slip into another key counts once too.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from modulo7.matching.compiling import plain_kernel

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

_LONGEST_SKIP = 3
_FURTHER_NOTE = 0.6
_REPEATED_NOTE = 0.6


class Rules(NamedTuple):
    """A tune, and what each departure from it costs.

    Attributes:
        size: How many notes it has.
        places: The places of the notes to pair: all but wildcards.
        pitches: Their pitches.
        ratios: For every note, its length code less that of the one before.
        rhythm_cost: The most that one wrong ratio costs.
        wrong_note: The cost of a wrong note, by how many semitones it is off.
        slip: The cost of a wrong interval that the rest of the tune carries on from.
        contour: Whether only directions count.
        at_start: Whether notes of the line before the tune are mistakes.
        in_key: Whether paired notes must have one pitch class.
        allowed: The highest cost of a match.
    """

    size: int
    places: Integers
    pitches: Integers
    ratios: Integers
    rhythm_cost: float
    wrong_note: Floats
    slip: Floats
    contour: bool
    at_start: bool
    in_key: bool
    allowed: float


@njit(cache=True, inline="always")
def _gap(notes: int) -> float:
    return 1 + _FURTHER_NOTE * (notes - 1) if notes > 0 else 0.0


@plain_kernel
def count_mistakes(
    rules: Rules, pitches: NDArray[np.int16], lengths: NDArray[np.int16], starts: Integers, ends: Integers
) -> tuple[Floats, Integers, Integers]:
    """Return rows of cost, first note and last note: the best match that ends at each note of each stretch.

    The stretches `starts[n]:ends[n]` follow each other in the rows. No match costs infinity.
    """
    size, places, tune, ratios, rhythm_cost, wrong_note, slip, contour, at_start, in_key, allowed = rules
    # The array's own `sum` would make loading this kernel import scipy.
    total, rows = sum(ends - starts), _LONGEST_SKIP + 2
    results, firsts, lasts = np.full(total, np.inf), np.zeros(total, np.int64), np.zeros(total, np.int64)
    costs, origins = np.empty((rows, total)), np.zeros((rows, total), np.int64)
    offset, timed = 0, rhythm_cost > 0
    for stretch in range(len(starts)):
        start, end = starts[stretch], ends[stretch]
        for row in range(len(places)):
            place, here = places[row], row % rows
            for note in range(start, end):
                early = note - start - place
                costs[here, note - start] = _gap(row) + _gap(
                    early if at_start and early > 0 else -early - row
                )
                origins[here, note - start] = max(start, note - place)
            for back in range(1, min(row, _LONGEST_SKIP + 1) + 1):
                there, span = (row - back) % rows, place - places[row - back]
                step = tune[row] - tune[row - back]
                for before in range(start, end):
                    so_far = costs[there, before - start]
                    if so_far > allowed:
                        continue
                    reach = min(int((allowed - so_far) / _FURTHER_NOTE + 1e-9), _LONGEST_SKIP)
                    for extra in range(max(1 - span, -reach), reach + 1):
                        note = before + span + extra
                        if note >= end:
                            break
                        cost, move = so_far, pitches[note] - pitches[before]
                        if not contour:
                            cost += slip[abs(move - step)]
                        elif span == 1 and np.sign(move) != np.sign(step):
                            cost += 1
                        if cost + _FURTHER_NOTE * abs(extra) > min(allowed, costs[here, note - start]):
                            continue
                        if extra == 0:
                            for skipped in range(row - back + 1, row):
                                heard = pitches[before + places[skipped] - places[row - back]]
                                cost += wrong_note[
                                    abs(heard - pitches[before] - tune[skipped] + tune[row - back])
                                ]
                            for passed in range(1 if before == start or place == span else 0, span * timed):
                                ratio = lengths[before + passed] - lengths[before + passed - 1]
                                miss = abs(ratio - ratios[place - span + passed])
                                cost += rhythm_cost * min(max(miss - 2, 0) / 6, 1.0)
                        else:
                            repeated = (extra == 1 and pitches[before + 1] == pitches[before]) or (
                                extra == -1 and back == 2 and tune[row - 1] == tune[row - 2]
                            )
                            cost += _REPEATED_NOTE if repeated else _gap(abs(extra))
                            cost += max(0, back - 1 + min(extra, 0)) + rhythm_cost * span / 2
                        if cost < costs[here, note - start]:
                            costs[here, note - start] = cost
                            origins[here, note - start] = origins[there, before - start]
            left = len(places) - 1 - row
            for note in range(start, end):
                if in_key and (pitches[note] - tune[row]) % 12:
                    costs[here, note - start] = np.inf
                last = note + size - 1 - place
                cost = costs[here, note - start] + _gap(left) + _gap(last - end + 1 - left)
                last = min(last, end - 1)
                if cost <= allowed and cost < results[offset + last - start]:
                    results[offset + last - start] = cost
                    firsts[offset + last - start] = origins[here, note - start]
                    lasts[offset + last - start] = last
        offset += end - start
    return results, firsts, lasts
