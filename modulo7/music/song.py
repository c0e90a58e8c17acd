"""A song: voices, and what its source says about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from modulo7.errors import ReadError
from modulo7.limits import MAX_BARS, MAX_NOTES, MAX_VOICES
from modulo7.music.key import Key
from modulo7.music.pitch import nearest_spelling
from modulo7.music.time import snap
from modulo7.music.tonality import KeyFinding, find_key
from modulo7.music.voice import Voice


class KeySignature(NamedTuple):
    """Sharps (flats are negative) at sounding pitch from `onset` on, with the mode if it is stated."""

    onset: float
    sharps: int
    mode: str | None = None


class Metre(NamedTuple):
    """A time signature from `onset` on."""

    onset: float
    beats: int
    unit: int

    @property
    def quarters(self) -> float:
        """The length of a full bar."""
        return 4 * self.beats / self.unit

    @property
    def is_compound(self) -> bool:
        """Whether the beat divides in three, as in 6/8."""
        return self.beats > 3 and self.beats % 3 == 0

    def __str__(self) -> str:
        return f"{self.beats}/{self.unit}"


class Tempo(NamedTuple):
    """Quarter notes per minute from `onset` on."""

    onset: float
    bpm: float


@dataclass(frozen=True, eq=False)
class Bars:
    """Where each bar starts and the number a reader of the score would give it. A pickup is bar 0."""

    onsets: NDArray[np.float64]
    numbers: NDArray[np.int64]

    @classmethod
    def of(cls, onsets: ArrayLike, numbers: ArrayLike | None = None) -> "Bars":
        """Convert columns; bars count from 1 unless numbers are given."""
        starts = snap(onsets)
        if len(starts) > MAX_BARS:
            raise ReadError(f"the song has more than the limit of {MAX_BARS:,} bars")
        labels = np.arange(1, len(starts) + 1) if numbers is None else np.asarray(numbers, dtype=np.int64)
        order = np.argsort(starts, kind="stable")
        return cls(starts[order], labels[order])

    def __len__(self) -> int:
        return len(self.onsets)

    def index_at(self, times: ArrayLike) -> NDArray[np.intp]:
        """Return the place in `onsets` of the bar that holds each time."""
        return np.maximum(np.searchsorted(self.onsets, np.asarray(times), side="right") - 1, 0)


@dataclass(frozen=True, eq=False, repr=False)
class Song:
    """One piece of music. Whatever the source does not give is None or empty.

    Attributes:
        voices: The parts that have notes, top first.
        title: The title; reading fills in the file's name where there is none.
        composer: The composer.
        lyrics: The words of all verses, one line to a line.
        metadata: Other facts under lower-case names, such as `artist`, `rhythm` or `origin`.
        bars: The bar lines.
        key_signatures: Each change of key signature, in order.
        metres: Each change of time signature, in order.
        tempos: Each change of tempo, in order.
        performed: True if the times come from a clock or sequencer, as in MIDI, where the key
            signature, metre and tempo may be mere defaults.
        damage: What was lost, if the notes were only partly recovered.
        confidence: From 0 to 1, if the notes were transcribed by machine.
        source: The kind of file, such as `midi`. Reading fills in this and the next two.
        path: The file it came from.
        position: Its place in that file, counted from 0.
    """

    voices: tuple[Voice, ...] = ()
    title: str = ""
    composer: str | None = None
    lyrics: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)
    bars: Bars | None = None
    key_signatures: tuple[KeySignature, ...] = ()
    metres: tuple[Metre, ...] = ()
    tempos: tuple[Tempo, ...] = ()
    performed: bool = False
    damage: str | None = None
    source: str = ""
    path: str = ""
    position: int = 0
    confidence: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "voices", tuple(voice for voice in self.voices if len(voice)))
        if len(self.voices) > MAX_VOICES:
            raise ReadError(f"the song has more than the limit of {MAX_VOICES:,} voices")
        if self.note_count > MAX_NOTES:
            raise ReadError(f"the song has more than the limit of {MAX_NOTES:,} notes")

    def __repr__(self) -> str:
        return f"<Song {self.title!r}: {len(self.voices)} voices, {self.note_count} notes>"

    @property
    def note_count(self) -> int:
        """Notes in all voices."""
        return sum(map(len, self.voices))

    @cached_property
    def notes(self) -> Voice:
        """The notes of all voices as one."""
        if len(self.voices) == 1:
            return self.voices[0]
        columns = [
            (voice.pitches, voice.onsets, voice.durations) for voice in self.voices or [Voice.of("", [])]
        ]
        pitches, onsets, durations = map(np.concatenate, zip(*columns, strict=True))
        return Voice("all", pitches, onsets, durations).take(np.lexsort((pitches, onsets)))

    @cached_property
    def intervals(self) -> NDArray[np.int16]:
        """The signed melodic intervals of every voice, one voice after another."""
        return np.concatenate([voice.intervals for voice in self.voices] or [np.empty(0, np.int16)])

    @cached_property
    def key_finding(self) -> KeyFinding:
        """The song's key, where that comes from, and the key of the notes alone."""
        return find_key(self)

    @property
    def key(self) -> Key | None:
        """The opening key as stated, or else as estimated."""
        return self.key_finding.key

    @property
    def time_signature(self) -> str | None:
        """The opening time signature as stated, such as "6/8"."""
        return str(self.metres[0]) if self.metres else None

    def transposed(self, semitones: int) -> "Song":
        """Return the song moved up, or down if `semitones` is negative, with its key signatures."""
        fifths = nearest_spelling(semitones, signature=-2)
        return replace(
            self,
            voices=tuple(voice.transposed(semitones) for voice in self.voices),
            key_signatures=tuple(old._replace(sharps=old.sharps + fifths) for old in self.key_signatures),
        )
