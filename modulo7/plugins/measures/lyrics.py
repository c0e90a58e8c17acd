"""Similarity of lyrics."""

import math
import re
import unicodedata
from collections import Counter

from modulo7.matching.sentences import DEFAULT_MODEL, encoder, model_name, passage
from modulo7.music import Song
from modulo7.plugins.contracts import ByMeaning, ByWords, Measure
from modulo7.settings import Settings


def _words(song: Song) -> Counter[str]:
    return Counter(re.findall(r"\w+", unicodedata.normalize("NFKC", song.lyrics or "").casefold()))


def _word_score(one: Song, other: Song) -> float:
    own, theirs = _words(one), _words(other)
    # Square roots keep a refrain from outweighing the verses.
    shared = sum(math.sqrt(count * theirs[word]) for word, count in own.items())
    return min(1.0, shared / math.sqrt(own.total() * theirs.total())) if shared else 0.0


def _meaning_score(one: Song, other: Song) -> float:
    if not (one.lyrics and other.lyrics):
        return 0.0
    model = encoder(model_name(Settings.load().lyrics_model or DEFAULT_MODEL))
    own, theirs = model.embed([passage(one), passage(other)])
    return min(1.0, max(0.0, float(own @ theirs)))


MEASURE = Measure(
    "lyrics",
    "Cosine of what the lyrics mean, in any language. Searching needs `lyrics analyze`.",
    _meaning_score,
    lambda song: [ByMeaning()] if song.lyrics else [],
    on_request=True,
)
WORDS = Measure(
    "lyric_words",
    "Cosine of the lyrics' words.",
    _word_score,
    lambda song: [ByWords(list(words))] if (words := _words(song)) else [],
)
