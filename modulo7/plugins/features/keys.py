"""The key as the thesis finds it."""

from modulo7.music import Song, tonality
from modulo7.plugins.features.declare import Features

FEATURES = Features()


@FEATURES.of_notes("key")
def krumhansl_key(song: Song) -> str:
    """The major or minor key by the Krumhansl-Kessler profiles alone."""
    return str(tonality.krumhansl_key(song))
