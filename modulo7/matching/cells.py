"""Cells of a vector space, so that a large database need not be scanned whole for nearest neighbours.

The centres are fixed, so every indexer agrees on them. `benchmarks.fitting.cells` fits them.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CENTRES = Path(__file__).with_name("cells.npz")


@cache
def centres() -> dict[str, NDArray[np.float32]]:
    """Return, for each vector feature that has cells, a unit column for each cell."""
    with np.load(CENTRES) as stored:
        return {name: np.ascontiguousarray(stored[name].T, np.float32) for name in stored}


def cell_of(feature: str, vector: Sequence[float]) -> str:
    """Name the cell that a vector lies in."""
    return f"{feature}:{(np.array(vector, np.float32) @ centres()[feature]).argmax()}"


def nearest_cells(feature: str, vector: Sequence[float], count: int) -> list[str]:
    """Name the cells nearest to a vector."""
    order = np.argsort(-(np.array(vector, np.float32) @ centres()[feature]))
    return [f"{feature}:{cell}" for cell in order[:count].tolist()]
