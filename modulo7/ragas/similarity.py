"""The default similarity of ragas: their scales, and what they do with them."""

from collections.abc import Sequence

import numpy as np

from modulo7.ragas.repertoire import Repertoire
from modulo7.ragas.usage import Floats, shares, usage_of


def _overlaps(counts: Sequence[Floats]) -> Floats:
    """Return the Bhattacharyya coefficient of each two distributions."""
    roots = np.sqrt([shares(one).ravel() for one in counts])
    return np.asarray(roots @ roots.T)


def scale_similarities(repertoires: Sequence[Repertoire]) -> Floats:
    """Compare the bare note sets by their cosine."""
    return _overlaps([usage_of(one).scale.astype(float) for one in repertoires])


def similarities(repertoires: Sequence[Repertoire]) -> Floats:
    """Compare each two ragas, from 0 to 1: the mean likeness of their scales, emphasis and movements."""
    usages = [usage_of(one) for one in repertoires]
    emphasis, movement = _overlaps([u.notes for u in usages]), _overlaps([u.steps for u in usages])
    return (scale_similarities(repertoires) + emphasis + movement) / 3
