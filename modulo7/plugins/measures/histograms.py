"""Cosines of whole-song histograms (thesis 4.20). A song without the histogram scores 0."""

import numpy as np
from numpy.typing import NDArray

from modulo7.music import Song
from modulo7.plugins.contracts import ByVector, Feature, Measure
from modulo7.plugins.features.histograms import FEATURES

_ROTATIONS = (np.arange(12)[:, None] + np.arange(12)) % 12


def _cosine(feature: Feature) -> Measure:
    # Intervals ignore the key; pitch classes are tried in all twelve.
    of_pitches = feature.name == "pitch_duration_histogram"

    def directions(song: Song) -> NDArray[np.float64]:
        if (histogram := feature.compute(song)) is None:
            return np.empty((0, 12))
        unit = np.array(histogram, dtype=np.float64)
        unit /= np.linalg.norm(unit)
        return unit[_ROTATIONS if of_pitches else _ROTATIONS[:1]]

    def score(one: Song, other: Song) -> float:
        return min(1.0, round(float((directions(one) @ directions(other)[:1].T).max(initial=0)), 12))

    def candidates(song: Song) -> list[ByVector]:
        vectors = directions(song).tolist()
        return [ByVector(feature.name, vectors)] if vectors else []

    subject = feature.description[0].lower() + feature.description[1:-1]
    return Measure(
        feature.name,
        f"Cosine of {subject}{', in the best of 12 keys' if of_pitches else ''}.",
        score,
        candidates,
    )


MEASURES = [_cosine(feature) for feature in FEATURES]
