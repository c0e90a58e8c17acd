"""The default similarity of ragas: their scales first, then what they do with them."""

from collections.abc import Sequence

import numpy as np

from modulo7.ragas.repertoire import Repertoire
from modulo7.ragas.usage import Floats, shares, usage_of

# What is left of a score after a difference of one swara. It changes no order and no clustering.
_ONE_SWARA_APART = 0.8


def _overlaps(counts: Sequence[Floats]) -> Floats:
    """Return the Bhattacharyya coefficient of each two distributions."""
    roots = np.sqrt([shares(one).ravel() for one in counts])
    return np.asarray(np.minimum(roots @ roots.T, 1.0))


def _chief_swaras(repertoire: Repertoire) -> Floats:
    """Weigh the vadi twice the samvadi. Without a catalogue entry, the two most sung swaras stand in."""
    raga, weights = repertoire.raga, np.zeros(12)
    most_sung = np.argsort(-usage_of(repertoire).notes, kind="stable")
    weights[most_sung[0] if raga.vadi is None else raga.vadi] += 2 / 3
    weights[most_sung[1] if raga.samvadi is None else raga.samvadi] += 1 / 3
    return weights


def scale_similarities(repertoires: Sequence[Repertoire]) -> Floats:
    """Compare the bare note sets by their cosine."""
    return _overlaps([usage_of(one).scale.astype(float) for one in repertoires])


def similarities(repertoires: Sequence[Repertoire]) -> Floats:
    """Compare each two ragas, from 0 to 1.

    Each swara that only one of them has is a difference of 1. Their chief swaras, how much they sing each
    swara, and how they move from one to the next can each differ by up to 1 more.
    """
    usages = [usage_of(one) for one in repertoires]
    scales = np.array([usage.scale for usage in usages])
    chief = np.array([_chief_swaras(one) for one in repertoires])
    difference = (
        (scales[:, None] != scales).sum(axis=2)
        + np.abs(chief[:, None] - chief).sum(axis=2) / 2
        + (1 - _overlaps([usage.notes for usage in usages]))
        + (1 - _overlaps([usage.steps for usage in usages]))
    )
    return np.asarray(_ONE_SWARA_APART**difference)
