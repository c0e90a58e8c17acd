"""Notes from a pitch track."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numba import njit
from numpy.typing import NDArray

from modulo7.plugins.readers.audio.pitch import PitchTrack
from modulo7.plugins.readers.audio.recording import FRAME_SECONDS, Floats

_SHORTEST_FRAMES = 4
_GRID = 0.2
# In semitones times frames: a step of a semitone pays for a new note after a tenth of a second.
_NEW_NOTE_COST, _WORST_ERROR = 5.0, 1.5
_DIP_DB, _DIP_FRAMES = 5.0, 5
# A short stretch that moves by this many semitones a frame never settles.
_SLIDE, _SLIDE_FRAMES = 0.15, 10
_LEAD_IN_DB = 10
_DRIFT_SECONDS = 4.0
# That of a performer whose notes scatter by about 17 cents.
_LEAST_AGREEMENT = 0.3


@dataclass(frozen=True, eq=False)
class Notes:
    """The notes of a single line, in order.

    Attributes:
        onsets: Seconds.
        durations: Seconds.
        heard: Fractional MIDI numbers, as performed.
        pitches: Whole MIDI numbers, corrected for tuning and drift.
    """

    onsets: Floats
    durations: Floats
    heard: Floats
    pitches: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.onsets)


def segment(track: PitchTrack) -> Notes:
    """Cut the track where it falls silent, dips in loudness or settles on another pitch."""
    dips = _dips(track.loudness)
    spans: list[tuple[int, int]] = []
    runs = np.flatnonzero(np.diff(np.isfinite(track.pitches), prepend=False, append=False)).reshape(-1, 2)
    for start, end in runs:
        inside = dips[slice(*np.searchsorted(dips, (start + _SHORTEST_FRAMES, end - _SHORTEST_FRAMES)))]
        for first, last in pairwise([start, *inside, end]):
            spans += pairwise([first, *(first + _note_changes(track.pitches[first:last])), last])
    spans = [(first + _lead_in(track.loudness[first:last]), last) for first, last in spans]
    spans = [(first, last) for first, last in spans if last - first >= _SHORTEST_FRAMES]
    heard = np.array([np.median(track.pitches[first:last]) for first, last in spans])
    onsets, ends = np.reshape(spans, (-1, 2)).T * FRAME_SECONDS
    return Notes(onsets, ends - onsets, heard, _in_tune(heard, onsets, ends - onsets))


def _lead_in(loudness: Floats) -> int:
    """Count the faint frames, of breath or a consonant, before a note is heard to start."""
    opening = loudness[:_SLIDE_FRAMES]
    return int(np.argmax(opening > opening.max() - _LEAD_IN_DB))


def _dips(loudness: Floats) -> NDArray[np.intp]:
    """Return the frames that are quietest among their neighbours, with louder sound on both sides."""
    around = np.lib.stride_tricks.sliding_window_view(
        np.pad(loudness, _DIP_FRAMES, "edge"), 2 * _DIP_FRAMES + 1
    )
    before, after = around[:, :_DIP_FRAMES].max(axis=1), around[:, _DIP_FRAMES:].max(axis=1)
    # A plucked or struck note only fades before the next, so the rise counts for more than the fall.
    deep = (after - loudness > _DIP_DB) & (before > loudness)
    # A tongued or bowed repeat leaves a shallow notch, but a sharper one than tremolo does.
    deep |= around[:, [_DIP_FRAMES - 2, _DIP_FRAMES + 2]].min(axis=1) - loudness > _DIP_DB / 2
    return np.flatnonzero(deep & (loudness == around[:, 2:-2].min(axis=1)))


def _note_changes(pitches: Floats) -> NDArray[np.int64]:
    """Return the steps between notes. A slide belongs to the note it leads to, or else falls from."""
    steps = _steps(pitches)
    is_slide = [
        len(part) < _SHORTEST_FRAMES
        or (len(part) < _SLIDE_FRAMES and np.median(np.abs(np.diff(part))) > _SLIDE)
        for part in np.split(pitches, steps)
    ]
    kept = steps[~np.array(is_slide[:-1], np.bool_)]
    return kept[:-1] if is_slide[-1] else kept


@njit(cache=True, nogil=True)
def _steps(pitches: Floats) -> NDArray[np.int64]:
    """Return where the level changes in the cheapest staircase through the pitches."""
    levels = np.arange(pitches.min(), pitches.max() + _GRID, _GRID)
    costs, since = np.zeros(len(levels)), np.zeros(len(levels), np.int64)
    began = np.zeros(len(pitches), np.int64)
    for frame, pitch in enumerate(pitches):
        fresh = costs.min() + _NEW_NOTE_COST
        for place, level in enumerate(levels):
            if costs[place] > fresh:
                costs[place], since[place] = fresh, frame
            costs[place] += min(abs(pitch - level), _WORST_ERROR)
        began[frame] = since[costs.argmin()]
    changes = [began[-1]]
    while changes[-1] > 0:
        changes.append(began[changes[-1] - 1])
    return np.array(changes[:-1], np.int64)[::-1]


def _in_tune(heard: Floats, onsets: Floats, durations: Floats) -> NDArray[np.int64]:
    """Round to the performer's own semitones, which the notes nearby reveal and which may drift."""
    # Tuning is an angle: a semitone sharp is in tune again.
    votes = np.minimum(durations, 1) * np.exp(2j * np.pi * heard)
    # If even neighbouring notes disagree, there is no tuning to follow, and a guess would only add error.
    agreement = votes[1:] * votes[:-1].conj()
    if agreement.real.sum() <= _LEAST_AGREEMENT * np.abs(agreement).sum():
        return np.rint(heard).astype(np.int64)
    firsts, lasts = (np.searchsorted(onsets, onsets + side * 3 * _DRIFT_SECONDS) for side in (-1, 1))
    nearby = [
        votes[first:last] @ np.exp(-0.5 * ((onsets[first:last] - onset) / _DRIFT_SECONDS) ** 2)
        for first, last, onset in zip(firsts, lasts, onsets, strict=True)
    ]
    tuning = np.unwrap(np.angle(nearby)) / (2 * np.pi)
    pitches: NDArray[np.int64] = np.rint(heard - tuning + np.rint(np.median(tuning))).astype(np.int64)
    return pitches
