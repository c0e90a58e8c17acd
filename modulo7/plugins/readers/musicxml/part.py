"""Reading one MusicXML part into measures, each with its own clock."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from modulo7.plugins.readers.musicxml import values
from modulo7.plugins.readers.note_list import (
    PAUSE,
    REST,
    TIE_START,
    TIE_STOP,
    WrittenNote,
    check_note_count,
)
from modulo7.plugins.readers.xml_tree import Element

# <figured-bass> and <barline> are listed so that their durations and fermatas do not reach a note.
_EVENTS = frozenset(
    {"measure", "note", "backup", "forward", "attributes", "sound", "metronome", "figured-bass", "barline"}
)
_TEXTS = frozenset({"step", "alter", "octave", "duration", "chord", "grace", "cue"})
_MARKS = frozenset({"tie", "tied", "fermata", "breath-mark", "lyric"})
_TIES = {"start": TIE_START, "stop": TIE_STOP, "continue": TIE_START | TIE_STOP}

_Fields = dict[str, Any]


class Syllable(NamedTuple):
    """A <lyric>. `layer` counts the times its measure had gone back for another line of notes."""

    onset: float
    layer: int
    lyric: Element


@dataclass(slots=True)
class Measure:
    """One bar of one part, with times in quarters from its start."""

    label: str = ""
    is_implicit: bool = False
    full_length: float = 0.0
    length: float = 0.0
    rests: int = 0
    notes: list[WrittenNote] = field(default_factory=list)
    syllables: list[Syllable] = field(default_factory=list)


class Part:
    """The contents of a <part>. Signatures and tempos are keyed by measure index and time within it."""

    def __init__(self, element: Element, notes_before: int) -> None:
        self.measures: list[Measure] = []
        self.signatures: dict[tuple[int, float], tuple[int, str | None]] = {}
        self.metres: dict[tuple[int, float], tuple[int, int]] = {}
        self.tempos: dict[tuple[int, float], float] = {}
        self.transposes = False
        self.note_count = 0
        self.lost_notes = 0
        self._notes_before = notes_before
        self._measure = Measure()
        self._divisions = 1.0
        self._transposition = (0, 0)
        self._now = self._onset = 0.0
        self._layer = 0
        self._walk(element)

    def _walk(self, part: Element) -> None:
        """Visit only the elements that matter, in one pass: lxml skips the others far faster than we can."""
        kind, event, fields = "", part, _Fields()
        for element in part.iter(*_EVENTS, *_TEXTS, *_MARKS):
            tag = element.tag
            if tag in _TEXTS:
                fields[tag] = element.text
            elif tag in _EVENTS:
                if kind == "note":
                    self._note(event, fields)
                else:
                    self._other(kind, event, fields)
                kind, event, fields = tag, element, {}
            elif tag == "lyric":
                fields.setdefault(tag, []).append(element)
            else:
                mark = _TIES.get(element.get("type", ""), 0) if tag in ("tie", "tied") else PAUSE
                fields["marks"] = fields.get("marks", 0) | mark
        if kind == "note":
            self._note(event, fields)
        else:
            self._other(kind, event, fields)

    def _note(self, note: Element, fields: _Fields) -> None:
        measure = self._measure
        if "lyric" in fields:
            onset = self._onset if "chord" in fields else self._now
            measure.syllables += [Syllable(onset, self._layer, lyric) for lyric in fields["lyric"]]
        if "grace" in fields:
            return
        divisions = values.number(fields.get("duration"))
        length = values.notated_length(note) if divisions is None else divisions / self._divisions
        if length <= 0:
            self.lost_notes += divisions != 0 and "step" in fields
            return
        if "chord" not in fields:
            self._onset = self._now
            self._now += length
            if self._now > measure.length:
                measure.length = self._now
        marks = fields.get("marks", 0)
        if "cue" in fields or ("step" not in fields and "octave" not in fields):
            measure.rests += 1
            if marks & PAUSE:
                measure.notes.append((self._onset, REST, PAUSE, length, 0))
        elif sound := values.sounding(
            fields.get("step"), fields.get("alter"), fields.get("octave"), self._transposition
        ):
            measure.notes.append((self._onset, sound[0], marks, length, sound[1]))
            self.note_count += 1
            check_note_count(self._notes_before + self.note_count)
        else:
            self.lost_notes += 1

    def _other(self, kind: str, event: Element, fields: _Fields) -> None:
        if kind == "measure":
            label, is_implicit = event.get("number", ""), event.get("implicit") == "yes"
            self._measure = Measure(label, is_implicit, self._measure.full_length)
            self.measures.append(self._measure)
            self._now = self._onset = 0.0
            self._layer = 0
        elif kind in ("backup", "forward"):
            length = abs(values.number(fields.get("duration")) or 0) / self._divisions
            self._now = max(0.0, self._now - length) if kind == "backup" else self._now + length
            self._measure.length = max(self._measure.length, self._now)
            self._layer += kind == "backup"
        elif not self.measures:
            return
        elif kind == "attributes":
            self._attributes(event)
        elif kind == "sound" and (tempo := values.number(event.get("tempo")) or 0) > 0:
            self.tempos[self._place] = tempo
        elif kind == "metronome" and (marked := values.metronome_tempo(event)):
            self.tempos.setdefault(self._place, marked)

    @property
    def _place(self) -> tuple[int, float]:
        return len(self.measures) - 1, round(self._now, 12)

    def _attributes(self, attributes: Element) -> None:
        first = {child.tag: child for child in reversed(attributes)}
        if "divisions" in first and (divisions := values.number(first["divisions"].text) or 0) > 1e-6:
            self._divisions = divisions
        if "transpose" in first:
            self._transposition = values.transposition(first["transpose"])
            self.transposes |= bool(self._transposition[1])
        if "key" in first and (signature := values.signature(first["key"], self._transposition[1])):
            self.signatures.setdefault(self._place, signature)
        if "time" in first:
            metre = values.metre(first["time"])
            self._measure.full_length = 4 * metre[0] / metre[1] if metre else 0.0
            if metre:
                self.metres.setdefault(self._place, metre)
