"""The paper's four clusterings (7.1.2): do ragas that musicians group together come out together?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from modulo7.ragas.paper.embeddings import Floats

_KAFI_THAAT = ("Kafi", "Bageshree", "Bhimpalasi")
CLUSTERINGS: tuple[tuple[tuple[str, ...], ...], ...] = (
    (
        ("Shuddha Kalyan", "Yaman Kalyan", "Yaman"),
        ("Marwa", "Puriya", "Sohni"),
        ("Alhaiya Bilawal", "Bihag", "Shankara"),
        _KAFI_THAAT,
        ("Bhairav",),
        ("Jaunpuri",),
    ),
    (("Sohni", "Yaman", "Yaman Kalyan"), ("Kafi",), ("Bhairav",)),
    (("Bhimpalasi", "Bageshree"), ("Kafi",)),
    (("Jaunpuri", *_KAFI_THAAT), ("Bhairav",), ("Shuddha Kalyan",), ("Puriya",), ("Bihag",)),
)
RAGAS = tuple(raga for group in CLUSTERINGS[0] for raga in group)


class Agreement(NamedTuple):
    """How well clusters match the expected groups, each from 0 to 1."""

    homogeneity: float
    completeness: float
    v_measure: float


def _agreement(groups: Sequence[Sequence[str]], distances: Floats) -> Agreement:
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.metrics import homogeneity_completeness_v_measure

    places = [RAGAS.index(raga) for group in groups for raga in group]
    expected = [number for number, group in enumerate(groups) for _ in group]
    clusterer = AgglomerativeClustering(len(groups), metric="precomputed", linkage="complete")
    found = clusterer.fit_predict(distances[np.ix_(places, places)])
    return Agreement(*homogeneity_completeness_v_measure(expected, found))


def agreement(similarities: Floats) -> Agreement:
    """Average the four clusterings' scores, given the similarities of `RAGAS` in that order."""
    scores = [_agreement(groups, 1 - similarities) for groups in CLUSTERINGS]
    return Agreement(*np.mean(scores, axis=0).tolist())
