"""One part of a song, as columns of notes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from modulo7.errors import ReadError
from modulo7.music.pitch import nearest_spelling
from modulo7.music.time import snap

# Overlapping notes that start within this many quarters are one chord: players never strike them at once.
CHORD_SPREAD = 0.06


@dataclass(frozen=True, eq=False)
class Voice:
    """Notes ordered by onset, then pitch. Build one with `Voice.of`.

    Attributes:
        name: The part's name, or its number counted from 1.
        pitches: Sounding MIDI numbers.
        onsets: Quarter notes from the start of the song.
        durations: Quarter notes, with ties merged.
        spellings: Places on the line of fifths (see `pitch`), if the source spells its notes.
        phrase_ends: True on the last note of each phrase, if the source marks phrases.
    """

    name: str
    pitches: NDArray[np.int16]
    onsets: NDArray[np.float64]
    durations: NDArray[np.float64]
    spellings: NDArray[np.int8] | None = None
    phrase_ends: NDArray[np.bool_] | None = None

    @classmethod
    def of(
        cls,
        name: str,
        pitches: ArrayLike,
        onsets: ArrayLike | None = None,
        durations: ArrayLike | None = None,
        spellings: ArrayLike | None = None,
        phrase_ends: ArrayLike | None = None,
    ) -> "Voice":
        """Check, sort and convert columns. Notes are quarters in a row unless times are given."""
        numbers = np.asarray(pitches)
        lengths = np.ones(len(numbers)) if durations is None else snap(durations)
        starts = snap(np.cumsum(lengths) - lengths if onsets is None else onsets)
        if not len(numbers) == len(starts) == len(lengths):
            raise ReadError(f"voice {name} has columns of different lengths")
        if len(numbers) and (numbers.min() < 0 or numbers.max() > 127):
            raise ReadError(f"voice {name} has a pitch outside MIDI's range of 0 to 127")
        if len(numbers) and min(starts.min(), lengths.min()) < 0:
            raise ReadError(f"voice {name} has a note with a negative onset or duration")
        voice = cls(
            name,
            numbers.astype(np.int16),
            starts,
            lengths,
            None if spellings is None else np.asarray(spellings).astype(np.int8),
            None if phrase_ends is None or not np.any(phrase_ends) else np.asarray(phrase_ends, np.bool_),
        )
        return voice.take(np.lexsort((numbers, starts)))

    def __len__(self) -> int:
        return len(self.pitches)

    def take(self, notes: NDArray[np.intp] | slice) -> "Voice":
        """Return the chosen notes as a voice of the same name."""
        return Voice(
            self.name,
            self.pitches[notes],
            self.onsets[notes],
            self.durations[notes],
            None if self.spellings is None else self.spellings[notes],
            None if self.phrase_ends is None else self.phrase_ends[notes],
        )

    def transposed(self, semitones: int) -> "Voice":
        """Return the voice moved up, or down if `semitones` is negative."""
        fifths = nearest_spelling(semitones, signature=-2)
        spellings = None if self.spellings is None else self.spellings + fifths
        return Voice.of(
            self.name, self.pitches + semitones, self.onsets, self.durations, spellings, self.phrase_ends
        )

    @cached_property
    def is_single_line(self) -> bool:
        """Whether no note starts before the one before it has ended."""
        return bool((np.diff(self.onsets) >= np.maximum(self.durations[:-1] - 1e-6, 1e-6)).all())

    @cached_property
    def chord_starts(self) -> NDArray[np.intp]:
        """The index of the first note of each chord or single note."""
        from modulo7.music.chords import first_notes

        starts: NDArray[np.intp] = first_notes(self.onsets, self.durations, CHORD_SPREAD)
        return starts

    @property
    def melody(self) -> "Voice":
        """The top line: the highest note of each chord, unless a higher one is held over most of it."""
        return self if self.is_single_line else self._top_line

    @property
    def bass(self) -> "Voice":
        """The bottom line, found as the top line is."""
        mirrored = replace(self, pitches=127 - self.pitches).melody
        return replace(mirrored, pitches=127 - mirrored.pitches)

    @cached_property
    def _top_line(self) -> "Voice":
        from modulo7.music.chords import top_notes

        line = self.take(top_notes(self.pitches, self.onsets, self.durations, self.chord_starts))
        if self.phrase_ends is None:
            return line
        # A phrase mark may sit on any note of a chord.
        phrase_ends = np.zeros(len(line), dtype=np.bool_)
        phrase_ends[np.searchsorted(line.onsets, self.onsets[self.phrase_ends] + CHORD_SPREAD) - 1] = True
        return replace(line, phrase_ends=phrase_ends)

    @cached_property
    def intervals(self) -> NDArray[np.int16]:
        """Signed semitones between successive melody notes."""
        pitches = self.melody.pitches
        return pitches[1:] - pitches[:-1]
