"""Reading one tune: its fields steer the voices, which then make a song."""

from collections.abc import Iterable
from itertools import chain
from typing import TypeVar

from modulo7.errors import ReadError
from modulo7.limits import MAX_BARS, MAX_NOTES, MAX_VOICES
from modulo7.music import KeySignature, Metre, Song, Tempo
from modulo7.music.time import TICKS_PER_QUARTER
from modulo7.plugins.readers.abc import fields
from modulo7.plugins.readers.abc.bars import number_bars
from modulo7.plugins.readers.abc.book import Line, join_continued
from modulo7.plugins.readers.abc.escapes import unescape
from modulo7.plugins.readers.abc.lyrics import Lyrics
from modulo7.plugins.readers.abc.part import Part, Style
from modulo7.plugins.readers.abc.tokens import PHRASE_DECORATIONS, is_music, is_prose, tokenise

_FACTS = {
    "A": "area",
    "B": "book",
    "C": "composer",
    "D": "discography",
    "F": "url",
    "G": "group",
    "H": "history",
    "N": "notes",
    "O": "origin",
    "R": "rhythm",
    "S": "source",
    "T": "other_titles",
    "X": "number",
    "Z": "transcription",
}
_DRUM_CHANNEL = "10"
_Change = TypeVar("_Change", KeySignature, Metre, Tempo)


