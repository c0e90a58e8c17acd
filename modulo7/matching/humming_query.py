"""A tune as someone hummed it, and the n-grams that they may have meant."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import islice
from math import exp, floor
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from modulo7.matching.views import START, View, spelled
from modulo7.music.pitch import pitch_name

Floats = NDArray[np.float64]

FRAME_SECONDS = 0.064
_LONGEST_PAUSE = 1.5
# A pause counts as the note before it, but as weaker evidence.
_PAUSE_WEIGHT = 0.3
# Neighbours nearer than this, in semitones, are one note sung twice.
_SAME_NOTE = 0.6
# The mean error of a sung interval, in semitones.
_INTERVAL_ERROR, _ERROR_PER_SEMITONE = 0.4, 0.05
# A note of this length in seconds is as likely to be a slide as meant.
_SLIDE_SECONDS = 0.16
_NOTES_AHEAD = 3
_FAINTEST = 0.01
_READINGS_KEPT = 40


@dataclass(frozen=True, eq=False)
class Hum:
    """Sung pitch, as notes and as frames. Pitches are fractional MIDI numbers.

    Attributes:
        pitches: Each note's pitch.
        onsets: The frame at which each note begins.
        frames: The pitch every `FRAME_SECONDS`.
        weights: How much each frame counts.
    """

    pitches: Floats
    onsets: Floats
    frames: NDArray[np.float32]
    weights: NDArray[np.float32]

    @classmethod
    def of(cls, pitches: Floats, starts: Floats, ends: Floats, times: Floats, track: Floats) -> "Hum":
        """Make a hum of notes, and of the pitch track that they were cut from. Long pauses are shortened.

        Times are in seconds.
        """
        shifts = starts[0] + np.append(0, np.cumsum(np.maximum(starts[1:] - ends[:-1] - _LONGEST_PAUSE, 0)))
        onsets = (starts - shifts) / FRAME_SECONDS
        middles = np.arange(max(round((ends[-1] - shifts[-1]) / FRAME_SECONDS), 1)) + 0.5
        notes = np.searchsorted(onsets, middles, side="right") - 1
        clock = middles * FRAME_SECONDS + shifts[notes]
        tracked = np.interp(clock, times, track)
        sounding = (clock < ends[notes]) & np.isfinite(tracked)
        frames, weights = np.where(sounding, tracked, pitches[notes]), np.where(sounding, 1, _PAUSE_WEIGHT)
        return cls(pitches, onsets, frames.astype(np.float32), weights.astype(np.float32))

    @cached_property
    def lengths(self) -> Floats:
        """The frames from each note to the next."""
        return np.maximum(np.diff(self.onsets, append=len(self.frames)), 0.5)

    @cached_property
    def moves(self) -> "Hum":
        """The same hum with repeated notes joined, since a hum seldom shows where they part."""
        firsts = np.flatnonzero(np.abs(np.diff(self.pitches, prepend=np.inf)) >= _SAME_NOTE)
        sums, lengths = (
            np.add.reduceat(part, firsts) for part in (self.pitches * self.lengths, self.lengths)
        )
        return Hum(sums / lengths, self.onsets[firsts], self.frames, self.weights)

    @cached_property
    def _meant(self) -> list[float]:
        """The chance that each note was meant, and is no slide into another."""
        chances: list[float] = (1 - 0.5 ** ((self.lengths * FRAME_SECONDS / _SLIDE_SECONDS) ** 2)).tolist()
        return chances

    def _next_steps(self, note: int, repeats: bool) -> Iterator[tuple[int, str, float]]:
        """Yield the notes that may follow one, each with an interval that may be meant and its chance."""
        passed = 1.0
        for following in range(note + 1, min(note + 1 + _NOTES_AHEAD, len(self.pitches))):
            sung = float(self.pitches[following] - self.pitches[note])
            # Leaps are sung less exactly than steps.
            error = _INTERVAL_ERROR + _ERROR_PER_SEMITONE * abs(sung)
            odds = {step: exp(-abs(step - sung) / error) for step in range(floor(sung) - 1, floor(sung) + 3)}
            share = passed * self._meant[following] / sum(odds.values())
            passed *= 1 - self._meant[following]
            if not repeats:
                passed += share * odds.pop(0, 0)
            for step, odd in odds.items():
                if share * odd > _FAINTEST:
                    yield following, spelled([step % 12]), share * odd

    def _words(self, longest: int, repeats: bool) -> Iterator[list[dict[str, float]]]:
        """Yield, for 1 interval and so on up, the likely words that begin on each note and their chances."""
        steps = [list(self._next_steps(note, repeats)) for note in range(len(self.pitches))]
        words: list[dict[str, float]] = [{"": 1.0}] * len(steps)
        for _ in range(longest):
            longer: list[dict[str, float]] = []
            for choices in steps:
                chances = defaultdict[str, float](float)
                for to, letter, chance in choices:
                    for word, rest in words[to].items():
                        chances[letter + word] += chance * rest
                longer.append(dict(nlargest(_READINGS_KEPT, chances.items(), key=itemgetter(1))))
            yield (words := longer)

    def grams(self, view: View, *, opening: bool) -> dict[str, float]:
        """Return the n-grams that may be meant, and their chances: those that open a line, or the others."""
        hum = self if view.repeats else self.moves
        meant = np.array(hum._meant)
        # The first note sung is often only a slide into the first one meant.
        starts = meant * np.cumprod(np.append(1, 1 - meant[:-1])) if opening else meant
        chances = defaultdict[str, float](float)
        lengths = hum._words(view.longest - opening, view.repeats)
        # Shorter n-grams than these match mostly by chance.
        for words in islice(lengths, max(view.shortest, view.longest - 1) - opening - 1, None):
            for start, readings in zip(starts.tolist(), words, strict=True):
                for word, chance in readings.items():
                    chances[START * opening + word] += start * chance
        return chances

    def __str__(self) -> str:
        # Rounding about the singer's own tuning keeps the intervals.
        tuning = np.angle(np.sum(self.lengths * np.exp(2j * np.pi * self.pitches))) / (2 * np.pi)
        return " ".join(pitch_name(round(pitch - tuning)) for pitch in self.pitches.tolist())
