"""Similarity of lyrics."""

import math
import re
import unicodedata
from collections import Counter

from modulo7.music import Song
from modulo7.plugins.contracts import ByWords, Measure


def _words(song: Song) -> Counter[str]:
    return Counter(re.findall(r"\w+", unicodedata.normalize("NFKC", song.lyrics or "").casefold()))


def _score(one: Song, other: Song) -> float:
    own, theirs = _words(one), _words(other)
    # Square roots keep a refrain from outweighing the verses.
    shared = sum(math.sqrt(count * theirs[word]) for word, count in own.items())
    return min(1.0, shared / math.sqrt(own.total() * theirs.total())) if shared else 0.0


MEASURE = Measure(
    "lyrics",
    "Cosine of the lyrics' words.",
    _score,
    lambda song: [ByWords(list(words))] if (words := _words(song)) else [],
)
