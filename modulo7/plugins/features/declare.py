"""Declaring a feature by decorating its function."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from modulo7.music import Song
from modulo7.plugins.contracts import Feature, FeatureType

Compute = TypeVar("Compute", bound=Callable[[Song], Any])


class Features(list[Feature]):
    """The features of one module."""

    def of_song(self, kind: FeatureType, **options: Any) -> Callable[[Compute], Compute]:
        """Declare a feature, named and described by its function."""

        def declare(compute: Compute) -> Compute:
            description = (compute.__doc__ or "").partition("\n")[0]
            self.append(Feature(compute.__name__, kind, description, compute, **options))
            return compute

        return declare

    def of_notes(self, kind: FeatureType, **options: Any) -> Callable[[Compute], Compute]:
        """Declare a feature that a song without notes lacks."""

        def declare(compute: Compute) -> Compute:
            self.of_song(kind, **options)(wraps(compute)(lambda song: compute(song) if song.voices else None))
            return compute

        return declare
