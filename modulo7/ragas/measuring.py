"""How well ragas are identified and checked, on compositions that are held out from learning."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from modulo7.ragas.checking import find_foreign
from modulo7.ragas.methods import Identifier
from modulo7.ragas.repertoire import Composition, Repertoire
from modulo7.ragas.usage import count_runs, sources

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


def in_turn(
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
    turns = list(in_turn(repertoires, held_out))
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


class CheckRates(NamedTuple):
    """How `check` does on compositions that it has not learned. A rate without trials is NaN.

    Attributes:
        caught: The share of planted foreign notes that it marks.
        false_notes: The share of real notes that it marks as foreign.
        false_movements: Its foreign movements for each real note.
        false_compositions: The share of real compositions in which it marks a note.
        compositions: How many were checked.
    """

    caught: float
    false_notes: float
    false_movements: float
    false_compositions: float
    compositions: int


def measure_check(
    repertoires: Sequence[Repertoire], held_out: Collection[Composition], seed: int = 0
) -> CheckRates:
    """Check each composition without learning it: as it is, and with each foreign swara planted in turn.

    A swara is foreign if neither the composition nor its raga's catalogue entry has it. It replaces one
    note, chosen at random.
    """
    random = np.random.default_rng(seed)
    caught: list[bool] = []
    alarms = []
    for _, piece, rest in in_turn(repertoires, held_out):
        if not sources(rest):
            continue
        swaras = piece.swaras
        kinds = Counter(finding.kind for finding in find_foreign(piece.lines, rest))
        alarms.append((kinds["note"], kinds["movement"], len(swaras)))
        for foreign in np.flatnonzero(count_runs([swaras, *rest.raga.phrases], 0) == 0).tolist():
            at = int(random.integers(len(swaras)))
            found = find_foreign(((*swaras[:at], swaras[at] // 12 * 12 + foreign, *swaras[at + 1 :]),), rest)
            caught.append(any(one.kind == "note" and one.note == at + 1 for one in found))
    if not alarms:
        return CheckRates(np.nan, np.nan, np.nan, np.nan, 0)
    notes, movements, sung = np.transpose(alarms)
    rates = (
        np.mean(caught or np.nan),
        notes.sum() / sung.sum(),
        movements.sum() / sung.sum(),
        np.mean(notes > 0),
    )
    return CheckRates(float(rates[0]), float(rates[1]), float(rates[2]), float(rates[3]), len(alarms))
