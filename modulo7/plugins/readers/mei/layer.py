"""One layer of a staff, read a bar at a time."""

from dataclasses import replace

from modulo7.plugins.readers.mei import values
from modulo7.plugins.readers.mei.markup import ID, target
from modulo7.plugins.readers.mei.staff import Event, Staff
from modulo7.plugins.readers.musicxml.values import number
from modulo7.plugins.readers.note_list import PAUSE, TIE_START, TIE_STOP, check_note_count
from modulo7.plugins.readers.xml_tree import Element

_GROUPS = ("beam", "tuplet", "bTrem", "fTrem", "graceGrp")
_REPEATS = ("beatRpt", "halfmRpt", "mRpt", "mRpt2", "multiRpt")
_TIES = {"i": TIE_START, "m": TIE_START | TIE_STOP, "t": TIE_STOP}
_MAX_OPEN_TUPLETS = 8
_SLACK = 1e-6


class Layer:
    """Adds a layer's events to its staff."""

    def __init__(self, staff: Staff, name: str, spans: dict[str, list[Element]]) -> None:
        self._staff, self._name, self._spans = staff, name, spans
        self._events: list[Event] = []
        self._open: list[Element] = []
        self._bar = self._first = 0
        self._start = self._time = 0.0
        self._gaps: list[int] = []
        self._last_length: float | None = None
        self.silent_bars = 0

    @property
    def length(self) -> float:
        """The quarters written in the current bar."""
        return self._time - self._start

    @property
    def events(self) -> list[Event]:
        """The events of the current bar."""
        return self._events[self._first :]

    def read(self, element: Element, bar: int, start: float) -> None:
        """Read the layer's part of one bar."""
        self._bar, self._start, self._time, self._first = bar, start, start, len(self._events)
        self._gaps, self.silent_bars = [], 0
        if self._open:
            # A tuplet whose last note is missing must not scale the rest of the piece.
            here = {each.get(ID) for each in element.iter()}
            self._open = [span for span in self._open if target(span, "endid") in here]
        self._read_group(element, 1.0, is_shared=False)

    def finish(self, bar_length: float) -> None:
        """Let the spaces that state no duration share what the bar has left."""
        events = self.events
        if self._gaps and (share := (bar_length - self.length) / len(self._gaps)) > 0:
            passed = 0
            for place, event in enumerate(events, self._first):
                while passed < len(self._gaps) and self._gaps[passed] <= place:
                    passed += 1
                event.onset += passed * share
        self._staff.events += events

    def _read_group(self, group: Element, scale: float, *, is_shared: bool) -> None:
        is_shared = is_shared or "sameas" in group.attrib
        for element in group:
            tag = element.tag
            if tag in ("note", "chord", "rest", "space"):
                self._read_event(element, scale, is_shared=is_shared)
            elif tag in _GROUPS:
                # Both notes of a fingered tremolo are written with the length of the whole.
                factor = (
                    values.ratio(element) if tag == "tuplet" else {"fTrem": 0.5, "graceGrp": 0}.get(tag, 1)
                )
                self._read_group(element, scale * factor, is_shared=is_shared)
            elif tag in ("mRest", "mSpace", "multiRest"):
                self.silent_bars = max(values.integer(element.get("num")), 1)
            elif tag in ("keySig", "meterSig"):
                self._staff.signs = self._staff.signs.after(element)
                self._staff.record_signs(self._time)
            elif tag in _REPEATS:
                self._repeat(element)

    def _read_event(self, element: Element, scale: float, *, is_shared: bool) -> None:
        notes = element.findall("note") if element.tag == "chord" else [element]
        scale *= self._span_scale(element, notes)
        if element.get("grace") or (notes and notes[0].get("grace")):
            scale = 0
        signs = self._staff.signs
        lengths = (_length(each, element) for each in (element, *notes))
        length = next(filter(None, lengths), None) or values.length(signs.default_value, 0)
        if element.tag != "space" and scale:
            # A note that states no value has that of the one before.
            length = self._last_length = length or self._last_length
        if length is None and scale:
            self._gaps.append(len(self._events))
            self._staff.lost_notes += sum(note.tag == "note" for note in notes)
            return
        length = length or 0
        for note in notes:
            marks = PAUSE if note.get("fermata") or element.get("fermata") else 0
            for tie in (note.get("tie") or element.get("tie", "")).split():
                marks |= _TIES.get(tie, 0)
            own = length if note is element else _length(note, element) or length
            event = Event(note, signs, self._time, own * scale, self._bar, marks)
            event.is_shared = is_shared or "sameas" in note.attrib or "sameas" in element.attrib
            event.is_cue = "true" in (note.get("cue"), element.get("cue"))
            self._events.append(event)
        for singer in dict.fromkeys((element, *notes)):
            if len(singer) or singer.get("syl"):
                self._staff.sing(singer, self._name)
        self._time += length * scale

    def _span_scale(self, element: Element, notes: list[Element]) -> float:
        """Open and close the <tupletSpan>s at an event, and return their joint factor."""
        if not self._spans:
            return 1.0
        ids = dict.fromkeys(each.get(ID, "") for each in (element, *notes))
        # Converters often write a span as well as a <tuplet> for the same notes.
        written = [values.ratio(tuplet) for tuplet in element.iterancestors("tuplet")]
        starting = [s for name in ids for s in self._spans.get(name, ()) if values.ratio(s) not in written]
        spans = (self._open + starting)[:_MAX_OPEN_TUPLETS]
        self._open = [span for span in spans if target(span, "endid") not in ids]
        scale = 1.0
        for span in spans:
            scale *= values.ratio(span)
        return scale

    def _repeat(self, sign: Element) -> None:
        """Write out a sign that stands for the last beat or bars."""
        beats, unit = self._staff.signs.metre or (4, 4)
        counts = {
            "beatRpt": abs(number(sign.get("beatdef")) or (3 if beats > 3 and beats % 3 == 0 else 1)),
            "halfmRpt": beats / 2,
            "mRpt": beats,
            "mRpt2": 2 * beats,
            "multiRpt": max(values.integer(sign.get("num")), 1) * beats,
        }
        span = counts[sign.tag] * 4 / unit
        first = len(self._events)
        while first and self._events[first - 1].onset > self._time - span - _SLACK:
            first -= 1
        self._events += [replace(e, onset=e.onset + span, bar=self._bar) for e in self._events[first:]]
        check_note_count(len(self._events))
        self._time += span


def _length(element: Element, chord: Element) -> float | None:
    dots = values.integer(element.get("dots") or chord.get("dots"))
    return values.length(element.get("dur"), dots or (len(element) and len(element.findall("dot"))))
