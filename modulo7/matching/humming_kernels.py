"""Compiled loops that lay a hum's pitch frames over lines. `humming` is their interface.

A place is a line, the time in it at which the hum begins, and a pace: the ticks that pass in one frame.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Integers = NDArray[np.int64]

# No frame costs more semitones than this, so a wrong note or octave is not fatal.
WORST_MISS = np.float32(2.5)
# What it costs to hold or hurry the tune by one frame.
_WARP = np.float32(0.4)
# How many frames the hum may run ahead of a steady pace, or behind it.
_SLACK = 32
_STRIDE = 2
_ROUNDS = 3
_SILENT = np.float32(1_000)
_NEVER = np.float32(1e9)


class Timeline(NamedTuple):
    """Lines on one clock.

    Attributes:
        pitches: Each note's pitch.
        times: When each note begins, and then when the last one ends.
        entries: What it costs to begin on each note.
        starts: The first note of each line.
        ends: One past its last.
    """

    pitches: Singles
    times: Floats
    entries: Singles
    starts: Integers
    ends: Integers


@njit(cache=True, nogil=True)
def _play(timeline: Timeline, line: int, begin: float, pace: float, heard: Singles, notes: Integers) -> None:
    """Fill in the pitch and the note of each frame. Outside the line they are `_SILENT` and -1."""
    times, start, end = timeline.times, timeline.starts[line], timeline.ends[line]
    note = start + max(np.searchsorted(times[start:end], begin) - 1, 0)
    for frame in range(len(heard)):
        time = begin + (frame + 0.5) * pace
        while note < end and times[note + 1] <= time:
            note += 1
        inside = note < end and time >= times[start]
        heard[frame] = timeline.pitches[note] if inside else _SILENT
        notes[frame] = note if inside else -1


@njit(cache=True, nogil=True, fastmath=True)
def _in_best_key(sung: Singles, weights: Singles, heard: Singles) -> tuple[float, float]:
    """Return the cost of pairing frames one to one, and how far above the line they were sung."""
    total, weight, cost = np.float32(0), np.float32(1e-6), np.float32(0)
    for frame in range(len(sung)):
        counted = weights[frame] if heard[frame] < _SILENT else np.float32(0)
        total += counted * (sung[frame] - heard[frame])
        weight += counted
    key = total / weight
    for frame in range(len(sung)):
        cost += weights[frame] * min(abs(sung[frame] - heard[frame] - key), WORST_MISS)
    return float(cost), float(key)


@njit(cache=True, nogil=True)
def fit_steadily(
    sung: Singles,
    weights: Singles,
    timeline: Timeline,
    lines: Integers,
    pins: Floats,
    paces: Floats,
    factors: Floats,
) -> Floats:
    """Try multiples of each pace, about a pinned frame and time. Return rows of cost, begin, pace and key."""
    sung, weights = sung[::_STRIDE].copy(), weights[::_STRIDE].copy()
    heard, notes = np.empty_like(sung), np.empty(len(sung), np.int64)
    fits = np.full((4, len(lines)), np.inf)
    for place, line in enumerate(lines):
        for factor in factors:
            pace = paces[place] * factor
            begin = pins[1, place] - pins[0, place] * pace
            _play(timeline, line, begin, pace * _STRIDE, heard, notes)
            cost, key = _in_best_key(sung, weights, heard)
            if cost < fits[0, place]:
                fits[0, place], fits[1, place], fits[2, place], fits[3, place] = cost, begin, pace, key
    return fits


@njit(cache=True, nogil=True, fastmath=True)
def _warp(sung: Singles, weights: Singles, heard: Singles, costs: Singles, path: Integers) -> float:
    """Pair each sung frame with a heard one, at half to double the pace, and return the cost.

    Column `c` of row `r` pairs sung frame `r - 2` with heard frame `r - 2 + c`. Row 1 has the costs of entry.
    """
    misses, before = np.zeros(2 * _SLACK, np.float32), np.full(2 * _SLACK + 2, _NEVER)
    held = np.empty((len(sung), 2 * _SLACK), np.float32)
    for frame in range(len(sung)):
        pitch, weight, window = sung[frame], weights[frame], heard[frame + 1 :]
        older, last, row, holding = costs[frame, 2:], costs[frame + 1], costs[frame + 2, 1:], held[frame]
        for c in range(2 * _SLACK):
            misses[c] = weight * min(abs(pitch - window[c]), WORST_MISS)
        for c in range(2 * _SLACK):
            holding[c] = older[c] + before[c + 1] + _WARP
        for c in range(2 * _SLACK):
            row[c] = misses[c] + min(last[c + 1], last[c] + _WARP, holding[c])
        for c in range(2 * _SLACK):
            before[c] = misses[c]

    frame, column = len(sung) - 1, int(np.argmin(costs[-1]))
    cost = costs[-1, column]
    while frame >= 0:
        path[frame] = frame + column
        steady, hurried = costs[frame + 1, column], costs[frame + 1, column - 1] + _WARP
        if frame and held[frame, column - 1] < min(steady, hurried):
            frame, column = frame - 1, column + 1
            path[frame] = frame + column
        elif hurried < steady:
            column -= 1
        frame, column = frame - 1, min(max(column, 1), 2 * _SLACK)
    path[0] = column
    return float(cost)


@njit(cache=True, nogil=True)
def _retune(sung: Singles, weights: Singles, heard: Singles, path: Integers) -> None:
    """Take out the error of key, and the steady drift, that an alignment shows."""
    middle = (len(sung) - 1) / 2
    level = slope = 0.0
    weight = spread = 1e-6
    for frame in range(len(sung)):
        miss = sung[frame] - heard[path[frame]]
        if abs(miss) < WORST_MISS:
            level += weights[frame] * miss
            slope += weights[frame] * miss * (frame - middle)
            weight += weights[frame]
        spread += weights[frame] * (frame - middle) ** 2
    for frame in range(len(sung)):
        sung[frame] -= level / weight + slope / spread * (frame - middle)


@njit(cache=True, nogil=True)
def fit_freely(
    sung: Singles, weights: Singles, timeline: Timeline, lines: Integers, fits: Floats
) -> tuple[Floats, Integers, Integers]:
    """Improve steady fits by dynamic time warping. Return each one's cost, first note and last note."""
    size = len(sung)
    heard, notes = np.empty(size + 2 * _SLACK + 2, np.float32), np.empty(size + 2 * _SLACK + 2, np.int64)
    costs, path = np.full((size + 2, 2 * _SLACK + 2), _NEVER), np.empty(size, np.int64)
    best = np.full(len(lines), np.inf)
    firsts, lasts = timeline.starts[lines], timeline.starts[lines]
    for place, line in enumerate(lines):
        begin, pace = fits[1, place], fits[2, place]
        tuned = sung - np.float32(fits[3, place])
        for _ in range(_ROUNDS):
            _play(timeline, line, begin - _SLACK * pace, pace, heard, notes)
            for column in range(1, 2 * _SLACK + 1):
                costs[1, column] = timeline.entries[notes[column]] if notes[column] >= 0 else _NEVER
            cost = _warp(tuned, weights, heard, costs, path)
            if cost >= min(best[place], _NEVER):
                break
            last = notes[path[-1]]
            best[place], firsts[place] = cost, max(notes[path[0]], timeline.starts[line])
            lasts[place] = last if last >= 0 else timeline.ends[line] - 1
            _retune(tuned, weights, heard, path)
            begin, pace = begin + (path[0] - _SLACK) * pace, pace * (path[-1] - path[0] + 1) / size
    return best, firsts, lasts
