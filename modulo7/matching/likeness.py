"""How alike two melodies are: three alignments that weigh pitch, rhythm and metre.

Every term is symmetric. The weights are fitted by `benchmarks.fitting.likeness`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from modulo7.matching import sketches
from modulo7.matching.alignment import Channel, Profile
from modulo7.matching.lines import NO_BEAT, NO_PHRASE, Lines, changes
from modulo7.music.metre import BEAT, HALF_BAR

Shorts = NDArray[np.int16]
Floats = NDArray[np.float64]
Costs = Mapping[str, float]

REWARD = 50
# Each alignment: whether it is local, and whether it keeps every note.
ALIGNMENTS = {"whole": (False, True), "part": (True, True), "skeleton": (True, False)}
_NEED_BEATS = ("strength", "on_beat", "on_accent")
_REACH = 16
_SHORTEST_TUNE, _SHORTEST_SKELETON = 44, 28


class Weights(NamedTuple):
    """The fitted constants.

    Attributes:
        costs: For each alignment: its gap costs, and each channel's slope and cap.
        mix: The weight of each alignment.
        centre: The mean outline.
        projection: From outlines to the directions in which tune families differ.
    """

    costs: Mapping[str, Costs]
    mix: Mapping[str, float]
    centre: Floats
    projection: Floats


@cache
def fitted() -> Weights:
    """Return the constants that ship with Modulo7."""
    stored = orjson.loads(files(__package__).joinpath("likeness.json").read_bytes())
    return Weights(stored["costs"], stored["mix"], np.array(stored["centre"]), np.array(stored["projection"]))


@dataclass(frozen=True, eq=False)
class Melodies:
    """Lines, with what comparing them needs worked out once."""

    lines: Lines

    @cached_property
    def outlines(self) -> Floats:
        """One row of numbers for each line."""
        lines = self.lines
        return sketches.outlines(lines.pitches, lines.lengths, lines.starts, lines.ends)

    def directions(self, weights: Weights) -> Floats:
        """Return a unit vector for each line. Those of one tune's variants lie close."""
        vectors = (self.outlines - weights.centre) @ weights.projection
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    @cached_property
    def skeleton(self) -> "Melodies":
        """The lines without their repeated notes, or their short ones off the beat."""
        lines = self.lines
        passing = (lines.strengths < BEAT) | (lines.strengths == NO_BEAT)
        return Melodies(lines.thinned((lines.steps != 0) & ~(passing & (self._relative_lengths < 0))))

    def _per_line(self, values: NDArray[np.int64] | Shorts) -> NDArray[np.int64]:
        return np.add.reduceat(values, self.lines.starts, dtype=np.int64)

    @cached_property
    def _relative_lengths(self) -> Shorts:
        lines = self.lines
        return lines.lengths - lines.spread((self._per_line(lines.lengths) // lines.sizes).astype(np.int16))

    @cached_property
    def centres(self) -> NDArray[np.int64]:
        """Each line's mean pitch, rounded down."""
        return self._per_line(self.lines.pitches) // self.lines.sizes

    @cached_property
    def histograms(self) -> Floats:
        """The roots of the time that each line spends on each pitch around its centre."""
        lines = self.lines
        bins = np.clip(lines.pitches - lines.spread(self.centres), -_REACH, _REACH - 1) + _REACH
        bins += lines.spread(np.arange(len(lines)) * 2 * _REACH)
        times = np.clip(self._relative_lengths, -12, 24) + 24
        return np.sqrt(np.bincount(bins, times, len(lines) * 2 * _REACH).reshape(-1, 2 * _REACH))

    @cached_property
    def keyless_channels(self) -> dict[str, Shorts]:
        """The channels that no transposition changes."""
        lines = self.lines
        inside = lines.places > 0
        return {
            "step": lines.steps * inside,
            "length": np.clip(self._relative_lengths, -36, 36) // 3,
            "rhythm": np.clip(changes(lines.lengths) * inside, -24, 24) // 3,
            "turn": np.roll(lines.steps * inside, -1),
            "strength": lines.strengths,
            "phrase": lines.phrase_places // 2,
        }


def _keyed_channels(pitches: Shorts, strengths: Shorts) -> dict[str, Shorts]:
    classes = pitches % 12
    stressed = {"on_beat": strengths >= BEAT, "on_accent": strengths >= HALF_BAR}
    return {"pitch": pitches, "class": classes} | {name: (classes + 1) * on for name, on in stressed.items()}


def _transpositions(own: Melodies, line: int, others: Melodies) -> NDArray[np.int64]:
    """Return how far above one line each other lies, by where their pitch histograms overlap most."""
    tried = np.arange(-6, 7)
    padded = np.pad(own.histograms[line], 6)
    overlap = others.histograms @ padded[np.arange(2 * _REACH)[:, None] + 6 - tried]
    # Of two equal overlaps, the same must win from either side.
    apart = others.lines.pitches[others.lines.starts] - own.lines.pitches[own.lines.starts[line]]
    shifts = (others.centres - own.centres[line])[:, None] + tried
    best = (overlap - 1e-7 * np.abs(shifts - apart[:, None])).argmax(axis=1)
    return np.asarray(shifts[np.arange(len(shifts)), best])


class _Aligner:
    """One line against many, each brought to its key."""

    def __init__(self, own: Melodies, line: int, others: Melodies, shifts: NDArray[np.int64]) -> None:
        ours, theirs = own.lines, others.lines
        first = ours.starts[line]
        notes = slice(first, ours.ends[line])
        self.size, self.sizes = int(ours.sizes[line]), theirs.sizes
        self._query = {name: values[notes] for name, values in own.keyless_channels.items()}
        self._query |= _keyed_channels(ours.pitches[notes], ours.strengths[notes])
        moved = theirs.pitches - theirs.spread(shifts.astype(np.int16))
        self._targets = others.keyless_channels | _keyed_channels(moved, theirs.strengths)
        beats = (theirs.strengths[theirs.starts] != NO_BEAT) & (ours.strengths[first] != NO_BEAT)
        phrases = (theirs.phrase_places[theirs.starts] != NO_PHRASE) & (
            ours.phrase_places[first] != NO_PHRASE
        )
        self._lines, self._kinds = theirs, 2 * beats + phrases

    def _channel(self, name: str, costs: Costs) -> Channel:
        values, cap = self._query[name], round(costs[f"{name}_cap"])
        return Channel(values, values, round(costs.get(f"{name}_slope", cap)), cap)

    def scores(self, costs: Costs, *, local: bool) -> Floats:
        """Return each alignment's score, counted in notes that match perfectly."""
        scores = np.zeros(len(self._lines))
        for kind in np.unique(self._kinds):
            has_beats, has_phrases = divmod(kind, 2)
            unknown = (() if has_beats else _NEED_BEATS) + (() if has_phrases else ("phrase",))
            names = [
                name for name in self._query if name not in unknown and round(costs.get(f"{name}_cap", 0))
            ]
            # A channel that one side lacks is charged what it usually costs.
            reward = round(
                REWARD - costs["no_beats"] * (1 - has_beats) - costs["no_phrases"] * (1 - has_phrases)
            )
            extend = round(costs["gap_extend"])
            channels = [self._channel(name, costs) for name in names]
            profile = Profile(np.full(self.size, reward), channels, extend + round(costs["gap_open"]), extend)
            chosen = self._kinds == kind
            bounds = self._lines.starts[chosen], self._lines.ends[chosen]
            found = profile.scan([self._targets[name] for name in names], *bounds, local=local)
            scores[chosen] = found.scores / reward
        return scores


class Pairing:
    """One line and the lines that it is compared with. Each term is 1 for a line with itself."""

    def __init__(self, own: Melodies, line: int, others: Melodies) -> None:
        shifts = _transpositions(own, line, others)
        self._all_notes = _Aligner(own, line, others, shifts)
        self._skeletons = _Aligner(own.skeleton, line, others.skeleton, shifts)

    def term(self, alignment: str, costs: Costs) -> Floats:
        """Return one alignment's scores, over a length between the shorter line's and the longer's."""
        local, every_note = ALIGNMENTS[alignment]
        aligner = self._all_notes if every_note else self._skeletons
        scores = aligner.scores(costs, local=local)
        shorter, longer = np.minimum(aligner.sizes, aligner.size), np.maximum(aligner.sizes, aligner.size)
        # A handful of notes is found inside any tune.
        shorter = np.maximum(
            shorter, np.minimum(longer, _SHORTEST_TUNE if every_note else _SHORTEST_SKELETON)
        )
        return np.asarray(scores / shorter / (longer / shorter) ** (costs["toward_longer"] / 20))


def likenesses(own: Melodies, others: Melodies, weights: Weights) -> Floats:
    """Return a row for each own line: 1 for a line just like it, and about 0 or less for a stranger."""
    table = np.zeros((len(own.lines), len(others.lines)))
    for line, row in enumerate(table):
        pairing = Pairing(own, line, others)
        for alignment, costs in weights.costs.items():
            row += weights.mix[alignment] * pairing.term(alignment, costs)
    return table / sum(weights.mix.values())
