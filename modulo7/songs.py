"""What can be done with songs without a server."""

import os
import warnings
from typing import Any

from modulo7.exporting.files import is_archive
from modulo7.music import Song
from modulo7.plugins.contracts import Measure
from modulo7.plugins.features.values import compute
from modulo7.plugins.reading import read_file
from modulo7.plugins.registry import installed


def read(path: str | os.PathLike[str], dialect: str | None = None) -> list[Song]:
    """Return the songs of a file. A bad tune in a book is left out with a warning.

    `dialect` says how to read sargam, where that is in doubt.

    Raises:
        ReadError: If no song can be read.
    """
    if is_archive(path):
        from modulo7.exporting.archive import read_songs

        return read_songs(path)
    songs, errors = read_file(path, dialect)
    for error in errors:
        warnings.warn(str(error), stacklevel=2)
    return songs


def compare(one: Song, other: Song, by: str | Measure | None = None) -> float:
    """Return the similarity of two songs, from 0 to 1. The default measure is `melody`."""
    return float(installed().measure(by).score(one, other))


def features(song: Song) -> dict[str, Any]:
    """Return every scalar feature that is defined for a song."""
    return compute(song, (feature for feature in installed().features.values() if feature.type != "vector"))


def describe(song: Song) -> dict[str, Any]:
    """Return a song as plain data: its metadata, features and notes."""
    fields = features(song)
    return {
        "path": song.path,
        "title": song.title,
        "key": fields.get("key"),
        "time_signature": fields.get("time_signature"),
        "lyrics": song.lyrics,
        "metadata": dict(song.metadata),
        "damage": song.damage,
        "fields": fields,
        "voices": [
            {
                "name": v.name,
                "pitches": v.pitches.tolist(),
                "onsets": v.onsets.tolist(),
                "durations": v.durations.tolist(),
            }
            for v in song.voices
        ],
    }
