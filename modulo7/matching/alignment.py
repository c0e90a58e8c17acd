"""Smith-Waterman and Needleman-Wunsch alignment with affine gaps, over any number of channels.

A channel is one number per note, such as its interval or its length. Pairing two notes earns a
reward, less a penalty on each channel for how far the target's value lies from the query's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Integers = NDArray[np.signedinteger[Any]]

# Channel values and bounds lie within this distance of each other.
_WIDEST_MISS = 512


class Channel(NamedTuple):
    """What a query expects on one channel. Each member is one integer, or one for each query note.

    A target value from `low` to `high` is free; beyond, each unit costs `slope`, up to `cap`.
    """

    low: ArrayLike
    high: ArrayLike
    slope: ArrayLike
    cap: ArrayLike

    @classmethod
    def equal_to(cls, values: ArrayLike, penalty: ArrayLike) -> "Channel":
        """Charge the same for any difference."""
        return cls(values, values, penalty, penalty)


class Ends(NamedTuple):
    """For each target: the best score, and where that alignment ends in the query and in the target."""

    scores: Integers
    in_query: Integers
    in_target: Integers


class Alignment(NamedTuple):
    """A score, and rows of a query place and a target place, with -1 opposite a gap."""

    score: float
    pairs: Integers


@dataclass(frozen=True, eq=False)
class Profile:
    """A query ready to align. A gap of n notes costs `gap_open + (n - 1) * gap_extend`."""

    rewards: Integers
    channels: Sequence[Channel]
    gap_open: int
    gap_extend: int

    @cached_property
    def _rules(self) -> Integers:
        rules = np.empty((len(self.rewards), len(self.channels), len(Channel._fields)), dtype=np.int32)
        for place, channel in enumerate(self.channels):
            for member, values in enumerate(channel):
                rules[:, place, member] = values
        return rules

    @property
    def perfect_score(self) -> int:
        """The score of a target that matches throughout."""
        return int(self.rewards.sum())

    def scan(
        self, targets: Sequence[Integers], starts: Integers, ends: Integers, *, local: bool = True
    ) -> Ends:
        """Align with each stretch `starts[n]:ends[n]` of the targets, which hold one array per channel."""
        from modulo7.matching.kernels import align_lanes

        longest = len(self.rewards) + int((ends - starts).max(initial=0))
        lowest = 0 if local else 2 * self.gap_open + longest * self.gap_extend
        extreme = max(self.perfect_score // 2, lowest, int(self._rules[:, :, 2].max()) * _WIDEST_MISS // 2)
        width: type[np.signedinteger[Any]] = np.int16 if extreme < 15_000 else np.int32
        rewards, rules = self.rewards.astype(width), self._rules.astype(width)
        values = np.array(targets, dtype=width)
        return Ends(*align_lanes(rewards, rules, self.gap_open, self.gap_extend, local, values, starts, ends))

    def trace(self, target: Sequence[Integers]) -> Alignment:
        """Return the best local alignment with one target, which holds one array per channel."""
        notes, kinds = np.unique(np.array(target).T, axis=0, return_inverse=True)
        low, high, slope, cap = np.moveaxis(self._rules[:, None], -1, 0)
        penalties = np.minimum(np.maximum(np.maximum(low - notes, notes - high), 0) * slope, cap)
        similarity = self.rewards[:, None] - penalties.sum(axis=2)
        return trace(similarity, np.arange(len(self.rewards)), kinds.ravel(), self.gap_open, self.gap_extend)


def trace(
    similarity: ArrayLike, query: Integers, target: Integers, gap_open: float, gap_extend: float
) -> Alignment:
    """Return the best local alignment of two rows of symbols, which index the table `similarity`."""
    from modulo7.matching.kernels import trace_local

    table = np.ascontiguousarray(similarity, dtype=np.float64)
    rows, columns = (np.ascontiguousarray(symbols, dtype=np.int64) for symbols in (query, target))
    return Alignment(*trace_local(table, rows, columns, float(gap_open), float(gap_extend)))
