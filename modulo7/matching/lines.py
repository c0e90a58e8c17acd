"""The melodies of songs at three bytes a note: all that reranking needs, and cheap to fetch.

The first byte is the pitch and the second the length. On a line's first note the first has its top
bit set, and so has the second if the line is a strand. The third holds the beat strength in three
bits and the place in the phrase in five.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from modulo7.music import Song, Voice
from modulo7.music.metre import beat_strengths

BYTES_PER_NOTE = 3
STEPS_PER_DOUBLING = 12
NO_BEAT = 7
NO_PHRASE = 31
TICKS_PER_QUARTER = 960
TOP_BIT = 0x80
_Value = TypeVar("_Value", bound=np.generic)
_QUARTER_NOTE = 64


class Passage(NamedTuple):
    """A line of a song, and the first and last of some of its notes, all counted from 0."""

    line: int
    first: int
    last: int


def length_codes(quarters: NDArray[np.float64]) -> NDArray[np.uint8]:
    """Put lengths on a logarithmic scale, so that a change of tempo adds a constant."""
    codes = np.rint(np.log2(np.maximum(quarters, 0.025)) * STEPS_PER_DOUBLING) + _QUARTER_NOTE
    return np.asarray(np.minimum(codes, TOP_BIT - 1), np.uint8)


def _ticks_of_codes() -> NDArray[np.int64]:
    quarters = np.exp2((np.arange(TOP_BIT) - _QUARTER_NOTE) / STEPS_PER_DOUBLING)
    # Written note values come back exactly.
    usual = np.outer([1, 3, 5, 7, 9, 4 / 3], 2.0 ** np.arange(-4, 3)).ravel()
    quarters[length_codes(usual)] = usual
    return np.asarray(np.rint(quarters * TICKS_PER_QUARTER), np.int64)


_TICKS = _ticks_of_codes()


def _phrase_places(line: Voice) -> NDArray[np.uint8] | int:
    if line.phrase_ends is None:
        return NO_PHRASE
    lasts = np.append(np.flatnonzero(line.phrase_ends[:-1]), len(line) - 1)
    firsts = np.append(0, lasts[:-1] + 1)
    starts, ends = (np.repeat(line.onsets[notes], lasts - firsts + 1) for notes in (firsts, lasts))
    return np.asarray(
        np.rint((line.onsets - starts) / np.maximum(ends - starts, 1e-9) * (NO_PHRASE - 1)), np.uint8
    )


def _encode(song: Song, line: Voice, is_strand: bool) -> bytes:
    notes = np.empty((len(line), BYTES_PER_NOTE), dtype=np.uint8)
    notes[:, 0] = line.pitches
    notes[0, 0] |= TOP_BIT
    notes[:, 1] = length_codes(np.append(line.onsets[1:] - line.onsets[:-1], line.durations[-1]))
    notes[0, 1] |= TOP_BIT * is_strand
    strengths = beat_strengths(song, line.onsets)
    notes[:, 2] = (NO_BEAT if strengths is None else strengths) << 5 | _phrase_places(line)
    return notes.tobytes()


def melodic_lines(song: Song) -> list[Voice]:
    """Return the lines in which tunes are sought: each voice's melody, then the strands in its chords."""
    melodies = [voice.melody for voice in song.voices]
    if all(voice.is_single_line for voice in song.voices):
        return melodies
    from modulo7.matching.strands import strands_of

    return melodies + [strand for voice in song.voices for strand in strands_of(voice)]


def encode_lines(song: Song) -> bytes:
    """Return a song's lines as they are stored."""
    return b"".join(
        _encode(song, line, place >= len(song.voices)) for place, line in enumerate(melodic_lines(song))
    )


