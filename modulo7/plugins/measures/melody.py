"""The default measure: local alignment of intervals, over the best pair of voices."""

import numpy as np
from numpy.typing import NDArray

from modulo7.matching.alignment import Channel, Profile
from modulo7.matching.lines import Lines
from modulo7.matching.views import INTERVALS
from modulo7.music import Song
from modulo7.plugins.contracts import ByGrams, Measure


def _score_lines(song: Song, others: Lines) -> NDArray[np.float64]:
    own = Lines.of(song)
    best = np.zeros(len(others))
    for start, end in zip(own.starts + 1, own.ends, strict=True):
        if steps := end - start:
            profile = Profile(np.full(steps, 2), [Channel.equal_to(own.steps[start:end], 3)], 1, 1)
            scores = profile.scan([others.steps], others.starts + 1, others.ends).scores
            best = np.maximum(best, scores / (steps + others.ends - others.starts - 1))
    return others.best_per_song(best)


MEASURE = Measure(
    "melody",
    "Local alignment of the best pair of voices.",
    score=lambda one, other: float(_score_lines(one, Lines.of(other))[0]),
    candidates=lambda song: [ByGrams({INTERVALS.name: INTERVALS.grams(INTERVALS.words(Lines.of(song)))})],
    score_lines=_score_lines,
)
