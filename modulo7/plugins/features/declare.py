"""Declaring a feature by decorating its function."""

from collections.abc import Callable
from typing import Any

from modulo7.music import Song
from modulo7.plugins.contracts import Feature, FeatureType

Compute = Callable[[Song], Any]


class Features(list[Feature]):
    """The features of one module."""

    def of_notes(self, kind: FeatureType, **options: Any) -> Callable[[Compute], Compute]:
        """Declare a feature, named and described by its function, that a song without notes lacks."""

        def declare(compute: Compute) -> Compute:
            description = (compute.__doc__ or "").partition("\n")[0]
            self.append(
                Feature(
                    compute.__name__,
                    kind,
                    description,
                    lambda song: compute(song) if song.voices else None,
                    **options,
                )
            )
            return compute

        return declare
