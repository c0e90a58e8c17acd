"""The paper's baselines that need no training (5.1, 5.2). Like the paper, they tell the octaves apart."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from modulo7.music.raga import Phrase
from modulo7.ragas.paper.sequences import NOTES, note_numbers
from modulo7.ragas.repertoire import Repertoire
from modulo7.ragas.usage import Floats, shares

Profile = NDArray[np.int64]

_LONGEST_NGRAM = 4
# Cavnar and Trenkle's length of a profile, and so their penalty for an n-gram that it lacks.
_PROFILE_LENGTH = 300


def _lines(repertoire: Repertoire) -> Sequence[Phrase]:
    """The paper knows only compositions; the catalogue stands in where there are none."""
    return [line for piece in repertoire.compositions for line in piece.lines] or repertoire.raga.phrases


def _distribution(lines: Iterable[Phrase]) -> Floats:
    numbers = note_numbers(tuple(swara for line in lines for swara in line))
    return shares(np.bincount(numbers - 1, minlength=NOTES).astype(np.float64))


@lru_cache(maxsize=1024)
def _raga_distribution(repertoire: Repertoire) -> Floats:
    return _distribution(_lines(repertoire))


def _nearness(distributions: Floats, other: Floats) -> Floats:
    nearness: Floats = 1 - np.linalg.norm(distributions - other, axis=-1) / math.sqrt(2)
    return nearness


def pitch_class_similarities(repertoires: Sequence[Repertoire]) -> Floats:
    """One less the Euclidean distance between distributions over the 36 notes, as a share of its greatest."""
    distributions = np.array([_raga_distribution(one) for one in repertoires])
    return _nearness(distributions[:, None], distributions)


def pitch_class_identifier(repertoires: Sequence[Repertoire]) -> Callable[[Phrase], Floats]:
    """Score a tune by how near its distribution is to each raga's."""
    distributions = np.array([_raga_distribution(one) for one in repertoires])
    return lambda swaras: _nearness(distributions, _distribution([swaras]))


def _profile(lines: Iterable[Phrase]) -> Profile:
    """The commonest n-grams first, each as a number whose digits are its notes."""
    found = [np.empty(0, dtype=np.int64)]
    for line in lines:
        ngrams = notes = note_numbers(line)
        for length in range(1, _LONGEST_NGRAM + 1):
            found.append(ngrams)
            ngrams = ngrams[:-1] * (NOTES + 1) + notes[length:]
    distinct, counts = np.unique(np.concatenate(found), return_counts=True)
    return distinct[np.argsort(-counts, kind="stable")[:_PROFILE_LENGTH]]


@lru_cache(maxsize=1024)
def _raga_profile(repertoire: Repertoire) -> Profile:
    return _profile(_lines(repertoire))


def _in_place(repertoires: Sequence[Repertoire]) -> Callable[[Profile], Floats]:
    """Score a profile against each raga's: 1 if every n-gram has the same rank, 0 if none is there."""
    profiles = [_raga_profile(one) for one in repertoires]
    # No n-gram is 0, so the first column serves for those that no raga has.
    known = np.unique(np.concatenate([[0], *profiles]))
    ranks = np.full((len(profiles), len(known)), np.nan)
    for row, profile in zip(ranks, profiles, strict=True):
        row[known.searchsorted(profile)] = np.arange(len(profile))

    def score(profile: Profile) -> Floats:
        columns = known.searchsorted(profile, side="right") - 1
        columns[known[columns] != profile] = 0
        apart = np.nan_to_num((ranks[:, columns] - np.arange(len(profile))) / _PROFILE_LENGTH, nan=1)
        return 1 - np.sqrt((apart**2).mean(axis=1)) if len(profile) else np.zeros(len(profiles))

    return score


def ngram_similarities(repertoires: Sequence[Repertoire]) -> Floats:
    """One less the out-of-place measure of 1- to 4-gram profiles, averaged over both directions."""
    score = _in_place(repertoires)
    one_way = np.array([score(_raga_profile(one)) for one in repertoires])
    both_ways: Floats = (one_way + one_way.T) / 2
    return both_ways


def ngram_identifier(repertoires: Sequence[Repertoire]) -> Callable[[Phrase], Floats]:
    """Score a tune by how little its n-grams are out of place in each raga's profile."""
    score = _in_place(repertoires)
    return lambda swaras: score(_profile([swaras]))


def _contexts(line: Phrase, place: int) -> list[Phrase]:
    return [line[place - length : place] for length in range(min(place + 1, _LONGEST_NGRAM))]


def ngram_perplexity(training: Iterable[Phrase], validation: Iterable[Phrase]) -> float:
    """The perplexity of 1- to 4-grams, interpolated by Witten and Bell's rule."""
    followers: defaultdict[Phrase, Counter[int]] = defaultdict(Counter)
    for line in training:
        for place, swara in enumerate(line):
            for context in _contexts(line, place):
                followers[context][swara] += 1
    chances = []
    for line in validation:
        for place, swara in enumerate(line):
            chance = 1 / NOTES
            for seen in filter(None, map(followers.get, _contexts(line, place))):
                chance = (seen[swara] + len(seen) * chance) / (seen.total() + len(seen))
            chances.append(chance)
    return math.exp(-np.log(chances).mean())
