"""Finding a typed tune inside lines, in any key and despite wrong notes.

Smith-Waterman on intervals finds the most promising place in every line, and `mistakes` judges the
best of those places note by note.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from modulo7.matching.alignment import Channel, Ends, Profile
from modulo7.matching.exact import ExactTune
from modulo7.matching.lines import Lines, Passage, changes, length_codes
from modulo7.matching.pattern import Pattern
from modulo7.matching.views import INTERVALS, MOVES, RHYTHM, START, pitch_word, rhythm_word, spelled

if TYPE_CHECKING:
    from modulo7.matching.mistakes import Rules

Integers = NDArray[np.int64]

_MIDI_PITCHES = 128
_FINALISTS = 100
_NEARLY_AS_PROMISING = 0.75
_BEST_INEXACT = 0.99
_STRAND = 0.97
# How far below a song's best occurrence its others may score.
_VARIANT = 0.15
# Contour and rhythm agree by chance more often than pitches do, so they are allowed fewer mistakes.
_MISTAKES_PER_NOTE = 0.3
_MISTAKES_PER_VAGUE_NOTE = 0.13


class Found(NamedTuple):
    """Occurrences of a tune: a score, and the first and last note among those of some `Lines`."""

    scores: NDArray[np.float64]
    firsts: Integers
    lasts: Integers

    def take(self, chosen: Integers | NDArray[np.bool_]) -> "Found":
        """Return some of the occurrences."""
        return Found(self.scores[chosen], self.firsts[chosen], self.lasts[chosen])

    def joined(self, other: "Found") -> "Found":
        """Return these occurrences and some others."""
        return Found._make(np.concatenate(columns) for columns in zip(self, other, strict=True))

    def lines_in(self, lines: Lines) -> Integers:
        """Return the line of each occurrence."""
        return np.searchsorted(lines.starts, self.firsts, side="right") - 1

    def passages(self, lines: Lines) -> list[Passage]:
        """Return each occurrence as a passage of its own song."""
        own = self.lines_in(lines)
        places = own - np.searchsorted(lines.songs, lines.songs[own])
        columns = (places, self.firsts - lines.starts[own], self.lasts - lines.starts[own])
        return list(map(Passage, *(column.tolist() for column in columns)))

    def best_first(self, lines: Lines) -> "Found":
        """Order by score. Ties go to the opening of a line, then of a phrase, then to the shorter song."""
        own = self.lines_in(lines)
        sizes = np.diff(lines.song_ends, prepend=0)[lines.songs[own]]
        inside = (lines.phrase_places[self.firsts] != 0, self.firsts != lines.starts[own])
        return self.take(np.lexsort((self.firsts, sizes, *inside, -self.scores)))


@dataclass(frozen=True)
class FragmentSearch:
    """Finds a pattern in lines. Only an exact occurrence in a voice's melody scores 1."""

    pattern: Pattern
    at_start: bool = False
    in_key: bool = False

    @cached_property
    def exact(self) -> ExactTune:
        """What an exact occurrence is."""
        return ExactTune.of(self.pattern, at_start=self.at_start, in_key=self.in_key)

    def grams(self) -> dict[str, list[str]]:
        """Return the n-grams that propose candidates, by view."""
        view, word = pitch_word(self.pattern)
        grams = {view.name: view.grams([START + word])}
        if view is INTERVALS:
            moves = spelled(None if step is None else step % 12 for step in self.pattern.steps if step != 0)
            # Without repeated notes this view adds nothing, and would count against tunes in strands.
            grams[MOVES.name] = MOVES.grams([START + moves]) if moves != word else []
        if self._is_vague:
            grams[RHYTHM.name] = RHYTHM.grams([START + rhythm_word(self.pattern)])
        return grams

    @property
    def _is_vague(self) -> bool:
        return self.pattern.contour or len(self.pattern.known) < 2

    @cached_property
    def _ratios(self) -> Integers:
        lengths = length_codes(np.array(self.pattern.durations or [1] * self.exact.size))
        return changes(lengths.astype(np.int16)).astype(np.int64)

    @cached_property
    def _rules(self) -> "Rules":
        from modulo7.matching.mistakes import Rules

        pattern, size = self.pattern, self.exact.size
        places, pitches = np.array(pattern.known or [(place, 0) for place in range(size)], np.int64).T.copy()
        miss = np.arange(_MIDI_PITCHES + np.ptp(pitches))
        miss = miss if pattern.octaves else np.minimum(miss % 12, -miss % 12)
        kinds = [miss == 0, miss == 12, miss <= 2]
        wrong_note, slip = np.select(kinds, [0, 0.5, 0.8], 1), np.select(kinds, [0, 0.5, 1.2], 1.6)
        if self._is_vague:
            wrong_note = np.ones(len(miss))
            slip = np.zeros(len(miss))
        rhythm_cost = 0.0 if not pattern.durations else 0.2 if pattern.known else 0.6
        rate = _MISTAKES_PER_VAGUE_NOTE if self._is_vague else _MISTAKES_PER_NOTE
        allowed = rate * (len(places) - 2) + (0.1 * size if pattern.durations and pattern.known else 0)
        flags = (pattern.contour, self.at_start, self.in_key)
        return Rules(size, places, pitches, self._ratios, rhythm_cost, wrong_note, slip, *flags, allowed)

    def _scan(self, lines: Lines) -> Ends:
        pattern = self.pattern
        known = np.array([step is not None for step in pattern.steps])
        steps = np.array([step or 0 for step in pattern.steps])
        rewards = np.where(known | bool(pattern.durations), 4, 1)
        channels = [Channel.equal_to(np.sign(steps) if pattern.contour else steps % 12, 6 * known)]
        targets = [np.sign(lines.steps) if pattern.contour else lines.steps % 12]
        if self.in_key:
            named = np.array([pitch is not None for pitch in pattern.pitches[1:]])
            channels.append(Channel.equal_to([(p or 0) % 12 for p in pattern.pitches[1:]], 4 * named))
            targets.append(lines.pitches % 12)
        if pattern.durations:
            ratios = self._ratios[1:]
            channels.append(Channel(ratios - 2, ratios + 2, 1, np.append(np.where(known, 1, 6)[:-1], 0)))
            targets.append(changes(lines.lengths))
        ends = np.minimum(lines.ends, lines.starts + self._reach) if self.at_start else lines.ends
        return Profile(rewards, channels, 4, 2).scan(targets, lines.starts + 1, ends)

    @property
    def _reach(self) -> int:
        """The most notes that a match is expected to span."""
        return self.exact.size * 4 // 3 + 3

    def exactly(self, lines: Lines) -> Found:
        """Return every exact occurrence."""
        firsts = self.exact.occurrences(lines)
        return Found(np.ones(len(firsts)), firsts, firsts + self.exact.size - 1)

    def _judged(self, lines: Lines, chosen: Integers, starts: Integers, ends: Integers) -> Found:
        """Return the exact occurrences, and the near ones in a stretch of each chosen line, best first."""
        from modulo7.matching.mistakes import count_mistakes

        if self.at_start:
            chosen = chosen[~lines.is_strand[chosen]]
            starts, ends = lines.starts[chosen], lines.starts[chosen] + self._reach
        starts, ends = np.maximum(starts, lines.starts[chosen]), np.minimum(ends, lines.ends[chosen])
        costs, firsts, lasts = count_mistakes(self._rules, lines.pitches, lines.lengths, starts, ends)
        notes = self.exact.size if self.pattern.durations else len(self._rules.places)
        scores = np.minimum(1 - costs / notes, _BEST_INEXACT)
        scores *= np.repeat(np.where(lines.is_strand[chosen], _STRAND, 1), ends - starts)
        near = Found(scores.round(6), firsts, lasts).take(scores > 0)
        return self.exactly(lines).joined(near).best_first(lines)

    def best_per_song(self, lines: Lines, wanted: int) -> Found:
        """Return the best occurrence in each song, best first, of enough songs to choose `wanted` from."""
        if not len(lines):
            return self.exactly(lines)
        scan = self._scan(lines)
        promise = scan.scores.astype(np.float64) * np.where(
            lines.is_strand, 0 if self.at_start else _STRAND, 1
        )
        best = lines.best_per_song(promise)
        needed = np.full(len(best), np.inf)
        finalists = np.argsort(-best, kind="stable")[: max(_FINALISTS, 2 * wanted)]
        needed[finalists] = _NEARLY_AS_PROMISING * best[finalists]
        chosen = np.flatnonzero(promise >= needed[lines.songs])
        starts = (lines.starts + scan.in_target - scan.in_query)[chosen]
        found = self._judged(lines, chosen, starts + self.exact.size - self._reach, starts + self._reach)
        return found.take(np.sort(np.unique(lines.songs[found.lines_in(lines)], return_index=True)[1]))

    def occurrences(self, song: Lines) -> Found:
        """Return a song's occurrences that are nearly as good as its best. Only exact ones may overlap."""
        found = self._judged(song, np.arange(len(song)), song.starts, song.ends)
        found = found.take(found.scores >= found.scores.max(initial=0) - _VARIANT)
        taken, kept = np.zeros(len(song.notes), np.bool_), np.zeros(len(found.scores), np.bool_)
        for place, (score, first, last) in enumerate(zip(*found, strict=True)):
            # One statement may end on the note that begins the next.
            if score == 1 or taken[first : last + 1].sum() <= 1:
                kept[place] = taken[first : last + 1] = True
        return found.take(kept)
