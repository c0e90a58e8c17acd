"""Compiled summaries of lines, each of which ignores key and tempo."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from modulo7.music.pitch import SCALE_STEPS

Shorts = NDArray[np.int16]
Longs = NDArray[np.int64]
Floats = NDArray[np.float64]

# Where each part of an outline begins.
(
    _CONTOUR,
    _OPENING,
    _FIRST,
    _LAST,
    _DEGREES,
    _EARLY,
    _FINAL,
    _STEPS,
    _MOVES,
    _QUARTERS,
    _RHYTHM,
    _SIZE,
    _SPREAD,
) = np.cumsum([0, 32, 16, 20, 10, 12, 12, 12, 17, 49, 28, 13, 7]).tolist()
OUTLINE_SIZE = _SPREAD + 1
_SCALE = np.array([3, 0, 2, 0, 2.3, 2, 0, 2.8, 0, 1.8, 0, 1.5])
_HASHES = 2**18


@njit(cache=True)
def _resample(heights: Floats, times: Floats, span: float, bins: Floats) -> None:
    """Add to each bin the mean height over its share of the first `span` of time."""
    width = span / len(bins)
    for note, height in enumerate(heights):
        for place in range(int(times[note] / width), min(len(bins), int(times[note + 1] / width) + 1)):
            overlap = min(times[note + 1], (place + 1) * width) - max(times[note], place * width)
            bins[place] += height * overlap / width


@njit(cache=True)
def _outline(pitches: Shorts, lengths: Shorts, row: Floats) -> None:
    count = len(pitches)
    above_final = (pitches - pitches[-1]).astype(np.int64)
    shares = np.exp2(np.minimum(lengths - np.median(lengths), 24) / 12)
    shares /= shares.sum()
    times = np.zeros(count + 1)
    times[1:] = shares.cumsum()
    centred = above_final - (above_final * shares).sum()
    heights = np.clip(centred, -9, 9) / 3
    _resample(heights, times, 1, row[_CONTOUR:_OPENING])
    _resample(heights, times, 0.25, row[_OPENING:_FIRST])
    for note in range(_LAST - _FIRST):
        row[_FIRST + note] = heights[note % count]
    for note in range(_DEGREES - _LAST):
        row[_LAST + note] = heights[-1 - note % count]

    classes, fits = np.zeros(12), np.zeros(12)
    for note in range(count):
        classes[above_final[note] % 12] += shares[note]
    for tonic in range(12):
        for degree in range(12):
            fits[tonic] += _SCALE[degree] * classes[(tonic + degree) % 12]
    degrees = (above_final - fits.argmax()) % 12
    for note, degree in enumerate(degrees):
        row[_DEGREES + degree] += 9 * shares[note]
        row[_EARLY + degree] += 0.4 * (note < 10)
        row[_FINAL + degree] += (note >= count - 3) / 3
        row[_QUARTERS + 4 * SCALE_STEPS[degree] + min(3, int(4 * times[note] + 1e-9))] += 16 * shares[note]
        if note:
            step, change = pitches[note] - pitches[note - 1], lengths[note] - lengths[note - 1]
            row[_STEPS + 8 + min(max(step, -8), 8)] += 16 / count
            row[_MOVES + 7 * SCALE_STEPS[degrees[note - 1]] + SCALE_STEPS[degree]] += 16 / count
            row[_RHYTHM + 6 + min(max(round(change / 4), -6), 6)] += 9 / count
    row[_DEGREES:_SIZE] = np.sqrt(row[_DEGREES:_SIZE])
    for place in range(_SPREAD - _SIZE):
        row[_SIZE + place] = 2 * np.exp(-2 * (np.log2(count) - 4.5 - place / 2) ** 2)
    row[_SPREAD] = min(np.sqrt((centred**2 * shares).sum()), 8) / 2


@njit(cache=True, nogil=True)
def outlines(pitches: Shorts, lengths: Shorts, starts: Longs, ends: Longs) -> Floats:
    """Describe each line by its shape over time, and by histograms of its degrees, steps and rhythms."""
    rows = np.zeros((len(starts), OUTLINE_SIZE))
    for line in range(len(starts)):
        _outline(pitches[starts[line] : ends[line]], lengths[starts[line] : ends[line]], rows[line])
    return rows


@njit(cache=True, nogil=True)
def varieties(steps: Shorts, starts: Longs, ends: Longs) -> Longs:
    """Count each line's distinct runs of three steps: 1 for a drone, a few for a repeated figure."""
    seen_in = np.full(12**3, -1)
    counts = np.zeros(len(starts), np.int64)
    for line in range(len(starts)):
        for note in range(starts[line] + 3, ends[line]):
            run = steps[note - 2] % 12 * 144 + steps[note - 1] % 12 * 12 + steps[note] % 12
            counts[line] += seen_in[run] != line
            seen_in[run] = line
    return counts


@njit(cache=True, nogil=True)
def overlaps(steps: Shorts, starts: Longs, ends: Longs, songs: Longs, count: int, size: int) -> Floats:
    """Return the cosine of each song's set of runs of `size` steps with that of song 0.

    A shorter line is one run.
    """
    seen_in = np.full(_HASHES, -1, np.int32)
    in_first = np.zeros(_HASHES, np.bool_)
    distinct, shared = np.zeros(count), np.zeros(count)
    for line, song in enumerate(songs):
        run = 1
        for note in range(starts[line], ends[line]):
            if note > starts[line]:
                run = (run << 7 | steps[note] + 64 & 127) & (1 << 7 * size) - 1
            if note - starts[line] < size and note < ends[line] - 1:
                continue
            slot = run * 0x1E3779B97F4A7C15 >> 45 & _HASHES - 1
            if seen_in[slot] != song:
                seen_in[slot] = song
                in_first[slot] |= song == 0
                distinct[song] += 1
                shared[song] += in_first[slot]
    shared /= np.sqrt(np.maximum(distinct * distinct[0], 1))
    return shared
