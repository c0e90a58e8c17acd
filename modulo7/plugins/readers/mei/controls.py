"""The signs that stand apart from their notes: ties, fermatas, phrase marks and octave lines."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from modulo7.plugins.readers.mei.markup import ID, target
from modulo7.plugins.readers.mei.staff import Event, Staff
from modulo7.plugins.readers.musicxml.values import number
from modulo7.plugins.readers.note_list import PAUSE, PHRASE_END, TIE_START, TIE_STOP
from modulo7.plugins.readers.xml_tree import Element

_STAMP = re.compile(r"\s*(?:([0-9]{1,6})m\s*\+)?(.*)", re.DOTALL)
_OCTAVES = {"8": 1, "15": 2, "22": 3}
# Time stamps within tuplets are rounded.
_SLACK = 0.02
_MAX_CHORD = 64


class Bar(NamedTuple):
    """A measure, where it starts, and the quarters in one of its beats."""

    element: Element
    onset: float
    beat: float


def stamp_time(bars: Sequence[Bar], index: int, stamp: str | None) -> float | None:
    """Return the time of a stamp such as "2.5" or "1m+3" that stands in the bar at `index`."""
    found = _STAMP.match(stamp or "")
    if not found or (beat := number(found[2])) is None:
        return None
    bar = bars[min(index + int(found[1] or 0), len(bars) - 1)]
    return bar.onset + max(beat - 1, 0) * bar.beat


class Controls:
    """Finds the events that signs refer to, by id or by time."""

    def __init__(self, bars: Sequence[Bar], staves: Mapping[str, Staff]) -> None:
        self._bars = bars
        self._events = {n: sorted(staff.events, key=lambda e: e.onset) for n, staff in staves.items()}
        self._by_id: dict[str, dict[Element, Event]] = {}
        for event in (event for events in self._events.values() for event in events):
            for owner in (event.element, *event.element.iterancestors("chord")):
                if name := owner.get(ID):
                    self._by_id.setdefault(name, {}).setdefault(event.element, event)

    def apply(self) -> None:
        """Mark the events."""
        shifts = {name: [0] * (len(events) + 1) for name, events in self._events.items()}
        for index, bar in enumerate(self._bars):
            for sign in bar.element.iterchildren("tie", "fermata", "phrase", "octave"):
                first, last = (
                    self._at(sign, index, "startid", "tstamp"),
                    self._at(sign, index, "endid", "tstamp2"),
                )
                if sign.tag == "tie":
                    _mark(first, TIE_START)
                    _mark(last if target(sign, "endid") else [], TIE_STOP)
                    if len(first) == len(last) == 1 and first[0].duration and target(sign, "endid"):
                        # A note of a spread chord is tied across the notes that follow it.
                        _hold(first[0], last[0])
                elif sign.tag == "fermata":
                    _mark(first, PAUSE)
                elif sign.tag == "phrase":
                    _mark(last, PHRASE_END)
                elif (name := _staff_name(sign)) in shifts:
                    start = first[0].onset if first else stamp_time(self._bars, index, sign.get("tstamp"))
                    end = last[0].onset if last else stamp_time(self._bars, index, sign.get("tstamp2"))
                    if start is not None and end is not None and start <= end:
                        octaves = _OCTAVES.get(sign.get("dis", ""), 0)
                        octaves *= -1 if sign.get("dis.place") == "below" else 1
                        shifts[name][self._place(name, start - _SLACK)] += octaves
                        shifts[name][self._place(name, end + _SLACK)] -= octaves
        for name, events in self._events.items():
            for event, octaves in zip(events, accumulate(shifts[name]), strict=False):
                event.octaves = octaves

    def _place(self, staff: str, time: float) -> int:
        return bisect_left(self._events[staff], time, key=lambda event: event.onset)

    def _at(self, sign: Element, index: int, pointer: str, stamp: str) -> list[Event]:
        if named := self._by_id.get(target(sign, pointer)):
            return list(named.values())
        time, staff = stamp_time(self._bars, index, sign.get(stamp)), _staff_name(sign)
        if time is None or staff not in self._events:
            return []
        first = self._place(staff, time - _SLACK)
        return self._events[staff][first : min(self._place(staff, time + _SLACK), first + _MAX_CHORD)]


def _staff_name(sign: Element) -> str:
    return next(iter(sign.get("staff", "").split()), "1")


def _mark(events: list[Event], mark: int) -> None:
    for event in events:
        event.marks |= mark


def _hold(first: Event, last: Event) -> None:
    if all(first.element.get(name) == last.element.get(name) for name in ("pname", "oct")):
        first.duration = max(first.duration, last.onset - first.onset)
