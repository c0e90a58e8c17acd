"""How well ragas are identified and checked, on compositions that are held out from learning."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from modulo7.ragas.methods import Identifier
from modulo7.ragas.repertoire import Composition, Repertoire

EXCERPT = 16
LEAST_COMPOSITIONS = 3


class Accuracy(NamedTuple):
    """The share named rightly of whole compositions, and of their consecutive excerpts of 16 notes.

    Each composition counts equally, however many excerpts it has. Both are NaN if there were no trials.
    """

    whole: float
    excerpt: float
    compositions: int


class Identification(NamedTuple):
    """Accuracy when choosing among the eligible ragas, among all known, and by the catalogue alone.

    Attributes:
        eligible: Among the ragas that have three or more compositions to hold out.
        known: The same compositions, among every raga.
        catalogue: Those of them whose raga is in the catalogue, among all of it, with nothing else learned.
    """

    eligible: Accuracy
    known: Accuracy
    catalogue: Accuracy


def _in_turn(
    repertoires: Sequence[Repertoire], held_out: Collection[Composition]
) -> Iterator[tuple[int, Composition, Repertoire]]:
    """Yield each composition to hold out, between its raga's place and its repertoire without it."""
    wanted = set(held_out)
    for place, repertoire in enumerate(repertoires):
        pieces = repertoire.compositions
        for number, piece in enumerate(pieces):
            if piece in wanted and piece.swaras:
                yield place, piece, replace(repertoire, compositions=pieces[:number] + pieces[number + 1 :])


def _trial(identify: Identifier, piece: Composition, answer: int) -> tuple[float, float]:
    swaras = piece.swaras
    starts = range(0, max(1, len(swaras) - EXCERPT + 1), EXCERPT)
    tunes = [swaras, *(swaras[start : start + EXCERPT] for start in starts)]
    whole, *excerpts = (np.argmax(identify(tune)) == answer for tune in tunes)
    return float(whole), float(np.mean(excerpts))


def _accuracy(trials: Sequence[tuple[float, float]]) -> Accuracy:
    whole, excerpt = np.mean(trials, axis=0) if trials else (np.nan, np.nan)
    return Accuracy(float(whole), float(excerpt), len(trials))


def measure_identification(
    learn: Callable[[Sequence[Repertoire]], Identifier],
    repertoires: Sequence[Repertoire],
    held_out: Collection[Composition],
) -> Identification:
    """Leave out each composition in turn and identify it. Those not in `held_out` are always learned."""
    turns = list(_in_turn(repertoires, held_out))
    counts = Counter(place for place, _, _ in turns)
    eligible = [place for place, count in counts.items() if count >= LEAST_COMPOSITIONS]
    turns = [turn for turn in turns if turn[0] in eligible]

    def among(places: Sequence[int]) -> Accuracy:
        trials = []
        for place, piece, rest in turns:
            identify = learn([rest if other == place else repertoires[other] for other in places])
            trials.append(_trial(identify, piece, places.index(place)))
        return _accuracy(trials)

    listed = [place for place, one in enumerate(repertoires) if one.raga.phrases]
    by_catalogue = []
    if listed:
        identify = learn([Repertoire(repertoires[place].raga) for place in listed])
        by_catalogue = [_trial(identify, piece, listed.index(at)) for at, piece, _ in turns if at in listed]
    return Identification(among(eligible), among(range(len(repertoires))), _accuracy(by_catalogue))
