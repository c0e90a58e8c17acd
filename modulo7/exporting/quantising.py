"""Moving played notes to places that can be written down."""

import numpy as np
from numpy.typing import NDArray

from modulo7.music import Voice

# Ways to divide a quarter note, and how much closer (in quarters a note) each must fit to be chosen.
_DIVISIONS = np.array([2, 4, 3, 6, 8])
_HANDICAPS = np.array([0, 0.015, 0.025, 0.045, 0.05])
_COMMON = 24
# A gap or overlap of up to this share of the time to the next note is touch, not rhythm.
_TOUCH = 0.3


def _on_common_grid(times: NDArray[np.float64]) -> bool:
    return bool(np.allclose(times * _COMMON, np.rint(times * _COMMON), rtol=0, atol=1e-6))


def quantised(voice: Voice) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the starts and ends of a voice's notes, each quarter divided in the simplest way that fits."""
    starts, ends = voice.onsets, voice.onsets + voice.durations
    if _on_common_grid(starts) and _on_common_grid(ends):
        return starts, ends
    chord = np.searchsorted(voice.chord_starts, np.arange(len(voice)), side="right") - 1
    struck = starts[voice.chord_starts]
    scaled = struck[:, None] * _DIVISIONS
    costs = np.zeros((int(ends.max()) + 3, len(_DIVISIONS)))
    np.add.at(costs, struck.astype(int), np.abs(scaled - np.rint(scaled)) / _DIVISIONS + _HANDICAPS)
    divisions = _DIVISIONS[costs.argmin(axis=1)]

    def rounded(times: NDArray[np.float64]) -> NDArray[np.float64]:
        steps = divisions[times.astype(int)]
        return np.asarray(np.rint(times * steps) / steps)

    # The notes of a chord end together, unless one is held on well after the others.
    shortest = np.minimum.reduceat(ends, voice.chord_starts)[chord]
    ends = np.where(ends - shortest < 0.5, np.maximum(shortest, starts), ends)
    following = np.append(struck[1:], ends.max())[chord]
    ends = np.where(np.abs(ends - following) <= _TOUCH * (following - starts), following, ends)
    starts = rounded(struck)[chord]
    return starts, np.maximum(rounded(ends), starts + 1 / divisions[starts.astype(int)])
