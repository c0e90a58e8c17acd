"""Laying the parts of a MusicXML score on one clock."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

from lxml import etree

from modulo7.errors import ReadError
from modulo7.limits import MAX_BARS, MAX_VOICES
from modulo7.music import Bars, KeySignature, Metre, Song, Tempo, Voice
from modulo7.plugins.readers.musicxml.header import describe
from modulo7.plugins.readers.musicxml.lyrics import read_verses
from modulo7.plugins.readers.musicxml.part import Measure, Part
from modulo7.plugins.readers.note_list import build_voice, changes
from modulo7.plugins.readers.verses import join_verses
from modulo7.plugins.readers.xml_tree import Document, Element, text_of

SCORE_TAGS = ("score-partwise", "score-timewise")
# A bar within this many quarters of its metre is full: exporters round tuplets.
_ROUNDING = 0.05
_BAR_NUMBER = re.compile(r"\s*([0-9]{1,9})")
_Value = TypeVar("_Value")


class _Placed(NamedTuple):
    """A part and the onset of each of its measures."""

    name: str
    part: Part
    starts: list[float]

    def timed(self, marks: Mapping[tuple[int, float], _Value]) -> dict[float, _Value]:
        return {self.starts[index] + time: value for (index, time), value in marks.items()}

    def voice(self, number: int) -> Voice:
        notes = [
            (start + onset, pitch, marks, duration, spelling)
            for start, measure in zip(self.starts, self.part.measures, strict=False)
            for onset, pitch, marks, duration, spelling in measure.notes
        ]
        return build_voice(self.name or str(number), notes)


def read_score(document: Document) -> Song:
    """Turn a partwise or timewise document into a song."""
    root, damage = document
    if root.tag not in SCORE_TAGS:
        raise ReadError(f"the file is not a MusicXML score: its root element is <{root.tag[:40]}>")
    if damage:
        _drop_unfinished_note(root)
    placed = _place(root)
    played = [each for each in placed if each.part.note_count]
    if lost := sum(each.part.lost_notes for each in placed):
        damage = damage or f"notes without a usable pitch or duration were left out ({lost:,})"
    if damage and not played:
        raise ReadError(damage)
    leading = played or placed
    metres = next((each.timed(each.part.metres) for each in [*played, *placed] if each.part.metres), {})
    tempos = {onset: bpm for each in placed[::-1] for onset, bpm in each.timed(each.part.tempos).items()}
    return Song(
        voices=tuple(each.voice(number) for number, each in enumerate(played, 1)),
        lyrics=join_verses(read_verses(each.part) for each in placed),
        bars=_bars(max(leading, key=lambda each: len(each.part.measures))) if leading else None,
        key_signatures=_key_signatures(leading),
        metres=tuple(Metre(onset, *metre) for onset, metre in changes(metres)),
        tempos=tuple(Tempo(*change) for change in changes(tempos)),
        damage=damage,
        **describe(root),
    )


def _drop_unfinished_note(root: Element) -> None:
    """Remove the note that a file breaks off in: its pitch or duration may be half written."""
    last = root
    while len(last) and last[-1].tag != "note":
        last = last[-1]
    if len(last) and last[-1].find("type") is None:
        del last[-1]


def _part_elements(root: Element) -> list[Element]:
    """Return the <part> elements, regrouping a timewise score by part."""
    if root.tag == "score-partwise":
        return root.findall("part")
    parts: dict[str, Element] = {}
    for measure in root.iterchildren("measure"):
        for content in measure.findall("part"):
            if (identifier := content.get("id", "")) not in parts:
                parts[identifier] = etree.Element("part", id=identifier)
            content.tag = "measure"
            for name in ("number", "implicit"):
                content.set(name, measure.get(name, ""))
            parts[identifier].append(content)
    return list(parts.values())


def _place(root: Element) -> list[_Placed]:
    """Read the parts, in the order of the part list."""
    elements = _part_elements(root)
    if len(elements) > MAX_VOICES:
        raise ReadError(f"the song has more than the limit of {MAX_VOICES:,} voices")
    if any(len(element) > MAX_BARS for element in elements):
        raise ReadError(f"the song has more than the limit of {MAX_BARS:,} bars")
    names = {
        listed.get("id"): text_of(listed.find("part-name"))
        for listed in root.iterfind("part-list/score-part")
    }
    order = {identifier: place for place, identifier in enumerate(names)}
    elements.sort(key=lambda element: order.get(element.get("id"), len(order)))
    parts, count = [], 0
    for element in elements:
        parts.append(Part(element, count))
        count += parts[-1].note_count
    return [
        _Placed(names.get(element.get("id"), ""), part, starts)
        for element, part, starts in zip(elements, parts, _measure_starts(parts), strict=True)
    ]


def _measure_starts(parts: list[Part]) -> list[list[float]]:
    """Start each measure together in parts that are barred alike, so that one short bar shifts nothing."""
    barrings = [tuple(measure.full_length for measure in part.measures) for part in parts]
    groups: dict[tuple[float, ...], list[list[Measure]]] = {}
    for barring, part in zip(barrings, parts, strict=True):
        groups.setdefault(barring, []).append(part.measures)
    starts = {}
    for barring, group in groups.items():
        lengths = (_length(bar, is_first=not index) for index, bar in enumerate(zip(*group, strict=True)))
        starts[barring] = list(accumulate(lengths, initial=0.0))
    return [starts[barring] for barring in barrings]


def _length(bar: Sequence[Measure], *, is_first: bool) -> float:
    """Return the length of one bar from its measure in each part."""
    full = bar[0].full_length
    # A silent part often has a whole rest or a full bar's rest, whatever the bar really holds.
    telling = [each for each in bar if each.notes] or [each for each in bar if each.rests > 1]
    filled = max([measure.length for measure in telling], default=0.0)
    longest = max([measure.length for measure in bar])
    if filled and (is_first or bar[0].is_implicit):
        length = filled
    else:
        length = max(filled, min(longest, full or longest)) or full
    return full if abs(length - full) < _ROUNDING else length


def _bars(placed: _Placed) -> Bars | None:
    onsets, numbers = list[float](), list[int]()
    for start, measure in zip(placed.starts, placed.part.measures, strict=False):
        found = _BAR_NUMBER.match(measure.label)
        if not numbers:
            number = 0 if measure.is_implicit and measure.length < measure.full_length else 1
            number = int(found[1]) if found and number else number
        elif found:
            number = int(found[1])
        else:
            number = numbers[-1] + (not measure.label and not measure.is_implicit)
        # The rest of a bar that a repeat sign divides is written as a measure of its own.
        if numbers and number == numbers[-1] and start - onsets[-1] < measure.full_length - _ROUNDING:
            continue
        onsets.append(start)
        numbers.append(number)
    return Bars.of(onsets, numbers) if onsets else None


def _key_signatures(parts: list[_Placed]) -> tuple[KeySignature, ...]:
    """Follow the top part at concert pitch: a transposing one may be written without a signature."""
    signed = [each for each in parts if each.part.signatures]
    if not signed:
        return ()
    chosen = min(signed, key=lambda each: each.part.transposes)
    return tuple(KeySignature(onset, *key) for onset, key in changes(chosen.timed(chosen.part.signatures)))
