"""A song, or a few bars of it, as a MusicXML score."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import gcd
from typing import NamedTuple

from lxml import etree

from modulo7.errors import UsageError
from modulo7.exporting import layout
from modulo7.exporting.engraving import Pen, add, beams, brackets, needing_accidentals
from modulo7.exporting.layout import Bar, Note, Symbol
from modulo7.exporting.note_values import Value
from modulo7.music import KeySignature, Metre, Song, Tempo
from modulo7.music.time import TICKS_PER_QUARTER as QUARTER
from modulo7.plugins.readers.xml_tree import Element

_CLEF_LINES = {"G": 2, "F": 4}
# Smaller changes of tempo are played but not printed.
_PRINTED_TEMPO_CHANGE = 0.15


class _Mark(NamedTuple):
    time: int
    change: KeySignature | Metre | Tempo
    is_printed: bool = True


def to_musicxml(
    song: Song,
    *,
    bars: tuple[int, int] | None = None,
    onsets: tuple[float, float] | None = None,
    voices: Iterable[str] | None = None,
    coloured: Iterable[tuple[float, int]] = (),
    colour: str = "#D62728",
) -> bytes:
    """Return a song as MusicXML. Played notes are quantised, and an excerpt has no lyrics.

    Args:
        song: The song.
        bars: The first and last bar to write, as the score numbers them.
        onsets: Write only the bars from the first of these times to the second, in quarter notes.
        voices: The names of the voices to write. The default is all.
        coloured: The onset and pitch of each note to colour, as in `Match.notes`.
        colour: Their colour, as #RRGGBB.
    """
    if song.performed and not song.key_signatures and song.key:
        song = replace(song, key_signatures=(KeySignature(0, song.key.signature),))
    names = None if voices is None else set(voices)
    parts = [(v.name, layout.written_notes(song, v)) for v in song.voices if names is None or v.name in names]
    if not parts:
        raise UsageError(f"“{song.title}” has no notes to write.")
    every_bar = layout.written_bars(song, max(note.end for _, notes in parts for note in notes))
    shown = _excerpt(every_bar, bars, onsets, [note for _, notes in parts for note in notes])
    score = _score(song, [name for name, _ in parts])
    colours = dict.fromkeys(coloured, colour)
    for place, (_, notes) in enumerate(parts):
        inside = [note for note in notes if note.end > shown[0].start and note.start < shown[-1].end]
        part = add(score, "part", id=f"P{place + 1}")
        _write_part(part, inside, shown, _marks(song, shown, with_tempos=not place), colours)
        if shown[-1] == every_bar[-1]:
            add(add(part[-1], "barline"), "bar-style", "light-heavy")
    if song.lyrics and bars is None and onsets is None:
        _write_lyrics(score, song.lyrics)
    return etree.tostring(score, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _excerpt(
    bars: list[Bar], numbers: tuple[int, int] | None, onsets: tuple[float, float] | None, notes: list[Note]
) -> list[Bar]:
    if numbers:
        places = [place for place, bar in enumerate(bars) if numbers[0] <= bar.number <= numbers[1]]
        bars = bars[places[0] : places[-1] + 1] if places else []
    if onsets:
        # Quantising may have moved a note over a bar line.
        times = [round(onset * QUARTER) for onset in onsets]
        moved = [note.start for note in notes if onsets[0] <= note.onset <= onsets[1]]
        first, last = min([times[0], *moved]), max([times[1], *moved])
        bars = [bar for bar in bars if bar.end > first and bar.start <= last]
    if not bars:
        raise UsageError("The song has no bars in that range.")
    return bars


def _score(song: Song, names: Sequence[str]) -> Element:
    score = etree.Element("score-partwise", version="4.0")
    add(add(score, "work"), "work-title", song.title)
    identification = add(score, "identification")
    for role, name in {**song.metadata, "composer": song.composer}.items():
        if name and role in ("composer", "lyricist", "arranger"):
            add(identification, "creator", name, type=role)
    if rights := song.metadata.get("rights") or song.metadata.get("copyright"):
        add(identification, "rights", rights)
    add(add(identification, "encoding"), "software", "Modulo7")
    listing = add(score, "part-list")
    for number, name in enumerate(names, 1):
        label = add(add(listing, "score-part", id=f"P{number}"), "part-name", name)
        if name.isdecimal():
            label.set("print-object", "no")
    return score


def _marks(song: Song, bars: Sequence[Bar], *, with_tempos: bool) -> list[_Mark]:
    """Return the changes within some bars, and those in force at their start."""
    marks: list[_Mark] = []
    for changes in (song.key_signatures, song.metres, song.tempos if with_tempos else ()):
        latest = {max(layout.written_time(song, change.onset), bars[0].start): change for change in changes}
        printed = 0.0
        for time, change in latest.items():
            if isinstance(change, Tempo):
                is_printed = abs(change.bpm - printed) > _PRINTED_TEMPO_CHANGE * printed
                is_printed &= not (song.performed and printed)
                printed = change.bpm if is_printed else printed
                marks.append(_Mark(time, change, is_printed))
            else:
                marks.append(_Mark(time, change))
    return sorted((mark for mark in marks if mark.time < bars[-1].end), key=lambda mark: mark.time)


def _write_part(
    part: Element,
    notes: list[Note],
    bars: list[Bar],
    marks: list[_Mark],
    colours: dict[tuple[float, int], str],
) -> None:
    staves = layout.staves(notes)
    laid_out = [layout.layers(staff_notes, bars) for _, staff_notes in staves]
    ends = {symbol.end for staff in laid_out for layers in staff for layer in layers for symbol in layer}
    unit = gcd(QUARTER, bars[0].start, *ends, *(mark.time for mark in marks))
    per_staff = max(4, *(len(layers) for staff in laid_out for layers in staff))
    starts, sharps = [bar.start for bar in bars], 0
    marks_by_bar: defaultdict[int, deque[_Mark]] = defaultdict(deque)
    for mark in marks:
        marks_by_bar[bisect_right(starts, mark.time) - 1].append(mark)
    for place, bar in enumerate(bars):
        measure, pending = add(part, "measure", number=str(bar.number)), marks_by_bar[place]
        if bar.missing and not bar.number:
            measure.set("implicit", "yes")
        attributes = add(measure, "attributes")
        if not place:
            add(attributes, "divisions", QUARTER // unit)
        sharps = next((m.change.sharps for m in pending if isinstance(m.change, KeySignature)), sharps)
        while pending and pending[0].time == bar.start:
            _write_mark(measure, pending.popleft(), attributes)
        if not place:
            _write_clefs(attributes, [clef for clef, _ in staves])
        if not len(attributes):
            measure.remove(attributes)
        for staff, layers in enumerate(staff[place] for staff in laid_out):
            accidentals = needing_accidentals(layers, sharps)
            for number, layer in enumerate(layers):
                if layer and (staff or number):
                    add(add(measure, "backup"), "duration", (bar.end - bar.start) // unit)
                voice = staff * per_staff + number + 1
                pen = Pen(measure, unit, voice, staff + 1, number > 0, accidentals, colours)
                _write_layer(pen, layer, bar, pending)


def _write_clefs(attributes: Element, signs: Sequence[str]) -> None:
    add(attributes, "staves", len(signs))
    for number, sign in enumerate(signs, 1):
        clef = add(attributes, "clef", number=str(number))
        add(clef, "sign", sign)
        add(clef, "line", _CLEF_LINES[sign])


def _write_layer(pen: Pen, layer: Sequence[Symbol], bar: Bar, marks: deque[_Mark]) -> None:
    is_silent = bool(layer) and not bar.missing and not any(symbol.notes for symbol in layer)
    if is_silent:
        layer = [Symbol(bar.start, Value(bar.end - bar.start, "whole", 0), ())]
    for symbol, beam, bracket in zip(layer, beams(layer, bar), brackets(layer), strict=True):
        while marks and marks[0].time < symbol.end:
            if ahead := (marks[0].time - symbol.start) // pen.unit:
                add(add(pen.measure, "forward"), "duration", ahead)
            _write_mark(pen.measure, marks.popleft())
            if ahead:
                add(add(pen.measure, "backup"), "duration", ahead)
        pen.write(symbol, beam, bracket, is_silent)


def _write_mark(measure: Element, mark: _Mark, attributes: Element | None = None) -> None:
    change = mark.change
    if isinstance(change, Tempo):
        parent = add(measure, "direction", placement="above") if mark.is_printed else measure
        if mark.is_printed:
            metronome = add(add(parent, "direction-type"), "metronome")
            add(metronome, "beat-unit", "quarter")
            add(metronome, "per-minute", round(change.bpm))
        add(parent, "sound", tempo=str(float(change.bpm)))
        return
    attributes = add(measure, "attributes") if attributes is None else attributes
    if isinstance(change, Metre):
        time = add(attributes, "time")
        add(time, "beats", change.beats)
        add(time, "beat-type", change.unit)
    else:
        key = add(attributes, "key")
        add(key, "fifths", change.sharps)
        if change.mode:
            add(key, "mode", change.mode)


def _write_lyrics(score: Element, lyrics: str) -> None:
    """A song does not record which note bears which syllable, so the words are printed as one block."""
    first = next(note for note in score.iter("note") if note.find("pitch") is not None)
    for number, verse in enumerate(lyrics.split("\n\n"), 1):
        for line in verse.splitlines():
            lyric = add(first, "lyric", **{"number": str(number), "print-object": "no"})
            add(lyric, "text", line)
            add(lyric, "end-line")
    last = score.findall("part")[-1][-1]
    direction = add(last, "direction", placement="below")
    add(add(direction, "direction-type"), "words", lyrics)
    last.insert(last.index(last.findall("note")[0]), direction)
