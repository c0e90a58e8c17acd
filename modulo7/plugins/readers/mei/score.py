"""Laying the staves of one movement on one clock."""

import re
from dataclasses import replace
from typing import Any

from modulo7.errors import ReadError
from modulo7.limits import MAX_BARS, MAX_VOICES
from modulo7.music import Bars, KeySignature, Metre, Song, Tempo
from modulo7.music.pitch import signature_alterations
from modulo7.plugins.readers.mei import values
from modulo7.plugins.readers.mei.controls import Bar, Controls, stamp_time
from modulo7.plugins.readers.mei.layer import Layer
from modulo7.plugins.readers.mei.markup import target
from modulo7.plugins.readers.mei.staff import Signs, Staff
from modulo7.plugins.readers.note_list import build_voice, changes, check_note_count
from modulo7.plugins.readers.verses import join_verses
from modulo7.plugins.readers.xml_tree import Element, text_of

_MENSURAL_VALUES = {"longa", "brevis", "semibrevis", "minima", "semiminima", "fusa", "semifusa"}
# Some converters turn dynamics into syllables.
_DYNAMICS = re.compile(r"[mpfszr\W]*")
# A bar within this many quarters of its metre is full.
_ROUNDING = 0.01


def read_movement(movement: Element, facts: dict[str, Any], damage: str | None) -> Song:
    """Turn an <mdiv> into a song: its score, or else its separate parts."""
    _check_notation(movement)
    scores, count = list[_Score](), 0
    for element in movement.findall("score")[:1] or movement.findall("parts/part"):
        scores.append(_Score(element, count))
        count = scores[-1].note_count
    staves = [(name, staff) for score in scores for name, staff in score.staves.items()]
    voices = [(staff, build_voice(staff.name or name, staff.notes())) for name, staff in staves]
    if lost := sum(staff.lost_notes for _, staff in staves):
        damage = damage or f"notes without a usable pitch or duration were left out ({lost:,})"
    if not (played := [staff for staff, voice in voices if len(voice)]):
        raise ReadError(damage or "the score has no notes")
    # A transposing staff may be written without a signature.
    keys = min(played, key=lambda staff: (not staff.keys, staff.signs.transposition[1] != 0)).keys
    metres = next((staff.metres for staff in played if staff.metres), {})
    return Song(
        voices=tuple(voice for _, voice in voices),
        lyrics=join_verses([staff.verses[key] for key in _in_order(staff)] for _, staff in staves),
        bars=scores[0].numbered_bars(),
        key_signatures=tuple(KeySignature(onset, *key) for onset, key in changes(keys)),
        metres=tuple(Metre(onset, *metre) for onset, metre in changes(metres)),
        tempos=tuple(Tempo(*change) for change in changes(scores[0].tempos)),
        damage=damage,
        **facts,
    )


def _in_order(staff: Staff) -> list[tuple[str, str]]:
    sung = [key for key, verse in staff.verses.items() if not _DYNAMICS.fullmatch(str(verse))]
    return sorted(sung, key=lambda key: (key[0], values.integer(key[1])))


def _check_notation(movement: Element) -> None:
    kinds = {each.get("notationtype", "").partition(".")[0] for each in movement.iter("staffDef")}
    if "neume" in kinds or movement.find(".//neume") is not None:
        raise ReadError("it is in neumes, which give no durations; only common notation is read")
    if "mensural" in kinds or any(note.get("dur") in _MENSURAL_VALUES for note in movement.iter("note")):
        raise ReadError("it is in mensural notation; only common notation is read")
    if movement.find(".//tabGrp") is not None:
        raise ReadError("it is in tablature; only common notation is read")


