"""Grouping copies without comparing all pairs.

Each song gets a MinHash signature of its runs. The songs are sorted many times, by different parts
of their signatures, and meet only their next few neighbours in each order. So the work for one song
is bounded however many others look like it.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numba import njit
from numpy.typing import NDArray

from modulo7.matching.fingerprints import RUN_NOTES, Fingerprint, copy_similarity

HASHES = 128
_ORDERS = 64
_NEIGHBOURS = 3
# Two songs that each have this many candidates gain nothing from meeting.
_ENOUGH_CANDIDATES = 48
_MULTIPLIERS = np.random.default_rng(7).integers(2**32, size=HASHES, dtype=np.uint32) | np.uint32(1)


@njit(cache=True)
def _min_hashes(runs: NDArray[np.uint64], multipliers: NDArray[np.uint32]) -> NDArray[np.uint16]:
    lowest = np.full(HASHES, 2**32 - 1, np.uint32)
    for run in runs:
        mixed = (run ^ run >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xBF58476D1CE4E5B9)
        seed = np.uint32(mixed >> np.uint64(32))
        for place in range(HASHES):
            lowest[place] = min(lowest[place], np.uint32(seed * multipliers[place]))
    return lowest.astype(np.uint16)


def signature(fingerprint: Fingerprint) -> NDArray[np.uint16]:
    """Return `HASHES` numbers, on which two songs agree about as often as they share runs."""
    return _min_hashes(fingerprint.runs.view(np.uint64), _MULTIPLIERS)


@njit(cache=True)
def _agreement(ours: NDArray[np.uint16], theirs: NDArray[np.uint16]) -> int:
    count = 0
    for place in range(HASHES):
        count += ours[place] == theirs[place]
    return count


@njit(cache=True)
def _meet(
    signatures: NDArray[np.uint16], sizes: NDArray[np.int64], order: NDArray[np.int64], threshold: float
) -> NDArray[np.int64]:
    """Return the neighbours that may be copies: lower song, higher song and agreement in one number."""
    intact = threshold**RUN_NOTES
    # The Jaccard index expected at the threshold, less a margin for chance.
    least = 0.7 * HASHES * intact / (2 - intact)
    pairs, count = np.empty(len(order) * _NEIGHBOURS, np.int64), 0
    for place, one in enumerate(order):
        for other in order[place + 1 : place + 1 + _NEIGHBOURS]:
            if min(sizes[one], sizes[other]) + 1 > threshold * max(sizes[one], sizes[other]):
                agreement = _agreement(signatures[one], signatures[other])
                if agreement >= least:
                    pairs[count] = (min(one, other) * len(order) + max(one, other)) << 8 | agreement
                    count += 1
    return pairs[:count]


def _candidates(
    signatures: NDArray[np.uint16], sizes: NDArray[np.int64], threshold: float
) -> NDArray[np.int64]:
    count, rng = len(sizes), np.random.default_rng(0)
    pairs, met = np.empty(0, np.int64), np.zeros(count, np.int64)
    for first in range(_ORDERS):
        columns = [*rng.integers(HASHES, size=2), first + _ORDERS, first]
        keys = np.ascontiguousarray(signatures[:, columns]).view("<u8")[:, 0]
        shuffled = rng.permutation(count)
        new = _meet(signatures, sizes, shuffled[np.argsort(keys[shuffled], kind="stable")], threshold)
        new = np.sort(
            new[np.minimum(*(met[songs] for songs in np.divmod(new >> 8, count))) < _ENOUGH_CANDIDATES]
        )
        places = np.searchsorted(pairs, new)
        unseen = places == np.searchsorted(pairs, new, side="right")
        pairs = np.insert(pairs, places[unseen], new[unseen])
        met += np.bincount(np.concatenate(np.divmod(new[unseen] >> 8, count)), minlength=count)
    return pairs


def group_copies(
    signatures: NDArray[np.uint16],
    sizes: NDArray[np.int64],
    fingerprint: Callable[[int], Fingerprint],
    threshold: float,
) -> Iterator[dict[int, float]]:
    """Yield each group as its songs' similarities to its first song.

    A group spreads from the song most like its candidates. Every member is compared with that song,
    so a chain of small changes cannot lead far from it.
    """
    pairs = _candidates(signatures, sizes, threshold)
    lower, higher = np.divmod(pairs >> 8, len(sizes))
    songs = np.concatenate([lower, higher])
    partners = np.concatenate([higher, lower])[np.argsort(songs, kind="stable")]
    bounds = np.append(0, np.bincount(songs, minlength=len(sizes)).cumsum())
    centrality = np.bincount(songs, np.tile(pairs & 255, 2), len(sizes))
    free = centrality > 0

    def free_partners(song: int) -> list[int]:
        near = partners[bounds[song] : bounds[song + 1]]
        return list(near[free[near]].tolist())

    for first in np.argsort(-centrality, kind="stable").tolist():
        if not free[first]:
            continue
        free[first] = False
        if not (seen := set(waiting := free_partners(first))):
            continue
        group, model = {first: 1.0}, fingerprint(first)
        for song in waiting:
            if similarity := copy_similarity(model, fingerprint(song), threshold):
                group[song], free[song] = similarity, False
                waiting.extend(further := [other for other in free_partners(song) if other not in seen])
                seen.update(further)
        if len(group) > 1:
            yield group
