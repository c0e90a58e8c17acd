"""The thesis's sequence measures (4.4), each over the best pair of voices (4.19).

A voice too short for a measure counts only in a song that has no longer one.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from modulo7.matching import sequences
from modulo7.matching.lines import Lines, changes
from modulo7.matching.sequences import Comparison, Integers, Rows
from modulo7.matching.views import INTERVALS
from modulo7.music import Song
from modulo7.music.representations import straighten
from modulo7.plugins.contracts import ByGrams, ByLength, ByVector, Measure, Proposal
from modulo7.plugins.features.histograms import tonal_histogram

# Notes to fetch, and cells to align, for one query.
_MOST_NOTES = 4_000_000
_MOST_CELLS = 2 * 10**10


def _natural_contour(lines: Lines) -> Integers:
    edges = np.zeros(len(lines.notes), dtype=np.bool_)
    edges[lines.starts] = edges[lines.ends - 1] = True
    moves = straighten(lines.pitches, lines.ticks.cumsum() - lines.ticks, edges)
    return changes(lines.pitches + np.floor(moves + 0.5).astype(np.int16))


def melodies(lines: Lines, least_notes: int = 2) -> Lines:
    """Keep the voices' melodies that are long enough, or all of a song that has no such one."""
    long_enough = ~lines.is_strand & (lines.sizes >= least_notes)
    has_one = lines.best_per_song(long_enough.astype(np.float64)) > 0
    return lines.only(long_enough | (~lines.is_strand & ~has_one[lines.songs]))


def like_sized(song: Song) -> list[Proposal]:
    """Propose songs with the same trigrams, with the same mix of intervals, or with voices as long.

    These measures divide by length, so short of a real likeness it is length that ranks.
    """
    own = melodies(Lines.of(song))
    if not len(own):
        return []
    notes = len(own.notes)
    count = int(np.clip(min(_MOST_NOTES // notes, _MOST_CELLS // notes**2), 100, 6_000))
    grams = INTERVALS.grams(INTERVALS.words(own), longest=sequences.GRAM)
    by_intervals = (
        [ByVector("tonal_histogram", [shares], count // 3)] if (shares := tonal_histogram(song)) else []
    )
    return [ByGrams({INTERVALS.name: grams}, count // 3), *by_intervals, ByLength(own.sizes.tolist(), count)]


def sequence_measure(
    name: str,
    description: str,
    compare: Comparison,
    symbols: Callable[[Lines], Integers] = lambda lines: lines.steps,
    least_notes: int = 2,
) -> Measure:
    """Make a measure that compares, voice by voice, the symbols of the moves between notes."""

    def rows(lines: Lines) -> Rows:
        return Rows(symbols(lines), lines.starts + 1, lines.ends)

    def score_lines(song: Song, others: Lines) -> NDArray[np.float64]:
        own, others = melodies(Lines.of(song), least_notes), melodies(others, least_notes)
        best = np.zeros(len(others))
        for scores in compare(rows(own), rows(others)) if len(own) and len(others) else ():
            best = np.maximum(best, scores)
        return others.best_per_song(best)

    return Measure.of_lines(name, description, score_lines, like_sized)


def _of_trigrams(name: str, description: str, compare: Comparison) -> Measure:
    return sequence_measure(name, description, compare, least_notes=sequences.GRAM + 1)


MEASURES = [
    sequence_measure(
        "smith_waterman",
        "The best local alignment of intervals: +2 for a match, -1 for a mismatch or a gap.",
        sequences.local_similarity,
    ),
    sequence_measure("edit_distance", "Edit distance between intervals.", sequences.edit_similarity),
    _of_trigrams(
        "count_distance", "Share of distinct interval trigrams in common.", sequences.count_distance
    ),
    _of_trigrams("sum_common", "Share of interval trigrams that the other has too.", sequences.sum_common),
    _of_trigrams("ukkonen", "Agreement in the counts of interval trigrams.", sequences.ukkonen),
    sequence_measure(
        "gross_contour",
        "Edit distance between the ups, downs and repeats.",
        sequences.edit_similarity,
        lambda lines: np.sign(lines.steps),
    ),
    sequence_measure(
        "natural_contour",
        "Edit distance between melodies drawn straight from one turning point to the next.",
        sequences.edit_similarity,
        _natural_contour,
    ),
    sequence_measure(
        "rhythmic_intervals",
        "Edit distance between intervals weighted by the time they take.",
        sequences.edit_similarity,
        lambda lines: lines.steps * np.roll(lines.ticks, 1),
    ),
]
