"""Which raga a tune is in."""

from collections.abc import Callable, Sequence

import numpy as np

from modulo7.music.raga import Phrase
from modulo7.ragas.repertoire import Repertoire
from modulo7.ragas.usage import Floats, count_runs, shares, usage_of


def identifier(repertoires: Sequence[Repertoire]) -> Callable[[Phrase], Floats]:
    """Return a function that scores a tune against each raga."""
    roots = np.sqrt([shares(usage_of(one).steps).ravel() for one in repertoires])
    return lambda swaras: roots @ np.sqrt(shares(count_runs([swaras], 0, 1)).ravel())
