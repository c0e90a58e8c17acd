"""The default measure: how alike two songs' melodies are, in pitch, rhythm and metre.

Modules that import numba are imported where they are used, so that listing measures stays quick.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from modulo7.matching.alignment import Channel, Profile
from modulo7.matching.lines import Lines, Passage
from modulo7.matching.views import BEATS, DOWNBEATS, INTERVALS, MOVES
from modulo7.music import Song
from modulo7.plugins.contracts import ByGrams, ByVector, Feature, Measure, Proposal

Floats = NDArray[np.float64]

DIMENSIONS = 32
# Only the openings of the most varied voices are aligned. Shared runs of steps speak for the rest.
MOST_VOICES = 6
OPENING_NOTES = 256
_RUN_STEPS = 6
_LEAST_RUN_WEIGHT, _MOST_RUN_WEIGHT = 0.08, 0.8
# Spreads the likenesses of strangers, which lie around 0, over the bottom of the range.
_STEEPNESS = 2.0
_MOST_CELLS = 60_000_000
_VOTERS, _BALLOT, _FIRST_STRANGER, _VOTE_WEIGHT = 4, 64, 40, 4.5


def principal_lines(lines: Lines) -> tuple[Lines, Floats]:
    """Return the openings of each song's most varied melodies, and how much each counts in its song."""
    from modulo7.matching.sketches import varieties

    lines = lines.melodies
    if len(lines) == len(np.unique(lines.songs)):
        return lines.openings(OPENING_NOTES), np.ones(len(lines))
    # A drone, a bass figure or a handful of notes has next to no variety.
    weights = varieties(lines.steps, lines.starts, lines.ends) ** 1.5 + 0.1
    order = np.lexsort((-weights, lines.songs))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(lines.songs, lines.songs)
    chosen = ranks < MOST_VOICES
    totals = np.bincount(lines.songs, weights * chosen)
    return lines.only(chosen).openings(OPENING_NOTES), (weights / totals[lines.songs])[chosen]


def _by_alignment(own: Lines, others: Lines) -> Floats:
    """Pair each voice of either song with its best match in the other, and average both ways."""
    from modulo7.matching.likeness import Melodies, fitted, likenesses

    (own, own_weights), (others, weights) = principal_lines(own), principal_lines(others)
    table = np.exp(_STEEPNESS * (likenesses(Melodies(own), Melodies(others), fitted()) - 1))
    ours = own_weights @ np.array([others.best_per_song(row) for row in table])
    theirs = np.bincount(others.songs, weights * table.max(axis=0), len(ours))
    return np.asarray((ours + theirs) / 2)


def _by_runs(own: Lines, others: Lines) -> Floats:
    from modulo7.matching.sketches import overlaps

    both = Lines(np.vstack([own.notes, others.notes]), np.append(0, others.song_ends) + len(own.notes))
    return overlaps(both.steps, both.starts, both.ends, both.songs, len(both.song_ends), _RUN_STEPS)[1:]


def _scores(own: Lines, others: Lines) -> Floats:
    if not (len(own) and len(others)):
        return np.zeros(len(others.song_ends))
    shorter = np.minimum(others.best_per_song(others.sizes.astype(np.float64)), own.sizes.max())
    unaligned = 1 - OPENING_NOTES / np.maximum(shorter, OPENING_NOTES)
    share = _LEAST_RUN_WEIGHT + (_MOST_RUN_WEIGHT - _LEAST_RUN_WEIGHT) * np.sqrt(unaligned)
    scores = (1 - share) * _by_alignment(own, others) + share * np.sqrt(_by_runs(own, others))
    return np.asarray(np.minimum(scores.round(9), 1))


@lru_cache(maxsize=1)
def _leading_line(song: Song) -> tuple[Lines, int]:
    """Return a song's principal lines, and which has the tune: the top one that is not clearly plainer."""
    lines, weights = principal_lines(Lines.of(song))
    return lines, int(np.argmax(weights > weights.max() / 3))


def _direction(song: Song) -> Sequence[float] | None:
    from modulo7.matching.likeness import Melodies, fitted

    if not song.voices:
        return None
    lines, lead = _leading_line(song)
    direction: list[float] = Melodies(lines).directions(fitted())[lead].tolist()
    return direction


VECTOR = Feature(
    "melody_vector",
    "vector",
    "The leading voice's shape, fitted to tell tune families apart.",
    _direction,
    dimensions=DIMENSIONS,
)


def _affordable(own: Lines) -> int:
    """Return how many songs of this size can be scored in a moment."""
    aligned = len(principal_lines(own)[0].notes)
    return int(min(_MOST_CELLS / aligned**2, _MOST_CELLS / 60 / len(own.notes)))


def _candidates(song: Song) -> list[Proposal]:
    if not (direction := _direction(song)):
        return []
    own = Lines.of(song)
    count = min(max(_affordable(own), 100), 450)
    grams = {view.name: view.grams(view.words(own)) for view in (MOVES, BEATS, DOWNBEATS)}
    # Its short n-grams would mostly bring long pieces, which have them all.
    runs = INTERVALS.grams(INTERVALS.words(own))
    grams[INTERVALS.name] = [run for run in runs if len(run) == INTERVALS.longest] or runs
    return [ByGrams(grams, min(count, 200)), ByVector(VECTOR.name, [direction], count)]


def _with_votes(song: Song, others: Lines, scores: Floats) -> Floats:
    """Let the best hits vote on the rest: a variant of a variant is likely one too. The top score stays."""
    ballot = np.argsort(-scores, kind="stable")[:_BALLOT]
    lines, direct = others.of_songs(ballot.tolist()), scores[ballot]
    voters = min(_VOTERS, len(ballot), _affordable(Lines.of(song)) // _BALLOT)
    weights = _VOTE_WEIGHT * (direct[:voters] - direct[: _FIRST_STRANGER + 1][-1])
    voted = direct.copy()
    for voter, weight in enumerate(weights):
        # No vote is worth more than the voter's own likeness to the song.
        voted += weight * np.minimum(_scores(lines.of_songs([voter]), lines), direct[voter])
    voted *= direct[0] / (voted.max() or 1)
    refined: Floats = np.minimum(scores, voted.min())
    refined[ballot] = voted.round(9)
    return refined


def _locate(song: Song, other: Song) -> Passage | None:
    """Find the stretch of the other song that is most like the opening of this one's leading voice."""
    (own, line), theirs = _leading_line(song), Lines.of(other)
    steps = own.steps[own.starts[line] + 1 : own.ends[line]]
    if not (len(steps) and len(theirs)):
        return None
    profile = Profile(np.full(len(steps), 2), [Channel.equal_to(steps, 3)], 2, 1)
    best = int(profile.scan([theirs.steps], theirs.starts + 1, theirs.ends).scores.argmax())
    pairs = profile.trace([theirs.steps[theirs.starts[best] + 1 : theirs.ends[best]]]).pairs
    return Passage(best, int(pairs[0, 1]), int(pairs[-1, 1]) + 1) if len(pairs) else None


MEASURE = Measure.of_lines(
    "melody",
    "Our best: alignments of pitch, rhythm and metre, fitted to tune families.",
    lambda song, others: _scores(Lines.of(song), others),
    _candidates,
    refine=_with_votes,
    locate=_locate,
)
