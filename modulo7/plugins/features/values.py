"""Computing every installed feature of a song."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from modulo7.errors import PluginError
from modulo7.music import Song
from modulo7.plugins.contracts import Feature


def compute(song: Song, features: Iterable[Feature]) -> dict[str, Any]:
    """Return the features that are defined for a song, as plain Python values."""
    values = {}
    for feature in features:
        try:
            value: Any = feature.compute(song)
        except Exception as error:
            raise PluginError(
                f"the feature '{feature.name}' failed ({type(error).__name__}: {error})"
            ) from error
        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        # NaN, the one value unequal to itself, and a vector without a direction are undefined too.
        if value is not None and value == value and (feature.type != "vector" or any(value)):
            values[feature.name] = value
    return values
