"""What the analysis of a song's lyrics found, and how the song keeps it."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from modulo7.limits import MAX_MEANING_DIMENSIONS
from modulo7.matching.sentences import Vectors, is_bag
from modulo7.music import Song

# The kind of attachment.
MEANING = "meaning"


def _digest(song: Song) -> str:
    return blake2b(ascii((song.lyrics, is_bag(song))).encode(), digest_size=12).hexdigest()


def attached_vector(attached: Mapping[str, Any]) -> Vectors:
    """Return the vector in a song's attachments."""
    return np.frombuffer(b64decode(attached[MEANING]["vector"]), "<f2").astype(np.float32)


def padded(vector: Vectors) -> list[float]:
    """Widen a vector to the index's size with zeros, which change no cosine. So any model fits one field."""
    return [*vector.tolist(), *[0.0] * (MAX_MEANING_DIMENSIONS - len(vector))]


class Meaning(NamedTuple):
    """A model's vector for some lyrics, and their sentiment if they have lines."""

    model: str
    vector: Vectors
    sentiment: float | None

    def as_attachment(self, song: Song) -> dict[str, Any]:
        """Return this as plain data, tied to a song's present lyrics."""
        vector = b64encode(self.vector.astype("<f2").tobytes()).decode()
        kept = {"model": self.model, "vector": vector, "sentiment": self.sentiment, "digest": _digest(song)}
        return {MEANING: kept}


def meaning_of(song: Song, attached: Mapping[str, Any]) -> Meaning | None:
    """Return a song's analysis, unless its lyrics have changed since."""
    if (kept := attached.get(MEANING)) and kept["digest"] == _digest(song):
        return Meaning(kept["model"], attached_vector(attached), kept["sentiment"])
    return None
