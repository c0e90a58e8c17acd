"""Smith-Waterman with any similarity of instants (thesis 4.5), and the alignment that it finds (6.5)."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from modulo7.errors import UsageError
from modulo7.matching.alignment import Alignment, trace
from modulo7.matching.sequences import MATCH, MISMATCH, Integers, Rows, Scores
from modulo7.music import Song, Voice
from modulo7.music.pitch import nearest_spelling, pitch_name
from modulo7.plugins.contracts import Measure
from modulo7.plugins.measures.sequences import sequence_measure

# Takes two intervals in semitones. A gap is asked about once, as (0, None).
Instant = Callable[[int, int | None], float]

MAX_CELLS = 10**9
_NOTES_PER_ROW = 16


def same_or_not(one: int, other: int | None) -> float:
    """The thesis's similarity of instants (6.2): 2 if they are equal, and otherwise -1."""
    return MATCH if one == other else MISMATCH


def _align(query: Integers, target: Integers, instant: Instant) -> tuple[float, Alignment]:
    if len(query) * len(target) > MAX_CELLS:
        raise UsageError(
            f"Voices of {len(query):,} and {len(target):,} notes are too long to align: "
            f"the limit on their product is {MAX_CELLS:,}."
        )
    (rows, own), (columns, theirs) = (np.unique(steps, return_inverse=True) for steps in (query, target))
    table = np.array([instant(a, b) for a in rows.tolist() for b in columns.tolist()])
    gap = -instant(0, None)
    if gap < 0:
        raise UsageError("The similarity of an instant to a gap must not be above 0.")
    alignment = trace(table.reshape(len(rows), len(columns)), own, theirs, gap, gap)
    perfect = max(sum(instant(step, step) for step in steps.tolist()) for steps in (query, target))
    return min(1.0, alignment.score / perfect) if perfect > 0 else float(len(query) == len(target)), alignment


def smith_waterman(instant: Instant, name: str = "custom_smith_waterman") -> Measure:
    """Make a Smith-Waterman measure with another similarity of instants, for `by=` or for a plugin."""

    def compare(queries: Rows, targets: Rows) -> Iterator[Scores]:
        for query in queries.each():
            yield np.array([_align(query, target, instant)[0] for target in targets.each()])

    return sequence_measure(name, "The best local alignment of intervals.", compare)


@dataclass(frozen=True)
class AlignedMelodies:
    """The most alike stretches of two songs.

    Attributes:
        score: Their Smith-Waterman similarity.
        voices: The melody taken from each song.
        pairs: The place of a note in each melody, with None opposite a gap.
        transposition: The semitones that bring the second stretch to the pitch of the first.
    """

    score: float
    voices: tuple[Voice, Voice]
    pairs: list[tuple[int | None, int | None]]
    transposition: int

    def names(self) -> list[tuple[str, str]]:
        """Name each pair of notes, the second transposed. A gap is a dash."""

        def name(voice: Voice, note: int | None, semitones: int) -> str:
            if note is None:
                return "-"
            fifths = nearest_spelling(semitones, signature=-2)
            spelling = None if voice.spellings is None else int(voice.spellings[note]) + fifths
            return pitch_name(int(voice.pitches[note]) + semitones, spelling)

        return [
            (name(self.voices[0], a, 0), name(self.voices[1], b, self.transposition)) for a, b in self.pairs
        ]

    def __str__(self) -> str:
        columns = [
            (a, "|" if self._agree(*pair) else "", b)
            for (a, b), pair in zip(self.names(), self.pairs, strict=True)
        ]
        blocks = (columns[start : start + _NOTES_PER_ROW] for start in range(0, len(columns), _NOTES_PER_ROW))
        return "\n\n".join(
            "\n".join(
                (label + " ".join(column[row].ljust(4) for column in block)).rstrip()
                for row, label in enumerate(("1 = ", "    ", "2 = "))
            )
            for block in blocks
        )

    def _agree(self, one: int | None, other: int | None) -> bool:
        if one is None or other is None:
            return False
        return bool(self.voices[0].pitches[one] == self.voices[1].pitches[other] + self.transposition)


def _note_pairs(alignment: Alignment) -> list[tuple[int | None, int | None]]:
    """An interval stands for the note it leads to. The first pair also brings the notes it leaves."""
    steps = alignment.pairs.tolist()
    return [(a, b) for a, b in steps[:1]] + [
        (a + 1 if a >= 0 else None, b + 1 if b >= 0 else None) for a, b in steps
    ]


def align(one: Song, other: Song, instant: Instant = same_or_not) -> AlignedMelodies:
    """Align the best pair of voices of two songs."""
    if not (one.voices and other.voices):
        raise UsageError("Only songs that have notes can be aligned.")
    tried = (
        (*_align(a.intervals, b.intervals, instant), (a.melody, b.melody))
        for a in one.voices
        for b in other.voices
    )
    score, alignment, voices = max(tried, key=lambda found: (found[1].score > 0, found[0]))
    pairs = _note_pairs(alignment)
    shifts = Counter(
        int(voices[0].pitches[a] - voices[1].pitches[b]) for a, b in pairs if a is not None and b is not None
    )
    return AlignedMelodies(score, voices, pairs, max(shifts, key=shifts.__getitem__, default=0))
