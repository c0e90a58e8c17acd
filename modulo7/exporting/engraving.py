"""The <note> elements of one staff in one bar, with their ties, accidentals, beams and brackets."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from lxml import etree

from modulo7.exporting.layout import Bar, Note, Symbol
from modulo7.exporting.note_values import BINARY
from modulo7.music.pitch import letter_and_alteration, signature_alterations
from modulo7.plugins.readers.xml_tree import Element

_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}


def add(parent: Element, tag: str, text: object = None, **attributes: str) -> Element:
    """Append an element. Characters that XML cannot hold become spaces."""
    element = etree.SubElement(parent, tag, attributes)
    if text is not None:
        words = str(text)
        element.text = words if words.isprintable() else "".join(map(_allowed, words))
    return element


def _allowed(character: str) -> str:
    is_refused = character < " " or "\ud800" <= character <= "\udfff" or character in "\ufffe\uffff"
    return " " if is_refused and character != "\n" else character


def _written_pitch(note: Note) -> tuple[str, int, int]:
    letter, alteration = letter_and_alteration(note.spelling)
    return letter, alteration, (note.pitch - alteration) // 12 - 1


def needing_accidentals(layers: Sequence[Sequence[Symbol]], sharps: int) -> set[Note]:
    """Return the notes whose alteration follows neither from the signature nor from the bar so far."""
    struck = (note for layer in layers for each in layer for note in each.notes if note.start == each.start)
    signature, altered, needing = signature_alterations(sharps), dict[tuple[str, int], int](), set()
    for note in sorted(struck):
        letter, alteration, octave = _written_pitch(note)
        if altered.get((letter, octave), signature[letter]) != alteration:
            needing.add(note)
        altered[letter, octave] = alteration
    return needing


def beams(layer: Sequence[Symbol], bar: Bar) -> Iterator[str | None]:
    """Yield each symbol's place in the beam that joins the short notes of its beat."""

    def beat(symbol: Symbol) -> int | None:
        is_short = symbol.notes and symbol.value.has_flag
        return (symbol.start - bar.start + bar.missing) // bar.beat if is_short else None

    for group, symbols in groupby(layer, beat):
        count = len(list(symbols))
        yield from (
            [None] * count if group is None or count == 1 else ["begin", *["continue"] * (count - 2), "end"]
        )


def brackets(layer: Sequence[Symbol]) -> Iterator[list[str]]:
    """Yield whether each symbol starts and stops a tuplet's bracket."""
    opened = None
    for symbol, following in zip(layer, [*layer[1:], None], strict=False):
        edges = []
        if tuplet := symbol.value.tuplet:
            if opened is None:
                opened, edges = symbol.start, ["start"]
            if not following or following.value.tuplet != tuplet or (symbol.end - opened) % BINARY == 0:
                opened, edges = None, [*edges, "stop"]
        yield edges


class Pen(NamedTuple):
    """How one layer of one bar is written. `unit` is the ticks in a division."""

    measure: Element
    unit: int
    voice: int
    staff: int
    hides_rests: bool
    accidentals: set[Note]
    colours: dict[tuple[float, int], str]

    def write(self, symbol: Symbol, beam: str | None, bracket: list[str], fills_bar: bool) -> None:
        """Append a rest, a note, or the notes of a chord."""
        for place, note in enumerate(symbol.notes or [None]):
            element, ties = add(self.measure, "note"), []
            if place:
                add(element, "chord")
            if note:
                ties = ["stop"] * (note.start < symbol.start) + ["start"] * (note.end > symbol.end)
                self._pitch(element, note)
            else:
                add(element, "rest", **({"measure": "yes"} if fills_bar else {}))
                if self.hides_rests:
                    element.set("print-object", "no")
            add(element, "duration", symbol.value.length // self.unit)
            for tie in ties:
                add(element, "tie", type=tie)
            add(element, "voice", self.voice)
            if note or not fills_bar:
                self._shape(element, symbol, note)
            add(element, "staff", self.staff)
            if beam and not place:
                add(element, "beam", beam, number="1")
            marks = [("tied", tie) for tie in ties] + [("tuplet", edge) for edge in bracket if not place]
            if marks:
                notations = add(element, "notations")
                for tag, kind in marks:
                    add(notations, tag, type=kind)

    def _pitch(self, element: Element, note: Note) -> None:
        pitch = add(element, "pitch")
        for tag, value in zip(("step", "alter", "octave"), _written_pitch(note), strict=True):
            if value or tag == "octave":
                add(pitch, tag, value)
        if colour := self.colours.get((note.onset, note.pitch)):
            element.set("color", colour)

    def _shape(self, element: Element, symbol: Symbol, note: Note | None) -> None:
        add(element, "type", symbol.value.type)
        for _ in range(symbol.value.dots):
            add(element, "dot")
        if note and note in self.accidentals and note.start == symbol.start:
            add(element, "accidental", _ACCIDENTALS[_written_pitch(note)[1]])
        if tuplet := symbol.value.tuplet:
            ratio = add(element, "time-modification")
            add(ratio, "actual-notes", tuplet[0])
            add(ratio, "normal-notes", tuplet[1])
