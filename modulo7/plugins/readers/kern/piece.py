"""Following the spines of one kern piece down its lines."""

import html
import re
from dataclasses import dataclass, field, replace

from modulo7.errors import ReadError
from modulo7.limits import MAX_BARS, MAX_VOICES
from modulo7.music import Key, KeySignature, Metre, Song, Tempo
from modulo7.plugins.readers.kern import tokens
from modulo7.plugins.readers.kern.barlines import Barline, number_bars
from modulo7.plugins.readers.note_list import WrittenNote, build_voice, changes, check_note_count
from modulo7.plugins.readers.verses import Verse, join_verses

_SLACK = 1e-7
_LINES_BETWEEN_CHECKS = 256
_MAX_SPINES = 4 * MAX_VOICES
# From the surest to the least: tabs, wide gaps, a gap before an interpretation, any gap.
_SEPARATORS = [re.compile(gap) for gap in (r"\t+", r"\t\s*|\s{2,}", r"\s(?=\*)", r"\s+")]
_PATHS = {"*^", "*v", "*x", "*+", "*-"}


@dataclass(slots=True)
class _Staff:
    """All that a **kern spine and its branches hold. `place` orders staves from left to right."""

    place: tuple[int, ...]
    name: str = ""
    notes: list[WrittenNote] = field(default_factory=list)
    verses: list[Verse] = field(default_factory=list)


@dataclass(slots=True)
class _Spine:
    """One column: of notes if it has a staff, of lyrics if it has a verse. Its last event lasts to `end`."""

    place: tuple[int, ...]
    end: float = 0.0
    staff: _Staff | None = None
    verse: Verse | None = None
    is_drum: bool = False


