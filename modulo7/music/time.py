"""The grid that all times lie on."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from modulo7.errors import ReadError
from modulo7.limits import MAX_QUARTERS

# Holds the usual tuplets and MIDI resolutions exactly, so times compare with == and pack as integers.
TICKS_PER_QUARTER = 2**10 * 3**2 * 5**3 * 7 * 11 * 13


def to_ticks(quarters: ArrayLike) -> NDArray[np.int64]:
    """Convert quarter notes to whole ticks of the grid."""
    times = np.asarray(quarters, dtype=np.float64)
    if times.size and not np.abs(times).max() <= MAX_QUARTERS:
        raise ReadError(f"the music is longer than the limit of {MAX_QUARTERS:,} quarter notes")
    return np.rint(times * TICKS_PER_QUARTER).astype(np.int64)


def snap(quarters: ArrayLike) -> NDArray[np.float64]:
    """Round times to the grid, which removes the drift of summed floats."""
    return to_ticks(quarters) / TICKS_PER_QUARTER
