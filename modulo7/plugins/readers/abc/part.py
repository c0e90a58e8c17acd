"""One voice while it is being read."""

from typing import NamedTuple

import numpy as np

from modulo7.errors import ReadError
from modulo7.limits import MAX_BARS
from modulo7.music import Key, KeySignature, Metre, Voice
from modulo7.music.pitch import nearest_spelling
from modulo7.plugins.readers.abc.fields import Scale

# Summed floats drift by far less than this many quarters.
TOLERANCE = 1e-6
_MAX_TUPLET_DEPTH = 8


class Note(NamedTuple):
    """A written note. `natural` and `spelling` ignore accidentals; `length` counts unit lengths."""

    letter: str
    natural: int
    spelling: int
    accidental: int | None
    length: float


class Style:
    """The settings that all voices of a tune share."""

    def __init__(self) -> None:
        self.phrase_symbols = {"H"}
        self.accidental_reach = "pitch"


class Part:
    """The clock, key and notes of a voice. Each kind of token has a method that takes its value."""

    def __init__(self, style: Style, unit: float) -> None:
        self.unit = unit
        self.time = 0.0
        self.metre: Metre | None = None
        self.metres: list[Metre] = []
        self.key_signatures: list[KeySignature] = []
        self.bar_lines: dict[float, bool] = {}
        """The time of each bar line, and whether it is a repeat sign or double bar."""
        self.pitches: list[int] = []
        self.staff: dict[str, int] = {}
        self._style = style
        self._columns: list[float] = []
        """Onset, duration and spelling of each note in turn."""
        self._phrase_ends: list[int] = []
        self._key: Key | None = None
        self._signature: dict[str, int] = {}
        self._accidentals: dict[str | int, int] = {}
        self._semitones = self._fifths = 0
        self._bar_start = 0.0
        self._overlay_start: float | None = None
        self._overlay_end = 0.0
        self._ties: dict[int, int] = {}
        self._last: list[tuple[int, int]] = []
        """The natural pitch and index of each note in the latest note or chord."""
        self._last_length = 0.0
        self._broken = 1.0
        self._tuplets: list[tuple[float, int]] = []
        self._latest_tuplet: tuple[float, tuple[int, int, int]] | None = None
        self._ends_phrase = False

    def set_key(self, scale: Scale | None, staff: dict[str, int]) -> None:
        """Change the key, the transposition or both."""
        if scale:
            self._key, self._signature, self._accidentals = scale.key, scale.alterations, {}
        self.staff |= staff
        self._semitones = sum(shift for name, shift in self.staff.items() if name != "drum")
        self._fifths = nearest_spelling(self._semitones, signature=-2)
        if self._key:
            if self._fifths and abs(self._key.signature + self._fifths) > 6:
                self._fifths = nearest_spelling(self._semitones, signature=-2 - self._key.signature)
            sounding = KeySignature(self.time, self._key.signature + self._fifths, self._key.mode)
            self.key_signatures.append(sounding)

    def set_metre(self, metre: tuple[int, int] | None) -> None:
        """Change the metre; None is free metre."""
        self.metre = Metre(self.time, *metre) if metre else None
        if self.metre:
            self.metres.append(self.metre)

    def note(self, note: Note) -> None:
        """Play a single note."""
        length = note.length * (self._stretch() if self._tuplets else self.unit) * self._broken
        self._last = [self._sound(note, length)]
        self._advance(length)

    def chord(self, notes: tuple[tuple[Note, bool], ...]) -> None:
        """Play notes together, each perhaps tied. The chord lasts as long as its first note."""
        unit = self._stretch() * self._broken
        self._last = [self._sound(note, note.length * unit) for note, _ in notes]
        self._ties.update(sound for sound, (_, is_tied) in zip(self._last, notes, strict=True) if is_tied)
        self._advance(notes[0][0].length * unit)

    def rest(self, length: float) -> None:
        """Stay silent for so many unit lengths."""
        self._last = []
        self._advance(length * self._stretch() * self._broken)

    def rest_bars(self, count: int) -> None:
        """Stay silent for whole bars."""
        if len(self.bar_lines) + count > MAX_BARS:
            raise ReadError(f"the song has more than the limit of {MAX_BARS:,} bars")
        self._last = []
        for bar in range(count):
            if bar:
                self.bar_line(False)
            self._advance(self.metre.quarters if self.metre else 4)

    def grace(self, notes: tuple[Note, ...]) -> None:
        """Skip grace notes, whose accidentals still hold for the bar in their own octave."""
        for note in notes:
            if note.accidental is not None and self._style.accidental_reach != "not":
                self._accidentals[note.natural] = note.accidental

    def tie(self, _: None) -> None:
        """Tie the latest note or chord to the next."""
        self._ties.update(self._last)

    def broken_rhythm(self, first: float) -> None:
        """Stretch the latest note by `first`, and the next by what is left of two."""
        if self._last_length:
            change = self._last_length * (first - 1)
            for _, index in self._last:
                self._columns[3 * index + 1] = max(0, self._columns[3 * index + 1] + change)
            self.time += change
            self._broken, self._last_length = 2 - first, 0

    def tuplet(self, ratio: tuple[int, int, int]) -> None:
        """Put p notes into the time of q for the next r notes; q is 0 if the metre decides."""
        # Books sometimes print the same sign twice.
        if self._latest_tuplet == (self.time, ratio):
            return
        self._latest_tuplet = (self.time, ratio)
        notes, time, count = ratio
        time = time or (3 if self.metre and self.metre.is_compound else 2)
        outer = [tuplet for tuplet in self._tuplets if tuplet[1] >= count]
        if len(outer) >= _MAX_TUPLET_DEPTH:
            raise ReadError(f"tuplets are nested more than {_MAX_TUPLET_DEPTH} deep")
        self._tuplets = [*outer, (time / notes, count)]

    def bar_line(self, is_marked: bool) -> None:
        """End the bar."""
        if self._overlay_end and self._overlay_start is None:
            self.close_overlay(None)
        if self._ends_phrase:
            self._end_phrase()
        if self._accidentals:
            self._accidentals = {}
        if self.time > self._bar_start + TOLERANCE:
            self._bar_start = self.time
            self.bar_lines[self.time] = is_marked
        elif is_marked and self._bar_start:
            self.bar_lines[self._bar_start] = True

    def end_line(self) -> None:
        """Start a new bar if the line ends with a full one: many books print no bar line there.

        Accidentals hold until a written bar line all the same.
        """
        if self.metre and abs(self.time - self._latest_bar_line() - self.metre.quarters) < TOLERANCE:
            self.bar_lines[self.time] = False

    def overlay(self, _: None) -> None:
        """Go back to the start of the bar, or of the bracketed overlay, for another layer."""
        self._overlay_end = self._overlay_end or self.time
        self.time = self._latest_bar_line() if self._overlay_start is None else self._overlay_start
        self._accidentals = {}

    def open_overlay(self, _: None) -> None:
        """Start an overlay that may span bars."""
        self._overlay_start = self.time

    def close_overlay(self, _: None) -> None:
        """Go on from the end of the first layer."""
        self.time, self._overlay_end, self._overlay_start = self._overlay_end or self.time, 0.0, None

    def phrase_mark(self, _: None) -> None:
        """End a phrase with the next note, or with the one before if a rest or bar line comes next."""
        self._ends_phrase = True

    def symbol(self, letter: str) -> None:
        """Take a one-letter decoration."""
        self._ends_phrase |= letter in self._style.phrase_symbols

    def voice(self, name: str) -> Voice:
        """Return the notes read."""
        if self._ends_phrase:
            self._end_phrase()
        onsets, durations, spellings = np.array(self._columns).reshape(-1, 3).T
        phrase_ends = None
        if self._phrase_ends:
            phrase_ends = np.zeros(len(self.pitches), np.bool_)
            phrase_ends[self._phrase_ends] = True
        return Voice.of(name, self.pitches, onsets, durations, spellings, phrase_ends)

    def _latest_bar_line(self) -> float:
        return next(reversed(self.bar_lines), 0.0)

    def _stretch(self) -> float:
        """Return the unit length under the open tuplets, and count one note off each."""
        unit = self.unit
        for ratio, _ in self._tuplets:
            unit *= ratio
        self._tuplets = [(ratio, left - 1) for ratio, left in self._tuplets if left > 1]
        return unit

    def _advance(self, length: float) -> None:
        self.time += length
        self._last_length = length
        self._broken = 1.0
        if self._ends_phrase:
            self._end_phrase()

    def _end_phrase(self) -> None:
        self._ends_phrase = False
        if self.pitches:
            self._phrase_ends.append(len(self.pitches) - 1)

    def _hold_accidental(self, letter: str, natural: int, alteration: int) -> None:
        if (reach := self._style.accidental_reach) != "not":
            self._accidentals.pop(natural, None)
            self._accidentals[letter if reach == "pitch" else natural] = alteration

    def _sound(self, note: Note, length: float) -> tuple[int, int]:
        """Add a note, or lengthen the one tied to it; return its natural pitch and its index."""
        letter, natural, spelling, accidental, _ = note
        if accidental is not None:
            alteration = accidental
            self._hold_accidental(letter, natural, accidental)
        elif held := self._accidentals:
            alteration = held.get(natural, held.get(letter, self._signature[letter]))
        else:
            alteration = self._signature[letter]
        pitch = natural + alteration + self._semitones
        if self._ties and (index := self._tied_note(natural, pitch, accidental is None)) is not None:
            self._columns[3 * index + 1] += length
            return natural, index
        self._columns += (self.time, length, spelling + 7 * alteration + self._fifths)
        self.pitches.append(pitch)
        return natural, len(self.pitches) - 1

    def _tied_note(self, natural: int, pitch: int, is_plain: bool) -> int | None:
        """Find the tied note that ends now. It lends its accidental to a plain note in the next bar."""
        for written, index in list(self._ties.items()):
            gap = self.time - self._columns[3 * index] - self._columns[3 * index + 1]
            if abs(gap) < TOLERANCE and (self.pitches[index] == pitch or (is_plain and written == natural)):
                return self._ties.pop(written)
            # A later layer of this bar may still pick up a tie from the bar before.
            if gap > self.time - self._bar_start + TOLERANCE:
                del self._ties[written]
        return None