class Tune:
    """Reads one tune. Until the first note or voice of the body, fields hold for every voice."""

    def __init__(self, is_fragment: bool = False) -> None:
        self._is_fragment = is_fragment
        self._in_header = True
        self._line = 0
        self._facts: dict[str, list[str]] = {}
        self._lyrics = Lyrics()
        self._style = Style()
        self._scale = fields.NO_SCALE
        self._staff: dict[str, int] = {}
        self._metre: tuple[int, int] | None = None
        self._unit: float | None = None
        self._opening_tempo = ""
        self._tempos: list[Tempo] = []
        self._voice = ""
        self._staves: dict[str, dict[str, int]] = {}
        self._names: dict[str, str] = {}
        self._parts: dict[str, Part] = {}
        self._part: Part | None = None
        self._notes = 0
        self._damage = ""
        self._faults = 0

    def read(self, file_header: list[Line], lines: list[Line]) -> Song:
        """Return the song, or raise a `ReadError` that starts with the line at fault."""
        try:
            self._read_lines(file_header)
            inherited, self._facts = self._facts, {}
            self._read_lines(lines)
            self._facts = inherited | self._facts
            self._line = lines[0].number if lines else 1
            if not self._is_fragment and self._in_header:
                raise ReadError("the tune has no K: line to give its key")
            return self._song()
        except ReadError as error:
            raise ReadError(f"line {self._line}: {error}") from None

    def _read_lines(self, lines: list[Line]) -> None:
        for self._line, field, text in join_continued(lines):
            if field:
                self._field(field, text)
            elif self._is_fragment or (is_music(text) if self._in_header else not is_prose(text)):
                self._music(text)
            elif not self._in_header:
                self._fault(f"{text[:30]!r} is not music")

    def _music(self, line: str) -> None:
        self._lyrics.start_staff()
        part = self._part
        for tokens in tokenise(line):
            for play, value in tokens:
                if play is None:
                    self._inline(value)
                    part = self._part
                    continue
                if part is None:
                    part = self._select(next(iter(self._staves), "1"))
                if self._is_fragment and play is Part.symbol and value not in "HLMOPSTuv":
                    self._fault(f"{value!r} is not a note")
                play(part, value)
            self._check_limits()
        if part and not line.endswith("\\"):
            part.end_line()

    def _check_limits(self) -> None:
        if not (part := self._part):
            return
        if self._notes + len(part.pitches) > MAX_NOTES:
            raise ReadError(f"the song has more than the limit of {MAX_NOTES:,} notes")
        if len(part.bar_lines) > MAX_BARS:
            raise ReadError(f"the song has more than the limit of {MAX_BARS:,} bars")

    def _inline(self, text: str) -> None:
        if text[0] != "[" or text[2:3] != ":":
            self._fault(f"cannot read {text[:30]!r}")
            return
        self._field(text[1], text[3:-1].strip())

    def _fault(self, reason: str) -> None:
        if self._is_fragment:
            raise ReadError(reason)
        self._damage = self._damage or f"line {self._line}: {reason}"
        self._faults += 1

    def _field(self, name: str, text: str) -> None:
        part = self._part
        match name:
            case _ if name in _FACTS:
                if text:
                    self._facts.setdefault(_FACTS[name], []).append(unescape(text))
            case "K":
                self._key(text)
            case "M" if part:
                part.set_metre(fields.parse_metre(text))
            case "M":
                self._metre = fields.parse_metre(text)
                if text.lower() == "none":
                    self._facts["metre"] = ["free"]
            case "L" if part:
                part.unit = fields.parse_unit(text)
            case "L":
                self._unit = fields.parse_unit(text)
            case "Q" if part:
                self._tempo(text, part.time, part.unit)
            case "Q":
                self._opening_tempo = text
            case "V" if text:
                self._declare(*text.split(None, 1))
            case "w":
                self._lyrics.add_aligned(self._voice, text)
            case "W":
                self._lyrics.add_plain(text)
            case "I":
                self._directive(text)
            case "U":
                self._define_symbol(text)

    def _key(self, text: str) -> None:
        scale, staff = fields.parse_key(text), fields.parse_staff(text)
        if scale and scale.doubt:
            self._fault(scale.doubt)
        if self._part:
            self._part.set_key(scale, staff)
        else:
            self._scale = scale or self._scale
            self._staff |= staff
        self._in_header = False
        if not self._is_fragment:
            self._default_unit()

    def _default_unit(self) -> float:
        self._unit = self._unit or fields.default_unit(self._metre)
        return self._unit

    def _tempo(self, text: str, time: float, unit: float) -> None:
        if bpm := fields.parse_tempo(text, unit):
            self._tempos.append(Tempo(time, bpm))

    def _declare(self, voice: str, properties: str = "") -> None:
        self._voice = voice
        staff = fields.parse_staff(properties)
        self._staves.setdefault(voice, {}).update(staff)
        if len(self._staves) > MAX_VOICES:
            raise ReadError(f"the song has more than the limit of {MAX_VOICES:,} voices")
        if name := fields.parse_voice_name(properties):
            self._names[voice] = " ".join(unescape(name.replace("\\n", " ")).split())
        if self._is_fragment or not self._in_header:
            part = self._select(voice)
            if staff:
                part.set_key(None, staff)

    def _select(self, voice: str) -> Part:
        if voice not in self._parts:
            part = self._parts[voice] = Part(self._style, self._default_unit())
            part.set_key(self._scale, self._staff | self._staves.setdefault(voice, {}))
            part.set_metre(self._metre)
        part = self._parts[voice]
        # The count leaves out the current voice, which is still growing.
        self._notes += (len(self._part.pitches) if self._part else 0) - len(part.pitches)
        self._voice, self._part = voice, part
        return part

    def _directive(self, text: str) -> None:
        match text.replace("=", " ").split(None, 4):
            case ["propagate-accidentals", "not" | "octave" | "pitch" as reach]:
                self._style.accidental_reach = reach
            case ["MIDI", "channel", channel, *_]:
                self._set_staff({"drum": int(channel == _DRUM_CHANNEL)}, self._voice or "1")
            case ["MIDI", "transpose", semitones, *_]:
                self._set_staff({"midi": fields.parse_integer("transpose", semitones)}, self._voice)
            case ["octave", octaves]:
                self._set_staff({"octave": 12 * fields.parse_integer("octave", octaves)}, self._voice)

    def _set_staff(self, staff: dict[str, int], voice: str) -> None:
        if self._part:
            self._part.set_key(None, staff)
        else:
            (self._staves.setdefault(voice, {}) if voice else self._staff).update(staff)

    def _define_symbol(self, text: str) -> None:
        symbol, _, meaning = text.partition("=")
        self._style.phrase_symbols.discard(symbol.strip())
        if meaning.strip(" !+") in PHRASE_DECORATIONS:
            self._style.phrase_symbols.add(symbol.strip())

    def _song(self) -> Song:
        lyrics = self._lyrics.text()
        parts = {voice: self._parts[voice] for voice in self._staves if voice in self._parts}
        if not (lyrics or any(part.time or part.pitches for part in parts.values())):
            raise ReadError("the tune has no notes")
        pitched = {
            voice: part for voice, part in parts.items() if part.pitches and not part.staff.get("drum")
        }
        leaders = list(pitched.values() or parts.values()) or [self._select("1")]
        longest = max(leaders, key=lambda part: len(part.bar_lines))
        opening = fields.parse_tempo(self._opening_tempo, self._default_unit())
        title, *other_titles = self._facts.pop("other_titles", [""])
        facts = {name: "; ".join(texts) for name, texts in self._facts.items()}
        if other_titles:
            facts["other_titles"] = "; ".join(other_titles)
        others = f" (and {self._faults - 1} more)" if self._faults > 1 else ""
        return Song(
            voices=tuple(part.voice(self._names.get(voice, voice)) for voice, part in pitched.items()),
            title=title,
            composer=facts.pop("composer", None),
            lyrics=lyrics,
            metadata=facts,
            bars=number_bars(longest),
            key_signatures=_changes(leaders[0].key_signatures),
            metres=_changes(longest.metres),
            tempos=_changes(chain([Tempo(0.0, opening)] if opening else [], self._tempos)),
            damage=self._damage + others or None,
        )


def _changes(events: Iterable[_Change]) -> tuple[_Change, ...]:
    """Put events on the grid and in order, keep the last at each time, and drop those that change nothing."""
    latest = {round(event.onset * TICKS_PER_QUARTER): event for event in events}
    kept: list[_Change] = []
    for ticks, event in sorted(latest.items()):
        if not kept or kept[-1][1:] != event[1:]:
            kept.append(event._replace(onset=ticks / TICKS_PER_QUARTER) if ticks else event)
    return tuple(kept)
