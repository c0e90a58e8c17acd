"""Multidimensional scaling (8): ragas as points on a page. Needs numpy alone."""

from dataclasses import dataclass

import numpy as np

from modulo7.ragas.paper.embeddings import Floats

_REFINEMENTS = 200


@dataclass(frozen=True)
class Place:
    """A raga on the map. Only the distances between places mean anything."""

    raga: str
    thaat: str | None
    x: float
    y: float


def _classical(distances: Floats) -> Floats:
    centring = np.eye(len(distances)) - 1 / len(distances)
    spreads, axes = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    points: Floats = axes[:, [-1, -2]] * np.sqrt(spreads[[-1, -2]].clip(0))
    # An eigenvector's sign is arbitrary; fixing it keeps the map from flipping between machines.
    return np.where(points[np.abs(points).argmax(axis=0), [0, 1]] < 0, -points, points)


def coordinates(similarities: Floats) -> Floats:
    """Place two or more ragas so that their distances are near 1 - similarity: classical MDS, then SMACOF."""
    distances = (1 - similarities).clip(0)
    np.fill_diagonal(distances, 0)
    points = _classical(distances)
    for _ in range(_REFINEMENTS):
        apart = np.linalg.norm(points[:, None] - points, axis=-1)
        pull = np.divide(distances, apart, out=np.zeros_like(apart), where=apart > 1e-9)
        points = (np.diag(pull.sum(axis=1)) - pull) @ points / len(points)
    return points
