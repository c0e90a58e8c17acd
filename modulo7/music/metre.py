"""Where notes fall in the bar."""

import numpy as np
from numpy.typing import NDArray

from modulo7.music.song import Metre, Song

BEAT, HALF_BAR, DOWNBEAT = 2, 3, 4
_TOLERANCE = 0.02


def _pulses(metre: Metre) -> list[float]:
    """Return the lengths of the sub-beat, the beat, the half bar (if it is a beat) and the bar."""
    in_threes = metre.is_compound or (metre.beats == 3 and metre.unit >= 8)
    division = 3 if in_threes else 1
    beat = 4 / metre.unit * division
    half_bar = metre.quarters / 2 if metre.beats // division % 4 == 0 else metre.quarters
    return [beat / (3 if in_threes else 2), beat, half_bar, metre.quarters]


def beat_strengths(song: Song, onsets: NDArray[np.float64]) -> NDArray[np.uint8] | None:
    """Grade each onset from 0 (off the beat) through 2 (a beat) to 4 (the downbeat).

    Returns None if the song has no metre, or was played without regard to the one it states.
    """
    if not song.metres or song.bars is None or not len(song.bars):
        return None
    starts = song.bars.onsets
    in_force = np.maximum(
        np.searchsorted([metre.onset for metre in song.metres], starts, side="right") - 1, 0
    )
    pulses = np.array([_pulses(metre) for metre in song.metres])[in_force]
    full = pulses[:, -1]
    lengths = np.append(starts[1:] - starts[:-1], full[-1])
    short = lengths < full - _TOLERANCE
    # A short bar is a pickup, and so ends on the bar line, at the start or after another short bar.
    pickup = short & np.append(True, short[:-1])
    bars = song.bars.index_at(onsets)
    places = onsets - (starts - (full - lengths) * pickup)[bars]
    on_pulse = (places[:, None] + _TOLERANCE) % pulses[bars] < 2 * _TOLERANCE
    if song.performed and on_pulse[:, 0].mean() < 0.3:
        return None
    return np.asarray(on_pulse.sum(axis=1), np.uint8)
