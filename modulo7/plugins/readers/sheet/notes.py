"""Turn the symbols on staves into notes, by the rules of notation."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from statistics import fmean

from modulo7.errors import ReadError
from modulo7.music import Bars, KeySignature, Metre, Song
from modulo7.music.pitch import SEMITONES, signature_alterations, spell
from modulo7.plugins.readers.note_list import TIE_START, WrittenNote, build_voice, changes, check_note_count
from modulo7.plugins.readers.sheet.tokens import (
    ALTERATIONS,
    BASS_SHIFT,
    FLAT_STEPS,
    REACH,
    SHARP_STEPS,
    Kind,
    Token,
)

# Each clef's middle line, in letters above C0.
_MIDDLE_LINES = {Kind.TREBLE: 34, Kind.BASS: 22}
_SIGNATURE = (Kind.KEY_SHARP, Kind.KEY_FLAT, Kind.KEY_NATURAL)
_TIMED = (Kind.NOTE, Kind.REST)
_SLACK = 1e-6


def build_song(staves: Sequence[Sequence[Token]]) -> Song:
    """Read staves in order as one voice. Its confidence is the mean of its symbols'."""
    tokens = [token for staff in staves for token in staff]
    if not any(token.kind == Kind.NOTE for token in tokens):
        raise ReadError("no notes were recognised on its staves")
    check_note_count(sum(token.kind == Kind.NOTE for token in tokens))
    melody = _Melody()
    for staff, key in zip(staves, _opening_keys(staves), strict=True):
        melody.read(staff, key)
    return Song(
        voices=(build_voice("1", melody.notes),),
        bars=melody.bars(),
        key_signatures=tuple(
            KeySignature(*change) for change in changes(melody.keys) if change[0] < melody.time
        ),
        metres=tuple(Metre(onset, *metre) for onset, metre in changes(melody.metres) if onset < melody.time),
        confidence=fmean(token.confidence for token in tokens),
    )


def _opening(staff: Sequence[Token]) -> list[Token]:
    return list(takewhile(lambda token: token.kind not in _TIMED, staff))


def _sharps(symbols: Sequence[Token], clef: int) -> int:
    """Name a key signature by where its accidentals stand, so that one missed or doubled does no harm."""
    signs = [(token.kind, token.position - REACH - BASS_SHIFT * (clef == Kind.BASS)) for token in symbols]
    seen = {(kind, step % 7) for kind, step in signs}

    def agreement(sharps: int) -> float:
        kind, steps = (Kind.KEY_SHARP, SHARP_STEPS) if sharps > 0 else (Kind.KEY_FLAT, FLAT_STEPS)
        return sum(1 if (kind, step % 7) in seen else -0.9 for step in steps[: abs(sharps)])

    return max(range(-7, 8), key=agreement)


def _opening_keys(staves: Sequence[Sequence[Token]]) -> list[int | None]:
    """Return the key that each staff opens with, or None if it shows neither clef nor signature."""
    keys: list[int | None] = []
    clef: int = Kind.TREBLE
    for staff in staves:
        opening = _opening(staff)
        clef = next((token.kind for token in opening if token.kind in _MIDDLE_LINES), clef)
        is_stated = any(token.kind in (*_MIDDLE_LINES, *_SIGNATURE) for token in opening)
        keys.append(_sharps(opening, clef) if is_stated else None)
    for place in range(1, len(staves) - 1):
        # A real change of key is announced at the end of the staff before, or starts a new tune.
        before = staves[place - 1]
        is_announced = any(token.kind in _SIGNATURE for token in before[len(_opening(before)) :])
        is_new = any(token.kind == Kind.METRE for token in _opening(staves[place]))
        if keys[place - 1] == keys[place + 1] is not None and not is_announced and not is_new:
            keys[place] = keys[place - 1]
    return keys


def _lengths(bar: Sequence[Token]) -> Iterator[float]:
    """Yield the quarters of a bar's notes and rests. A triplet that does not divide by three is misread."""
    for is_triplet, group in groupby(bar, lambda token: token.triplet):
        written = [8 / 2**token.value * (2 - 0.5**token.dots) for token in group]
        scale = 2 / 3 if is_triplet and len(written) > 1 and sum(written) * 64 % 3 == 0 else 1
        yield from (scale * length for length in written)


