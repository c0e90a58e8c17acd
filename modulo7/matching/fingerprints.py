"""A song reduced to what every copy of it shares, and the exact similarity of two such songs.

The notes of all voices are merged and ordered by chord, then pitch, with unisons counted once. Tracks,
their order, opening silence and how long notes are held therefore leave no trace.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from numpy.typing import NDArray

from modulo7.music import Voice

RUN_NOTES = 5
# Below this, a few different notes make a different tune.
NOTES_FOR_NEAR_COPY = 16
# In doublings: a fifth longer or shorter is still the same time, and a triplet or a dot is not.
_TIME_TOLERANCE = 0.27


@njit(cache=True)
def _hash_runs(
    pitches: NDArray[np.int64], chords: NDArray[np.int64], waits: NDArray[np.float64]
) -> NDArray[np.int64]:
    hashes = np.zeros(max(len(pitches) - RUN_NOTES + 1, 0), np.int64)
    for start in range(len(hashes)):
        code = 0
        for note in range(start + 1, start + RUN_NOTES):
            chord, rhythm = chords[note], 0
            if chord != chords[note - 1]:
                change = waits[chord] - waits[chord - 1] if chord > chords[start] + 1 else 0.0
                rhythm = 1 if abs(change) <= _TIME_TOLERANCE else 2 if change > 0 else 3
            code = code << 10 | (pitches[note] - pitches[note - 1] + 128) << 2 | rhythm
        hashes[start] = code
    # Numbering the repeats of a run makes it count as often as it is played.
    order = np.argsort(hashes, kind="mergesort")
    previous, repeats = -1, 0
    for place in order:
        repeats = repeats + 1 if hashes[place] == previous else 0
        previous = hashes[place]
        hashes[place] |= repeats << 10 * (RUN_NOTES - 1)
    return hashes


@njit(cache=True)
def _common_notes(ours: NDArray[np.float64], theirs: NDArray[np.float64], least: int) -> int:
    """Return the longest common subsequence's length, or 0 if it is below `least` (Myers, 1986)."""
    most_unpaired = len(ours) + len(theirs) - 2 * least
    reached = np.zeros(2 * most_unpaired + 3, np.int64)
    for unpaired in range(most_unpaired + 1):
        for diagonal in range(-unpaired, unpaired + 1, 2):
            slot = diagonal + most_unpaired + 1
            i = reached[slot + 1] if diagonal < unpaired or unpaired == 0 else 0
            if diagonal > -unpaired:
                i = max(i, reached[slot - 1] + 1)
            j = i - diagonal
            # A lost note changes the time on one side of each neighbour, so either side will do.
            while (
                i < len(ours)
                and j < len(theirs)
                and ours[i, 0] == theirs[j, 0]
                and min(abs(ours[i, 1] - theirs[j, 1]), abs(ours[i, 2] - theirs[j, 2])) <= _TIME_TOLERANCE
            ):
                i, j = i + 1, j + 1
            if i >= len(ours) and j >= len(theirs):
                return (len(ours) + len(theirs) - unpaired) // 2
            reached[slot] = i
    return 0


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """Some notes, in the order in which they are compared.

    Attributes:
        source: The notes as they were given.
        pitches: MIDI numbers.
        chords: The chord that each note is in, counted from 0.
        waits: The log2 of the time before each chord, and after the last. The ends repeat the nearest.
    """

    source: Voice
    pitches: NDArray[np.int64]
    chords: NDArray[np.int64]
    waits: NDArray[np.float64]

    @classmethod
    def of(cls, notes: Voice) -> "Fingerprint":
        """Reduce notes, such as `Song.notes`."""
        starts = notes.chord_starts
        chords = np.searchsorted(starts, np.arange(len(notes)), side="right") - 1
        distinct = np.unique(chords << 7 | notes.pitches)
        waits = np.log2(np.diff(notes.onsets[starts])) if len(starts) > 1 else np.zeros(1)
        return cls(notes, distinct & 127, distinct >> 7, np.concatenate([waits[:1], waits, waits[-1:]]))

    def __len__(self) -> int:
        return len(self.pitches)

    @cached_property
    def runs(self) -> NDArray[np.int64]:
        """A distinct code for each run of `RUN_NOTES` notes, from its intervals and its rhythm's contour."""
        return _hash_runs(self.pitches, self.chords, self.waits)

    @cached_property
    def rows(self) -> NDArray[np.float64]:
        """For each note: its pitch, and the waits before and after it."""
        return np.column_stack([self.pitches, self.waits[self.chords], self.waits[self.chords + 1]])

    @cached_property
    def outer_lines(self) -> tuple["Fingerprint", ...]:
        """The top line and the bottom line."""
        if self.source.is_single_line:
            return self, self
        return Fingerprint.of(self.source.melody), Fingerprint.of(self.source.bass)


def _share(ours: Fingerprint, theirs: Fingerprint, shift: NDArray[np.float64], least: float) -> float:
    longer = max(len(ours), len(theirs))
    needed = int(np.ceil(least * longer - 1e-9))
    if min(len(ours), len(theirs)) < needed:
        return 0.0
    return _common_notes(ours.rows, theirs.rows + shift, needed) / longer


def copy_similarity(ours: Fingerprint, theirs: Fingerprint, threshold: float) -> float:
    """Return the share of the longer song's notes that the other has too, in order and in rhythm.

    The runs that both have vote on one transposition and one change of speed. The result is 0 if it
    would be below `threshold`, or if the top or bottom lines differ by over twice what that allows:
    a busy accompaniment must not outvote the tune.
    """
    _, here, there = np.intersect1d(ours.runs, theirs.runs, assume_unique=True, return_indices=True)
    if not len(here):
        return 0.0
    differences = ours.rows[here + 1] - theirs.rows[there + 1]
    semitones = np.bincount(differences[:, 0].astype(np.int64) + 127).argmax() - 127
    stretch = np.sort(differences[:, 2])[len(here) // 2]
    shift = np.array([semitones, stretch, stretch])
    share = _share(
        ours, theirs, shift, threshold if max(len(ours), len(theirs)) >= NOTES_FOR_NEAR_COPY else 1
    )
    if share in (0, 1):
        return share
    lines = zip(ours.outer_lines, theirs.outer_lines, strict=True)
    return share if all(_share(one, other, shift, 2 * threshold - 1) for one, other in lines) else 0.0
