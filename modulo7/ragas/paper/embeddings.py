"""A raga's note embeddings, and the paper's similarity between two ragas (4.1)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

DIMENSIONS = 36
# Embeddings that start at random cannot be compared between ragas.
START = 0.01
NETWORKS = ("bilstm", "lstm")


@dataclass(frozen=True)
class Learned:
    """What one network learned of one raga.

    Attributes:
        embeddings: A row for each of the 36 notes, from low Sa up.
        epochs: The epoch at which validation was best.
        perplexity: On the validation set, from the prefix only. None if there was too little music for one.
        leaky_perplexity: The same as the paper measured it, with the backward LSTM seeing the answer.
    """

    embeddings: Floats
    epochs: int
    perplexity: float | None
    leaky_perplexity: float | None


def flattened(embeddings: Floats) -> Floats:
    """Turn notes × dimensions matrices into unit vectors whose cosine is the mean cosine over the notes."""
    *ragas, notes, _ = embeddings.shape
    units: Floats = embeddings / np.linalg.norm(embeddings, axis=-1, keepdims=True) / notes**0.5
    return units.reshape(*ragas, -1)


def mean_cosines(embeddings: Floats) -> Floats:
    """The similarity of every two ragas, from a stack of their embeddings."""
    vectors = flattened(embeddings)
    return vectors @ vectors.T


def learned_similarities(learned: Mapping[str, Learned]) -> Floats:
    """The similarity of every two trained ragas, in their order."""
    return mean_cosines(np.stack([one.embeddings for one in learned.values()]))
