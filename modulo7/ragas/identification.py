"""Which raga a tune is in: the one that is likeliest to sing each note after the two before it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modulo7.music.raga import Phrase
from modulo7.ragas.repertoire import Repertoire
from modulo7.ragas.usage import Floats, count_runs, shares, sources, without_repeats

# What is expected of any raga counts as one observation of each swara.
_PRIOR_NOTES = 12
# The chance of a swara that the raga has never used.
_SLIP = 0.003
_COMMON = 0.02
# Tunes repeat themselves, so a long one is not taken for more than this many independent notes.
_MOST_EVIDENCE = 32


class Habits(NamedTuple):
    """The chance of each swara: alone, after another, and after two others."""

    notes: Floats
    steps: Floats
    turns: Floats


def _expected_steps(notes: Floats) -> Floats:
    """Expect a raga to move mostly to its neighbouring notes, so that a scale alone is a fair model."""
    degrees = np.cumsum(notes > _COMMON)
    apart = np.abs(degrees[:, None] - degrees)
    steps = notes / np.maximum(np.minimum(apart, degrees[-1] - apart), 1) ** 2
    np.fill_diagonal(steps, notes * _COMMON)
    return np.asarray(steps / steps.sum(axis=1, keepdims=True))


@lru_cache(maxsize=1024)
def habits_of(repertoire: Repertoire) -> Habits:
    """Learn a raga's habits. Each order of run is smoothed towards the one below it."""
    groups = sources(repertoire)

    def smoothed(expected: Floats, *offsets: int) -> Floats:
        # The root keeps one composition's refrain from outweighing what many compositions agree on.
        counts = sum((np.sqrt(count_runs(group, *offsets)) for group in groups), _PRIOR_NOTES * expected)
        return np.asarray(counts / counts.sum(axis=-1, keepdims=True))

    notes = shares(shares(sum((shares(count_runs(group, 0)) for group in groups), np.zeros(12))) + _SLIP)
    steps = smoothed(_expected_steps(notes), 0, 1)
    return Habits(notes, steps, smoothed(np.broadcast_to(steps, (12, 12, 12)), 0, 1, 2))


class Recogniser:
    """Scores tunes against ragas, none of which is favoured for having more compositions."""

    def __init__(self, repertoires: Sequence[Repertoire]) -> None:
        self._logs = np.log([np.concatenate(habits_of(one), axis=None) for one in repertoires])

    def __call__(self, swaras: Phrase | NDArray[np.int64], lengths: Floats | None = None) -> Floats:
        """Return the log-likelihood of a tune in each raga, scaled down if the tune is long.

        Args:
            swaras: The tune.
            lengths: The length of each note, where 1 is usual. The swaras must then have no repeats.
                A movement counts as much as its shortest note, and the rest of a note adds emphasis.
        """
        tune = (without_repeats(swaras) if lengths is None else np.asarray(swaras)) % 12
        held = np.ones(len(tune)) if lengths is None else lengths
        moving = np.minimum(held, 1)
        notes, steps, turns = np.zeros(12), np.zeros((12, 12)), np.zeros((12, 12, 12))
        step = np.minimum(moving[1:], moving[:-1])
        turn = np.minimum(step[1:], step[:-1])
        np.add.at(turns, (tune[:-2], tune[1:-1], tune[2:]), turn)
        np.add.at(steps, (tune[:-1], tune[1:]), step - np.pad(turn, (1, 0))[: len(step)])
        np.add.at(notes, tune, held - np.pad(step, (1, 0))[: len(tune)])
        evidence = np.concatenate([notes, steps, turns], axis=None)
        return np.asarray(self._logs @ evidence / max(1, held.sum() / _MOST_EVIDENCE))


def chances(log_likelihoods: Floats) -> Floats:
    """Turn log-likelihoods into shares of 1."""
    return shares(np.exp(log_likelihoods - log_likelihoods.max()))
