"""The fitted model: a log-linear score for each tonic, corrected by boosted trees for the best few."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from modulo7.music.tonality.evidence import Floats, gather

if TYPE_CHECKING:
    from modulo7.music.song import Song

CONSTANTS = Path(__file__).with_name("constants.npz")
SHORTLIST = 4
_NO_BARS = np.empty(0)
# Row t reads a histogram upward from the pitch class t.
ROTATIONS = (np.arange(12)[:, None] + np.arange(12)) % 12


class Model(NamedTuple):
    """Fitted constants. The trees are complete and of one depth: node n has the children 2n+1 and 2n+2."""

    tonic_weights: Floats
    minor_weights: Floats
    splits: NDArray[np.int16]
    thresholds: NDArray[np.float32]
    leaves: NDArray[np.float32]

    def weigh(self, stack: Floats, texture: Floats) -> Floats:
        """Return log-probabilities: a row for a major and for a minor third, a column for each tonic."""
        views = from_each_tonic(stack)
        tonics = views @ self.tonic_weights
        best = shortlist(tonics)
        rows = tree_inputs(views, texture, tonics, best)
        corrections = _sum_trees(rows, self.splits, self.thresholds, self.leaves)
        # The trees only rank the shortlist, so the tonics outside it stay behind all of those in it.
        tonics += corrections.min()
        tonics[best] += corrections - corrections.min()
        minor = views @ self.minor_weights
        return np.asarray(tonics - np.logaddexp.reduce(tonics) - np.logaddexp(0, [minor, -minor]))


@cache
def shipped() -> Model:
    """Load the constants that come with the package."""
    with np.load(CONSTANTS) as arrays:
        return Model(**arrays)


def evidence_of(song: "Song", origin: int) -> tuple[Floats, Floats]:
    """Gather a song's evidence, counting pitch classes from `origin`. A sequencer's bars are not trusted."""
    notes = song.notes
    bars = _NO_BARS if song.bars is None or song.performed else song.bars.onsets
    return gather(notes.pitches - np.int16(origin), notes.onsets, notes.durations, bars)


@njit(cache=True, nogil=True)
def from_each_tonic(stack: Floats) -> Floats:
    """Return one row for each tonic: the square roots of the stack, rotated to start there."""
    roots = np.sign(stack) * np.sqrt(np.abs(stack))
    views = np.empty((12, stack.size))
    for tonic in range(12):
        for row in range(len(stack)):
            for degree in range(12):
                views[tonic, 12 * row + degree] = roots[row, ROTATIONS[tonic, degree]]
    return views


def shortlist(tonics: Floats) -> NDArray[np.intp]:
    """Return the best few tonics, best first."""
    return np.argsort(-tonics, kind="stable")[:SHORTLIST]


@njit(cache=True, nogil=True)
def tree_inputs(
    views: Floats, texture: Floats, tonics: Floats, best: NDArray[np.intp]
) -> NDArray[np.float32]:
    """Describe each shortlisted tonic: its view, the texture, and how it stands to its strongest rival."""
    width = views.shape[1]
    rows = np.empty((len(best), width + width // 12 + len(texture) + 2), np.float32)
    for place, tonic in enumerate(best):
        rival = best[1] if place == 0 else best[0]
        rows[place, :width] = views[tonic]
        rows[place, width : width + width // 12] = views[tonic, ::12] - views[rival, ::12]
        rows[place, width + width // 12 : -2] = texture
        rows[place, -2] = tonics[tonic] - tonics[rival]
        rows[place, -1] = (rival - tonic) * 7 % 12
    return rows


@njit(cache=True, nogil=True)
def _sum_trees(
    rows: NDArray[np.float32],
    splits: NDArray[np.int16],
    thresholds: NDArray[np.float32],
    leaves: NDArray[np.float32],
) -> Floats:
    sums = np.zeros(len(rows))
    forks = splits.shape[1]
    for tree in range(len(splits)):
        for row in range(len(rows)):
            node = 0
            while node < forks:
                node = 2 * node + 1 + (rows[row, splits[tree, node]] > thresholds[tree, node])
            sums[row] += leaves[tree, node - forks]
    return sums