@dataclass(frozen=True, eq=False)
class Lines:
    """The lines of some songs, end to end.

    Attributes:
        notes: One row of three bytes for each note.
        song_ends: Where each song's notes end.
    """

    notes: NDArray[np.uint8]
    song_ends: NDArray[np.int64]

    @classmethod
    def decode(cls, songs: Sequence[bytes]) -> "Lines":
        """Join the stored lines of several songs."""
        notes = np.frombuffer(b"".join(songs), dtype=np.uint8).reshape(-1, BYTES_PER_NOTE)
        return cls(notes, np.cumsum([len(song) // BYTES_PER_NOTE for song in songs], dtype=np.int64))

    @classmethod
    def of(cls, *songs: Song) -> "Lines":
        """Return the lines of some songs."""
        return _lines_of(*songs) if len(songs) == 1 else cls.decode([encode_lines(song) for song in songs])

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """The first note of each line."""
        return np.flatnonzero(self.notes[:, 0] >= TOP_BIT)

    @cached_property
    def ends(self) -> NDArray[np.int64]:
        """One past the last note of each line."""
        return np.append(self.starts, len(self.notes))[1:]

    @cached_property
    def songs(self) -> NDArray[np.int64]:
        """The song that each line belongs to."""
        return np.searchsorted(self.song_ends, self.starts, side="right")

    @cached_property
    def pitches(self) -> NDArray[np.int16]:
        """MIDI numbers."""
        return (self.notes[:, 0] & (TOP_BIT - 1)).astype(np.int16)

    @cached_property
    def steps(self) -> NDArray[np.int16]:
        """The interval that leads to each note. It means nothing at a line's first note."""
        return changes(self.pitches)

    @cached_property
    def lengths(self) -> NDArray[np.int16]:
        """The time from each note to the next, as `length_codes`."""
        return (self.notes[:, 1] & (TOP_BIT - 1)).astype(np.int16)

    @property
    def ticks(self) -> NDArray[np.int64]:
        """The time from each note to the next: exact for the usual note values, and else within 3%."""
        return _TICKS[self.lengths]

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        """The number of notes in each line."""
        return self.ends - self.starts

    @cached_property
    def is_strand(self) -> NDArray[np.bool_]:
        """For each line, whether it runs through a voice's chords rather than being its melody."""
        return np.asarray(self.notes[self.starts, 1] >= TOP_BIT)

    def spread(self, per_line: NDArray[_Value]) -> NDArray[_Value]:
        """Give each note its line's value."""
        return np.repeat(per_line, self.sizes)

    def only(self, chosen: NDArray[np.bool_]) -> "Lines":
        """Return some of the lines. Every song keeps its place, if need be with none."""
        return self if chosen.all() else self._keeping(self.spread(chosen))

    @cached_property
    def melodies(self) -> "Lines":
        """The voices' melodies, without the strands."""
        return self.only(~self.is_strand)

    def _keeping(self, notes: NDArray[np.bool_]) -> "Lines":
        kept = np.flatnonzero(notes)
        return Lines(self.notes.take(kept, axis=0), np.searchsorted(kept, self.song_ends))

    def openings(self, notes: int) -> "Lines":
        """Return the first notes of each line."""
        return self if (self.sizes <= notes).all() else self._keeping(self.places < notes)

    def thinned(self, kept: NDArray[np.bool_]) -> "Lines":
        """Return some notes of each line, always with its first. Each lasts until the next one kept."""
        kept = kept | (self.places == 0)
        lines = self._keeping(kept)
        if len(lines):
            ticks = np.add.reduceat(self.ticks, np.flatnonzero(kept))
            lines.notes[:, 1] = lines.notes[:, 1] & TOP_BIT | length_codes(ticks / TICKS_PER_QUARTER)
        return lines

    def of_songs(self, songs: Iterable[int]) -> "Lines":
        """Return the lines of some of the songs, in the order given."""
        bounds = [0, *self.song_ends.tolist()]
        return Lines.decode([self.notes[bounds[song] : bounds[song + 1]].tobytes() for song in songs])

    @cached_property
    def places(self) -> NDArray[np.int64]:
        """Each note's place in its line."""
        return np.arange(len(self.notes)) - self.spread(self.starts)

    @cached_property
    def strengths(self) -> NDArray[np.int16]:
        """Beat strengths from 0 to 4, or `NO_BEAT`."""
        return (self.notes[:, 2] >> 5).astype(np.int16)

    @cached_property
    def phrase_places(self) -> NDArray[np.int16]:
        """How far through its phrase each note is, from 0 to 30, or `NO_PHRASE`."""
        return (self.notes[:, 2] & NO_PHRASE).astype(np.int16)

    def best_per_song(self, line_scores: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return each song's highest line score, or 0 for a song without lines."""
        best = np.zeros(len(self.song_ends))
        np.maximum.at(best, self.songs, line_scores)
        return best


@lru_cache(maxsize=8)
def _lines_of(song: Song) -> Lines:
    return Lines.decode([encode_lines(song)])


def changes(values: NDArray[np.int16]) -> NDArray[np.int16]:
    """Return how much each value differs from the one before, with 0 for the first."""
    differences = np.zeros_like(values)
    np.subtract(values[1:], values[:-1], out=differences[1:])
    return differences