class _Score:
    """The staves, bars and tempos of a <score> or <part>."""

    def __init__(self, element: Element, note_count: int) -> None:
        self.staves: dict[str, Staff] = {}
        self.tempos: dict[float, float] = {}
        self.note_count = note_count
        self._bars: list[Bar] = []
        self._layers: dict[tuple[str, str], Layer] = {}
        self._signs = Signs()
        self._time = 0.0
        self._has_pickup = False
        self._spans: dict[str, list[Element]] = {}
        for span in element.iter("tupletSpan"):
            if start := target(span, "startid"):
                self._spans.setdefault(start, []).append(span)
        self._read_section(element)
        Controls(self._bars, self.staves).apply()

    def numbered_bars(self) -> Bars | None:
        """Number the bars as printed. The second half of a divided bar is not a new one."""
        onsets, numbers = list[float](), list[int]()
        for bar in (bar for bar in self._bars if bar.element.tag == "measure"):
            found = re.match(r"[0-9]{1,9}", bar.element.get("n", ""))
            if numbers:
                number = int(found[0]) if found else numbers[-1] + (bar.element.get("metcon") != "false")
            else:
                number = int(found[0]) if found else int(not self._has_pickup)
            if not numbers or number != numbers[-1]:
                onsets.append(bar.onset)
                numbers.append(number)
        return Bars.of(onsets, numbers) if onsets else None

    def _staff(self, name: str) -> Staff:
        if name not in self.staves:
            if len(self.staves) == MAX_VOICES:
                raise ReadError(f"the song has more than the limit of {MAX_VOICES:,} voices")
            self.staves[name] = Staff(self._signs)
        return self.staves[name]

    def _read_section(self, section: Element) -> None:
        if section.find("staff") is not None:
            self._read_bar(section)
            return
        for element in section:
            if element.tag == "measure":
                self._read_bar(element)
            elif element.tag in ("scoreDef", "staffDef"):
                self._define(element)
            elif element.tag in ("section", "ending"):
                self._read_section(element)

    def _define(self, element: Element) -> None:
        if element.tag == "scoreDef":
            before, self._signs = self._signs, self._signs.after(element)
            for staff in self.staves.values():
                own, staff.signs = staff.signs, staff.signs.after(element)
                if own.transposition[1] and own.sharps != before.sharps:
                    # The score's signature is at concert pitch, and this staff has its own.
                    moved = (own.sharps or 0) + (self._signs.sharps or 0) - (before.sharps or 0)
                    staff.signs = replace(staff.signs, sharps=moved, alterations=signature_alterations(moved))
            if bpm := values.tempo(element, (self._signs.metre or (4, 4))[1]):
                self.tempos[self._time] = bpm
        for place, definition in enumerate(element.iter("staffDef"), 1):
            staff = self._staff(definition.get("n", str(place)))
            staff.signs = staff.signs.after(definition)
            owners = (definition, *definition.iterancestors("staffGrp"))
            labels = (each.get("label") or text_of(each.find("label")) for each in owners)
            staff.name = staff.name or next(filter(None, labels), "")

    def _read_bar(self, measure: Element) -> None:
        if len(self._bars) == MAX_BARS:
            raise ReadError(f"the song has more than the limit of {MAX_BARS:,} bars")
        for definition in measure.iterchildren("scoreDef", "staffDef"):
            self._define(definition)
        layers: dict[tuple[str, str], Layer] = {}
        metre = None
        for place, element in enumerate(measure.iterchildren("staff"), 1):
            staff = self._staff(name := element.get("n", str(place)))
            for definition in element.iterchildren("staffDef"):
                staff.signs = staff.signs.after(definition)
            staff.record_signs(self._time)
            for level, content in enumerate(element.iterchildren("layer"), 1):
                key = (name, content.get("n", str(level)))
                key = (name, f"{key[1]} {level}") if key in layers else key
                if key not in self._layers:
                    self._layers[key] = Layer(staff, key[1], self._spans)
                layer = layers[key] = self._layers[key]
                layer.read(content, len(self._bars), self._time)
                self.note_count += sum(event.element.tag == "note" for event in layer.events)
                check_note_count(self.note_count)
            metre = metre or staff.signs.metre
        beats, unit = metre or self._signs.metre or (4, 4)
        length = _bar_length(list(layers.values()), 4 * beats / unit)
        for layer in layers.values():
            layer.finish(length)
        self._has_pickup |= not self._bars and length < 4 * beats / unit
        self._bars.append(Bar(measure, self._time, 4 / unit))
        for mark in measure.iterchildren("tempo"):
            if bpm := values.tempo(mark, unit):
                self.tempos[stamp_time(self._bars, len(self._bars) - 1, mark.get("tstamp")) or self._time] = (
                    bpm
                )
        self._time += length


def _bar_length(layers: list[Layer], full: float) -> float:
    """Follow the layers that have notes: a silent one often has a whole rest, whatever the bar holds."""
    sounding = [layer.length for layer in layers if any(e.element.tag == "note" for e in layer.events)]
    longest = max([layer.length for layer in layers], default=0.0)
    silent_bars = max([layer.silent_bars for layer in layers], default=0)
    length = max([*sounding, min(longest, full)]) or full * max(silent_bars, 1)
    return full if abs(length - full) < _ROUNDING else length
