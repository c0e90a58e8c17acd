"""Modulo7, a music search engine on OpenSearch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from modulo7.errors import Modulo7Error

if TYPE_CHECKING:
    from modulo7.exporting.files import write
    from modulo7.exporting.midi import to_midi
    from modulo7.exporting.musicxml import to_musicxml
    from modulo7.library import Library
    from modulo7.music import Song
    from modulo7.plugins.measures.smith_waterman import align, smith_waterman
    from modulo7.songs import compare, features, read

__all__ = [
    "Library",
    "Modulo7Error",
    "Song",
    "align",
    "compare",
    "features",
    "read",
    "smith_waterman",
    "to_midi",
    "to_musicxml",
    "write",
]

# Imported on first use, so that `modulo7 --help` and worker processes start quickly.
_HOMES = {
    "Library": "library",
    "Song": "music",
    "compare": "songs",
    "features": "songs",
    "read": "songs",
    "write": "exporting.files",
    "to_midi": "exporting.midi",
    "to_musicxml": "exporting.musicxml",
    "align": "plugins.measures.smith_waterman",
    "smith_waterman": "plugins.measures.smith_waterman",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'modulo7' has no attribute {name!r}")
    return getattr(import_module(f"modulo7.{_HOMES[name]}"), name)