class Piece:
    """Reads one piece. `tabbed` says that its first line parts the spines with tabs."""

    def __init__(self, *, tabbed: bool) -> None:
        self._tabbed = tabbed
        self._spines: list[_Spine] = []
        self._staves: list[_Staff] = []
        self._now = 0.0
        self._is_sounding = False
        self._line = 0
        self._barlines: list[Barline] = []
        self._full_bar = 0.0
        self._signatures: dict[float, int] = {}
        self._keys: dict[float, Key] = {}
        self._metres: dict[float, tuple[int, int]] = {}
        self._tempos: dict[float, float] = {}
        self._first_fault = ""
        self._faults = 0

    def read(self, lines: list[str], first_number: int) -> Song:
        """Read stripped lines, the first of which opens the spines."""
        self._spines = [_Spine((place,)) for place in range(len(lines[0].split()))]
        self._check_limits()
        last = ""
        for self._line, line in enumerate(lines, first_number):
            if not self._line % _LINES_BETWEEN_CHECKS:
                self._check_limits()
            if not line or (kind := line[0]) == "!":
                continue
            last = line
            if kind == "=":
                self._barlines.append(Barline(self._advance(), line.split(None, 1)[0], self._full_bar))
                continue
            fields = line.split("\t")
            if len(fields) != len(self._spines) and not (fields := self._split_loosely(line)):
                continue
            if kind == "*":
                self._interpret([token.strip() for token in fields])
            else:
                self._play(fields, "}" in line)
        if self._spines and not last.startswith(("==", "*-")):
            self._fault("the piece ends without *-, so it may be cut short")
        return self._song()

    def _check_limits(self) -> None:
        check_note_count(sum(len(staff.notes) for staff in self._staves))
        if max(len(self._spines), len(self._staves)) > _MAX_SPINES:
            raise ReadError(f"the song has more than the limit of {_MAX_SPINES:,} spines")
        if len(self._barlines) > 2 * MAX_BARS:
            raise ReadError(f"the song has more than the limit of {MAX_BARS:,} bars")

    def _fault(self, cause: str) -> None:
        self._first_fault = self._first_fault or f"line {self._line}: {cause}"
        self._faults += 1

    def _split_loosely(self, line: str) -> list[str]:
        """Split a line whose tabs were doubled or turned to spaces; [] if it does not fit the spines."""
        count = len(self._spines)
        if not count:
            if any(character.isdigit() for character in line):
                self._fault("text follows the end of the spines and was left out")
            return []
        for separator in _SEPARATORS[: 2 if "\t" in line else None]:
            if len(fields := separator.split(line)) == count:
                return fields
        if not self._tabbed and "\t" not in line and len(fields) > count:
            raise ReadError(
                f"line {self._line} has spaces both between spines and within them; part spines with tabs"
            )
        self._fault(f"the line does not have one field for each of the {count} spines and was left out")
        return []

    def _play(self, fields: list[str], ends_phrase: bool) -> None:
        now, parse_event = self._now, tokens.parse_event
        for spine, token in zip(self._spines, fields):  # noqa: B905 (the keyword slows this hot loop)
            if token == "." or (staff := spine.staff) is None:
                if spine.verse:
                    _sing(spine.verse, token, ends_phrase)
                continue
            try:
                length, notes = parse_event(token)
            except ValueError:
                self._fault(f"{token[:40]!r} is not a kern note and was left out")
                continue
            if not length:
                continue
            # Events on one line are simultaneous, which brings a spine that fell behind back in step.
            if spine.end > now:
                now = spine.end
            spine.end = now + length
            self._is_sounding = True
            if not spine.is_drum:
                for pitch, marks, duration, spelling in notes:
                    staff.notes.append((now, pitch, marks, duration, spelling))
        self._now = now

    def _advance(self) -> float:
        """Move to the time at which the next event can start, and return it."""
        if self._is_sounding:
            after = self._now + _SLACK
            self._now = min([spine.end for spine in self._spines if spine.end > after] or [self._now])
            self._is_sounding = False
        return self._now

    def _interpret(self, fields: list[str]) -> None:
        self._advance()
        for spine, token in zip(self._spines, fields, strict=True):
            if token.startswith("**"):
                self._open(spine, token[2:].lower())
            elif spine.staff and token != "*":
                self._apply(spine, spine.staff, token)
        if not _PATHS.isdisjoint(fields):
            self._reroute(fields)
            self._check_limits()

    def _open(self, spine: _Spine, kind: str) -> None:
        spine.staff = spine.verse = None
        if kind == "kern":
            spine.staff = _Staff(spine.place)
            self._staves.append(spine.staff)
        elif kind in ("text", "silbe", "lyrics"):
            spine.verse = Verse()
            if not self._staves:
                self._staves.append(_Staff(()))
            self._staves[-1].verses.append(spine.verse)

    def _apply(self, spine: _Spine, staff: _Staff, token: str) -> None:
        if token.startswith("*k["):
            self._signatures[self._now] = token.count("#") - token.count("-")
        elif token.startswith("*clef"):
            spine.is_drum = token.startswith("*clefX")
        elif token.startswith("*I"):
            name, is_printed = tokens.parse_instrument(token)
            if name and not staff.notes and (is_printed or not staff.name):
                staff.name = name
        elif key := tokens.parse_key(token):
            self._keys[self._now] = key
        elif metre := tokens.parse_metre(token):
            self._metres[self._now] = metre
            self._full_bar = Metre(0, *metre).quarters
        elif tempo := tokens.parse_tempo(token):
            self._tempos[self._now] = tempo

    def _reroute(self, fields: list[str]) -> None:
        """Split, join, exchange, add and end spines."""
        old, new = self._spines, list[_Spine]()
        exchanged = [place for place, token in enumerate(fields) if token == "*x"]
        for left, right in zip(exchanged[::2], exchanged[1::2], strict=False):
            old[left], old[right] = old[right], old[left]
        for spine, token, before in zip(old, fields, ["", *fields], strict=False):
            if token == before == "*v":
                new[-1].end = max(new[-1].end, spine.end)
            elif token != "*-":
                new.append(spine)
            if token == "*^":
                new.append(replace(spine))
            elif token == "*+":
                new.append(_Spine((*spine.place[:20], -self._line), self._now))
        self._spines = new

    def _key_signatures(self) -> tuple[KeySignature, ...]:
        """Prefer a designated key to the signature, which in early music often lacks a flat."""
        stated: dict[float, tuple[int, str | None]] = {
            onset: (sharps, None) for onset, sharps in changes(self._signatures)
        }
        stated |= {onset: (key.signature, key.mode) for onset, key in self._keys.items()}
        return tuple(KeySignature(onset, *value) for onset, value in changes(stated))

    def _song(self) -> Song:
        staves = sorted(self._staves, key=lambda staff: staff.place, reverse=True)
        if not any(staff.place for staff in staves):
            raise ReadError("the piece has no **kern spine")
        played = [staff for staff in staves if staff.notes]
        if self._faults and not played:
            raise ReadError(self._first_fault)
        others = f" (and {self._faults - 1:,} more faults)" if self._faults > 1 else ""
        return Song(
            voices=tuple(build_voice(s.name or str(number), s.notes) for number, s in enumerate(played, 1)),
            lyrics=join_verses(staff.verses for staff in staves),
            bars=number_bars(self._barlines, self._advance()),
            key_signatures=self._key_signatures(),
            metres=tuple(Metre(onset, *metre) for onset, metre in changes(self._metres)),
            tempos=tuple(Tempo(*change) for change in changes(self._tempos)),
            damage=self._first_fault + others or None,
        )


def _sing(verse: Verse, token: str, ends_phrase: bool) -> None:
    if token.strip() != ".":
        verse.add(html.unescape(token))
    if ends_phrase:
        verse.end_line()
