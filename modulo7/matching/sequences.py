"""The thesis's ways to compare two rows of symbols (4.4), each of one query with many targets."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from modulo7.matching.alignment import Channel, Profile

Integers = NDArray[np.signedinteger[Any]]
Scores = NDArray[np.float64]

MATCH, MISMATCH = 2, -1
GRAM = 3
_SYMBOL_BITS = 8
_PADDING = 2**_SYMBOL_BITS - 1


class Rows(NamedTuple):
    """Rows of symbols: row n is `symbols[starts[n]:ends[n]]`."""

    symbols: Integers
    starts: Integers
    ends: Integers

    def each(self) -> Iterator[Integers]:
        """Yield the rows."""
        return (self.symbols[start:end] for start, end in zip(self.starts, self.ends, strict=True))


# Yields, for each row of the first, its similarity to every row of the second.
Comparison = Callable[[Rows, Rows], Iterator[Scores]]


def _aligned(
    queries: Rows, targets: Rows, reward: int, *, local: bool
) -> Iterator[tuple[Integers, Integers]]:
    """Yield each query's scores, with a cost of 1 for a mismatch or a gap, and the longer row's length."""
    alphabet = np.unique(queries.symbols)
    places = np.searchsorted(alphabet, targets.symbols) % len(alphabet)
    renamed = np.where(alphabet[places] == targets.symbols, places, -1)
    sizes = targets.ends - targets.starts
    for query in queries.each():
        if not len(query):
            yield 0 * sizes if local else -sizes, sizes
            continue
        channel = Channel.equal_to(np.searchsorted(alphabet, query), reward - MISMATCH)
        profile = Profile(np.full(len(query), reward), [channel], -MISMATCH, -MISMATCH)
        found = profile.scan([renamed], targets.starts, targets.ends, local=local)
        yield found.scores, np.maximum(sizes, len(query))


def edit_similarity(queries: Rows, targets: Rows) -> Iterator[Scores]:
    """One less the Levenshtein distance over the longer row's length."""
    for scores, longer in _aligned(queries, targets, 0, local=False):
        yield 1 + scores / np.maximum(longer, 1)


def local_similarity(queries: Rows, targets: Rows) -> Iterator[Scores]:
    """The best Smith-Waterman cell, over what the longer row scores with itself."""
    for scores, longer in _aligned(queries, targets, MATCH, local=True):
        yield np.where(longer > 0, scores / np.maximum(MATCH * longer, 1), 1)


def _count_trigrams(rows: Rows) -> tuple[Integers, Integers, Integers]:
    """Return the row, code and count of each distinct trigram. A shorter row is one padded trigram."""
    counts = np.maximum(rows.ends - rows.starts - GRAM + 1, 1)
    keys = np.repeat(np.arange(len(counts)), counts)
    firsts = np.arange(len(keys)) + np.repeat(rows.starts - (counts.cumsum() - counts), counts)
    ends = np.repeat(rows.ends, counts)
    for place in range(GRAM):
        symbols = rows.symbols.take(firsts + place, mode="clip") + _PADDING // 2
        keys = keys << _SYMBOL_BITS | np.where(firsts + place < ends, symbols, _PADDING)
    distinct, occurrences = np.unique(keys, return_counts=True)
    return *np.divmod(distinct, 1 << GRAM * _SYMBOL_BITS), occurrences


def _by_trigrams(shared: Callable[[Integers, Integers], Any], *, distinct: bool = False) -> Comparison:
    """Sum a function of the two counts of each shared trigram, and divide by how many there are in all."""

    def compare(queries: Rows, targets: Rows) -> Iterator[Scores]:
        own_rows, own_codes, own_counts = _count_trigrams(queries)
        rows, codes, counts = _count_trigrams(targets)
        totals = np.bincount(rows, None if distinct else counts)
        for row in range(len(queries.starts)):
            known, known_counts = own_codes[own_rows == row], own_counts[own_rows == row]
            places = np.searchsorted(known, codes) % len(known)
            common = known[places] == codes
            sums = np.bincount(
                rows[common], shared(known_counts[places[common]], counts[common]), len(totals)
            )
            yield sums / (np.maximum(totals, len(known)) if distinct else totals + known_counts.sum())

    return compare


count_distance = _by_trigrams(lambda own, _: np.ones(len(own)), distinct=True)
sum_common = _by_trigrams(np.add)
# 1 - sum|f - g| / (sum f + sum g), since f + g - |f - g| is twice the smaller.
ukkonen = _by_trigrams(lambda own, other: 2 * np.minimum(own, other))
