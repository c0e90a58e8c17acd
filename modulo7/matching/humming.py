"""Finding a hummed tune inside lines, in any key and tempo.

Smith-Waterman on sung intervals finds promising places, to which every line's opening is added.
Each is tried at steady paces, and the best are aligned frame by frame.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modulo7.matching.alignment import Channel, Profile
from modulo7.matching.fragments import Found
from modulo7.matching.humming_kernels import WORST_MISS, Timeline, fit_freely, fit_steadily
from modulo7.matching.humming_query import Hum
from modulo7.matching.lines import STEPS_PER_DOUBLING, Lines, changes

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_PLACES = 2_000
_FINALISTS = 400
# Sung notes are lost and added, so the pace that their number suggests is only a guess.
_PACE_FACTORS = np.exp2(np.linspace(-1, 1, 21))
# Semitones a frame added for beginning at a phrase other than the first, and for beginning inside one.
_LATER_PHRASE, _MID_PHRASE = 0.06, 0.1
_STRAND = 0.05
_QUARTERS_OF_SEMITONE = 4


class _Places(NamedTuple):
    """Lines, and in each a note that is paired with a sung one. Neither side has repeated notes."""

    lines: Integers
    notes: Integers
    sung: Integers


def _profile(hum: Hum) -> Profile:
    steps = np.rint(np.diff(hum.pitches) * _QUARTERS_OF_SEMITONE).astype(int)
    ratios = np.rint(np.diff(np.log2(hum.lengths)) * STEPS_PER_DOUBLING).astype(int)
    # The last note may have been cut short.
    timed = np.arange(len(ratios)) < len(ratios) - 1
    channels = [Channel(steps - 1, steps + 1, 4, 24), Channel(ratios - 4, ratios + 4, 1, 10 * timed)]
    return Profile(np.full(len(steps), 16), channels, 12, 12)


def _promising(hum: Hum, lines: Lines, count: int) -> _Places:
    """Return the best places among overlapping stretches of the lines, so that a long line has several."""
    hop = 2 * len(hum.pitches)
    starts = np.flatnonzero(lines.places % hop == 1)
    own = np.searchsorted(lines.starts, starts, side="right") - 1
    ends = np.minimum(starts + hop * 3 // 2, lines.ends[own])
    scan = _profile(hum).scan([lines.steps * _QUARTERS_OF_SEMITONE, changes(lines.lengths)], starts, ends)
    best = np.argsort(-scan.scores, kind="stable")[:count]
    # An alignment's last pair is its least certain, so the one before is pinned.
    return _Places(own[best], (starts + scan.in_target - 1)[best], scan.in_query[best])


def _timeline(hum: Hum, lines: Lines, at_start: bool) -> Timeline:
    inside = WORST_MISS * 1e9 if at_start else np.where(lines.phrase_places == 0, _LATER_PHRASE, _MID_PHRASE)
    entries = np.where(lines.places == 0, 0, inside) + _STRAND * lines.spread(lines.is_strand)
    times = np.append(0.0, np.cumsum(lines.ticks))
    costs = (entries * hum.weights.sum()).astype(np.float32)
    return Timeline(lines.pitches.astype(np.float32), times, costs, lines.starts, lines.ends)


def _steady_fits(hum: Hum, lines: Lines, timeline: Timeline, count: int) -> tuple[Integers, Floats]:
    """Return the lines of all openings and of `count` other places, and how each fits at a steady pace."""
    sung, moving = hum.moves, (lines.steps != 0) | (lines.places == 0)
    moves, times = lines.thinned(moving), timeline.times[np.append(moving, True)]
    places = _Places(np.arange(len(moves)), moves.starts, np.zeros(len(moves), np.int64))
    if count:
        places = _Places(*map(np.concatenate, zip(places, _promising(sung, moves, count), strict=True)))
    firsts = np.maximum(places.notes - places.sung, moves.starts[places.lines])
    ends = np.minimum(firsts + len(sung.pitches), moves.ends[places.lines])
    paces = (times[ends] - times[firsts]) / (ends - firsts) / sung.lengths.mean()
    pins = np.array([sung.onsets[places.sung], times[places.notes]])
    return places.lines, fit_steadily(
        hum.frames, hum.weights, timeline, places.lines, pins, paces, _PACE_FACTORS
    )


def best_per_song(hum: Hum, lines: Lines, wanted: int, *, at_start: bool = False) -> Found:
    """Return the best passage of each song, best first, of enough songs to choose `wanted` from.

    A score is 1 less the mean miss of a frame, as a share of the worst.
    """
    if not len(lines):
        return Found(np.zeros(0), lines.starts, lines.starts)
    timeline = _timeline(hum, lines, at_start)
    own, fits = _steady_fits(hum, lines, timeline, 0 if at_start else _PLACES)
    order = np.argsort(fits[0], kind="stable")
    # A repetitive song must not crowd out the others.
    leaders = np.sort(np.unique(lines.songs[own[order]], return_index=True)[1])
    chosen = order[np.union1d(np.arange(min(_FINALISTS, len(order))), leaders[: max(_FINALISTS, 2 * wanted)])]
    costs, firsts, lasts = fit_freely(hum.frames, hum.weights, timeline, own[chosen], fits.take(chosen, 1))
    scores = (1 - costs / hum.weights.sum() / WORST_MISS).round(6)
    found = Found(scores, firsts, lasts).take(scores > 0).best_first(lines)
    return found.take(np.sort(np.unique(lines.songs[found.lines_in(lines)], return_index=True)[1]))
