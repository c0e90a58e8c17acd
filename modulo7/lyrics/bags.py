"""Lyrics as bags of stems, made as musiXmatch made its own, so that the two can be compared."""

import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_matrix
from Stemmer import Stemmer

Bag = Counter[str]

_APOSTROPHES = str.maketrans("’‘´`", "''''")
# In order. As in musiXmatch, "can't" becomes "ca not".
_CONTRACTIONS = [
    (re.compile(pattern), words)
    for pattern, words in (
        (r"\bain't\b", "is not"),
        (r"n't\b", " not"),
        (r"'m\b", " am"),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"'d\b", " would"),
        (r"'ll\b", " will"),
        (r"\b(he|she|it)'s\b", r"\1 is"),
        (r"'s\b", ""),
    )
]
_stemmer = Stemmer("english")


def bag_of(lyrics: str) -> Bag:
    """Count the stems of ordinary lyrics: "I'm crying" has `i`, `am` and `cri`. "[Chorus]" is dropped."""
    text = unicodedata.normalize("NFC", lyrics.lower().translate(_APOSTROPHES))
    for contraction, words in _CONTRACTIONS:
        text = contraction.sub(words, text)
    punctuation = {ord(c): None for c in set(text) - {"[", "]"} if unicodedata.category(c)[0] == "P"}
    kept = [word for word in text.translate(punctuation).split() if "[" not in word and "]" not in word]
    return Counter(_stemmer.stemWords(kept))


def song_bag(lyrics: str, *, stemmed: bool) -> Bag:
    """Count a song's stems. Those that came as a bag are not stemmed again, which would change some."""
    return Counter(lyrics.split()) if stemmed else bag_of(lyrics)


def count_matrix(bags: Iterable[Bag], columns: dict[str, int], *, grow: bool = False) -> csr_matrix:
    """Return a row for each bag. A new word is given a column if `grow` is set, and otherwise dropped."""
    places, counts, ends = array("i"), array("f"), [0]
    for bag in bags:
        for word, count in bag.items():
            if grow or word in columns:
                places.append(columns.setdefault(word, len(columns)))
                counts.append(count)
        ends.append(len(places))
    return csr_matrix((np.asarray(counts), np.asarray(places), ends), shape=(len(ends) - 1, len(columns)))
