"""The paper's preprocessing (6.1) and validation set (7.2): compositions become rows of equal length."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from modulo7.music.raga import Phrase
from modulo7.ragas.repertoire import Composition

Rows = NDArray[np.int64]

LOWEST_SWARA = -12
NOTES = 36
# The null note pads rows on the left. The others are numbered from 1.
NULL = 0
VALIDATION_NOTES = 100
_MOST_VALIDATION_SHARE = 0.25
# Teentaal's beats: the length of a row where no cycle is marked.
_USUAL_CYCLE = 16
_LONGEST_CYCLE = 64


def note_numbers(swaras: Phrase) -> Rows:
    """Number swaras from 1 (low Sa) to 36. Those outside the three octaves move to the nearest of them."""
    octave, place = np.divmod(np.array(swaras, dtype=np.int64) - LOWEST_SWARA, 12)
    numbers: Rows = octave.clip(0, 2) * 12 + place + 1
    return numbers


def _is_cycle(line: Phrase, composition: Composition) -> bool:
    return len(composition.lines) > 1 and 0 < len(line) <= _LONGEST_CYCLE


def _pieces(composition: Composition, length: int) -> Iterator[Phrase]:
    for line in composition.lines:
        if not _is_cycle(line, composition):
            yield from (line[start : start + length] for start in range(0, len(line), length))
        elif len(line) > 2 * length:
            yield from (line[: len(line) // 2], line[len(line) // 2 :])
        else:
            yield line


def rows(compositions: Sequence[Composition]) -> Rows:
    """Give each tala cycle a row of the average cycle's length, padded or trimmed on the left.

    A cycle of more than twice that length is halved first. Music with no cycles marked is cut into
    rows, and loses nothing.
    """
    cycles = [len(line) for each in compositions for line in each.lines if _is_cycle(line, each)]
    length = round(fmean(cycles)) if cycles else _USUAL_CYCLE
    pieces = [piece[-length:] for each in compositions for piece in _pieces(each, length)]
    padded = np.full((len(pieces), length), NULL, dtype=np.int64)
    for row, piece in zip(padded, pieces, strict=True):
        row[-len(piece) :] = note_numbers(piece)
    return padded


def phrases(padded: Iterable[Rows]) -> tuple[Phrase, ...]:
    """Read rows back as swaras."""
    return tuple(tuple((row[row != NULL] - 1 + LOWEST_SWARA).tolist()) for row in padded)


def split(padded: Rows) -> tuple[Rows, Rows]:
    """Return training rows, and validation rows of about 100 notes, or a quarter of a small raga's.

    The choice is the same for every method and seed. A single row leaves the validation set empty.
    """
    shuffled = np.random.default_rng(0).permutation(padded)
    notes = np.cumsum((shuffled != NULL).sum(axis=1))
    wanted = min(VALIDATION_NOTES, notes[-1] * _MOST_VALIDATION_SHARE)
    held = min(int(np.abs(notes - wanted).argmin()) + 1, np.count_nonzero(notes <= notes[-1] / 2))
    return shuffled[held:], shuffled[:held]