class _Melody:
    """What a player keeps in mind from one symbol to the next."""

    def __init__(self) -> None:
        self.notes: list[WrittenNote] = []
        self.keys: dict[float, int] = {}
        self.metres: dict[float, tuple[int, int]] = {}
        self.time = 0.0
        self._bar_lines: dict[float, float] = {}
        self._clef: int = Kind.TREBLE
        self._full_bar = 0.0
        self._signature = signature_alterations(0)
        self._accidentals: dict[int, int] = {}
        self._previous: Token | None = None

    def read(self, staff: Sequence[Token], key: int | None) -> None:
        """Add a staff that opens in the given key."""
        if key is not None:
            self._set_key(key)
        start = self.time
        groups = groupby(staff, lambda token: _TIMED if token.kind in _TIMED else token.kind in _SIGNATURE)
        for role, group in groups:
            symbols = list(group)
            if role == _TIMED:
                self._play(symbols)
            elif not role:
                for token in symbols:
                    self._mark(token)
            elif self.time > start:
                sharps = _sharps(symbols, self._clef)
                if sharps or symbols[0].kind == Kind.KEY_NATURAL:
                    self._set_key(sharps)

    def bars(self) -> Bars | None:
        """Return the bars. A pickup is bar 0, and two pieces that make up one bar are one bar."""
        if not self._bar_lines:
            return None
        ends = {**self._bar_lines, self.time: self._bar_lines.get(self.time, self._full_bar)}
        onsets: list[float] = []
        start = 0.0
        for end, full in ends.items():
            if len(onsets) < 2 or abs(end - onsets[-1] - full) > _SLACK:
                onsets.append(start)
            start = end
        end, full = next(iter(ends.items()))
        first = 0 if len(ends) > 1 and end < full - _SLACK else 1
        return Bars.of(onsets, range(first, first + len(onsets)))

    def _set_key(self, sharps: int) -> None:
        self.keys[self.time] = sharps
        self._signature = signature_alterations(sharps)

    def _mark(self, token: Token) -> None:
        if token.kind == Kind.BAR:
            self._accidentals.clear()
            if self.time:
                self._bar_lines.setdefault(self.time, self._full_bar)
        elif token.kind == Kind.METRE:
            metre = Metre(self.time, max(token.beats, 1), 2**token.unit)
            self.metres[self.time] = metre.beats, metre.unit
            self._full_bar = metre.quarters
        else:
            self._clef = token.kind

    def _play(self, symbols: Sequence[Token]) -> None:
        is_silent_bar = [(token.kind, token.value) for token in symbols] == [(Kind.REST, 1)]
        lengths = [self._full_bar] if is_silent_bar and self._full_bar else _lengths(symbols)
        for token, length in zip(symbols, lengths, strict=True):
            if token.kind == Kind.NOTE:
                self._sound(token, length)
            self._previous = token if token.kind == Kind.NOTE else None
            self.time += length

    def _sound(self, token: Token, length: float) -> None:
        step = _MIDDLE_LINES[Kind(self._clef)] + token.position - REACH
        octave, letter = step // 7, "CDEFGAB"[step % 7]
        if (written := ALTERATIONS[token.accidental]) is not None:
            self._accidentals[step] = written
        alteration = self._accidentals.get(step, self._signature[letter])
        pitch, spelling = 12 * (octave + 1) + SEMITONES[letter] + alteration, spell(letter, alteration)
        previous = self._previous
        if previous and previous.position == token.position and (previous.tie_out or token.tie_in):
            onset, held, _, duration, held_spelling = self.notes[-1]
            if written is None or held == pitch:
                # A tie carries its accidental over the bar line.
                pitch, spelling = held, held_spelling
                self.notes[-1] = (onset, held, TIE_START, duration, held_spelling)
        self.notes.append((self.time, pitch, 0, length, spelling))
