"""Laying notes out in bars, staves and layers. All times are ticks."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from modulo7.exporting.note_values import Value, note_values
from modulo7.exporting.quantising import quantised
from modulo7.music import Metre, Song, Voice
from modulo7.music.pitch import letter_and_alteration, nearest_spelling, pitch_class
from modulo7.music.time import TICKS_PER_QUARTER as QUARTER
from modulo7.music.time import to_ticks
from modulo7.plugins.readers.midi.timing import bars as regular_bars

_MIDDLE_C = 60
_COMMON_TIME = Metre(0.0, 4, 4)


class Note(NamedTuple):
    """A sounding note. `onset` is the song's own, in quarters, before any quantising."""

    start: int
    end: int
    pitch: int
    spelling: int
    onset: float


class Bar(NamedTuple):
    """A bar. `missing` is what a pickup lacks."""

    number: int
    start: int
    end: int
    beat: int
    missing: int


class Symbol(NamedTuple):
    """A written note or chord, or without notes a rest."""

    start: int
    value: Value
    notes: Sequence[Note]

    @property
    def end(self) -> int:
        """Where the next symbol starts."""
        return self.start + self.value.length


def written_time(song: Song, onset: float) -> int:
    """Return where a bar line or a mark is written."""
    return round(onset * 8) * QUARTER // 8 if song.performed else round(onset * QUARTER)


def written_notes(song: Song, voice: Voice) -> list[Note]:
    """Return a voice's notes, spelled, and quantised if they were played."""
    starts, ends = map(to_ticks, quantised(voice) if song.performed else (voice.onsets, voice.onsets))
    if not song.performed:
        ends = starts + to_ticks(voice.durations)
    ends = np.where(ends > starts, ends, starts + QUARTER // 8)
    changes = [signature.onset for signature in song.key_signatures]
    usual = song.key.signature if voice.spellings is None and not changes and song.key else 0
    signatures = [usual, *(signature.sharps for signature in song.key_signatures)]
    given = [None] * len(voice) if voice.spellings is None else voice.spellings.tolist()
    notes = []
    columns = (starts.tolist(), ends.tolist(), voice.pitches.tolist(), given, voice.onsets.tolist())
    for start, end, pitch, spelling, onset in zip(*columns, strict=True):
        if (
            spelling is None
            or pitch_class(spelling) != pitch % 12
            or abs(letter_and_alteration(spelling)[1]) > 2
        ):
            spelling = nearest_spelling(pitch, min(max(signatures[bisect_right(changes, onset)], -7), 7))
        notes.append(Note(start, end, pitch, spelling, onset))
    return notes


def written_bars(song: Song, end: int) -> list[Bar]:
    """Return the song's bars, with more added if its notes go on until `end`."""
    stated = song.bars or regular_bars(song.metres, end / QUARTER)
    times = [0, *(written_time(song, onset) for onset in stated.onsets[1:].tolist())]
    numbers = dict(zip(times, stated.numbers.tolist(), strict=True))
    starts, changes = list(numbers), [written_time(song, metre.onset) for metre in song.metres]
    metres = [_COMMON_TIME, *song.metres]
    bars: list[Bar] = []
    now = 0
    while len(bars) < len(starts) or now < end:
        metre = metres[bisect_right(changes, now)]
        full = round(metre.quarters * QUARTER)
        stop = starts[len(bars) + 1] if len(bars) + 1 < len(starts) else now + full
        if bars and len(bars) + 1 >= len(starts) and now < stop - bars[0].missing >= end:
            stop -= bars[0].missing
        in_threes = metre.beats % 3 == 0 and metre.unit >= 8
        beat = 12 * QUARTER // metre.unit if in_threes else QUARTER
        missing = 0 if bars else max(full - stop, 0)
        bars.append(Bar(numbers[now] if now in numbers else bars[-1].number + 1, now, stop, beat, missing))
        now = stop
    return bars


def staves(notes: Sequence[Note]) -> list[tuple[str, Sequence[Note]]]:
    """Return each staff's clef and notes. A wide part with chords gets two staves."""
    low, middle, high = np.percentile([note.pitch for note in notes] or [_MIDDLE_C], [10, 50, 90])
    overlaps = any(later.start < note.end for note, later in zip(notes, notes[1:], strict=False))  # noqa: RUF007
    if overlaps and low < _MIDDLE_C - 5 and high > _MIDDLE_C + 4:
        upper = [note for note in notes if note.pitch >= _MIDDLE_C]
        return [("G", upper), ("F", [note for note in notes if note.pitch < _MIDDLE_C])]
    return [("G" if middle >= _MIDDLE_C else "F", notes)]


def _chords(notes: Sequence[Note]) -> list[list[Note]]:
    """Group notes that start and end together, in order of time and then from the top. Unisons stay apart."""
    chords: defaultdict[tuple[int, int, int], list[Note]] = defaultdict(list)
    seen: Counter[tuple[int, int, int]] = Counter()
    for note in sorted(notes):
        seen[note[:3]] += 1
        chords[note.start, note.end, seen[note[:3]]].append(note)
    return sorted(chords.values(), key=lambda chord: (chord[0].start, -chord[-1].pitch))


def layers(notes: Sequence[Note], bars: Sequence[Bar]) -> list[list[list[Symbol]]]:
    """Return for each bar the layers of a staff. Every layer but the first may be empty."""
    starts, free_from = [bar.start for bar in bars], [0]
    held: list[defaultdict[int, list[list[Note]]]] = [defaultdict(list) for _ in bars]
    for chord in _chords(notes):
        start, end = chord[0][:2]
        layer = next((layer for layer, time in enumerate(free_from) if time <= start), len(free_from))
        free_from[layer : layer + 1] = [end]
        for place in range(max(bisect_right(starts, start) - 1, 0), bisect_right(starts, end - 1)):
            held[place][layer].append(chord)
    return [
        [
            list(_symbols(chords[layer], bar)) if layer in chords or not layer else []
            for layer in range(max(chords, default=0) + 1)
        ]
        for bar, chords in zip(bars, held, strict=True)
    ]


def _symbols(chords: Sequence[Sequence[Note]], bar: Bar) -> Iterator[Symbol]:
    spans: list[tuple[int, Sequence[Note]]] = []
    for chord in chords:
        spans += [(max(chord[0].start, bar.start), ()), (min(chord[0].end, bar.end), chord)]
    now = bar.start
    for until, notes in [*spans, (bar.end, ())]:
        for value in note_values(now - bar.start + bar.missing, until - now, bar.beat, is_rest=not notes):
            yield Symbol(now, value, notes)
            now += value.length
