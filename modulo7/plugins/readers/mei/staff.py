"""One staff: the signs in force, its notes as written, and the pitches they sound."""

from dataclasses import dataclass, field

from modulo7.music.key import parse_mode
from modulo7.music.pitch import SEMITONES, signature_alterations, spell
from modulo7.plugins.readers.mei import values
from modulo7.plugins.readers.note_list import PAUSE, PHRASE_END, REST, TIE_START, WrittenNote
from modulo7.plugins.readers.verses import Verse
from modulo7.plugins.readers.xml_tree import Element, text_of


@dataclass(frozen=True)
class Signs:
    """What the definitions so far say about a staff."""

    sharps: int | None = None
    mode: str | None = None
    alterations: dict[str, int] = field(default_factory=dict)
    metre: tuple[int, int] | None = None
    transposition: tuple[int, int] = (0, 0)
    default_value: str | None = None
    default_octave: str | None = None

    def after(self, element: Element) -> "Signs":
        """Apply a <scoreDef>, <staffDef>, <keySig> or <meterSig>."""
        get = element.get
        sharps, mode, alterations = self.sharps, self.mode, self.alterations
        if (stated := values.sharps(get("keysig") or get("key.sig") or get("sig"))) is not None:
            mode = mode if stated == sharps else None
            sharps, alterations = stated, signature_alterations(stated)
        elif signs := element.findall("keyAccid"):
            sharps = None
            alterations = {s.get("pname", "").upper(): values.alteration(s, "accid") or 0 for s in signs}
        signs_now = Signs(
            sharps,
            parse_mode(get("key.mode") or get("mode") or "") or mode,
            alterations,
            values.metre(element, "" if element.tag == "meterSig" else "meter.") or self.metre,
            values.transposition(element) if get("trans.semi") else self.transposition,
            get("dur.default", self.default_value),
            get("oct.default") or get("octave.default") or self.default_octave,
        )
        for child in element.iterchildren("keySig", "meterSig"):
            signs_now = signs_now.after(child)
        return signs_now


@dataclass(slots=True)
class Event:
    """A note or rest. A grace note has no duration, but its accidental counts."""

    element: Element
    signs: Signs
    onset: float
    duration: float
    bar: int
    marks: int = 0
    octaves: int = 0
    is_shared: bool = False
    is_cue: bool = False


@dataclass
class Staff:
    """Everything read so far from the staves of one number."""

    signs: Signs
    name: str = ""
    events: list[Event] = field(default_factory=list)
    keys: dict[float, tuple[int, str | None]] = field(default_factory=dict)
    metres: dict[float, tuple[int, int]] = field(default_factory=dict)
    verses: dict[tuple[str, str], Verse] = field(default_factory=dict)
    lost_notes: int = 0

    def record_signs(self, onset: float) -> None:
        """Note the sounding key signature and the metre in force from `onset`."""
        if self.signs.sharps is not None:
            sharps = self.signs.sharps + self.signs.transposition[1]
            if self.signs.transposition[1] and abs(sharps) > 7:
                sharps -= 12 if sharps > 0 else -12
            self.keys[onset] = sharps, self.signs.mode
        if self.signs.metre:
            self.metres[onset] = self.signs.metre

    def sing(self, element: Element, layer: str) -> None:
        """Add the syllables of a note or chord to their verses."""
        if element.get("syl") and element.find("verse") is None:
            for place, text in enumerate(element.get("syl", "").split("//"), 1):
                self.verses.setdefault((layer, str(place)), Verse()).add(text)
        for place, verse in enumerate([*element.iterchildren("verse", "refrain")] or [element], 1):
            for syllable in [*verse.iterchildren("syl"), *verse.iterfind("volta/syl")]:
                label = str(place) if verse is element else verse.get("n", str(place))
                continues = syllable.get("wordpos") in ("i", "m") or syllable.get("con") == "d"
                self.verses.setdefault((layer, label), Verse()).add(text_of(syllable), continues=continues)

    def notes(self) -> list[WrittenNote]:
        """Work out each pitch as a player would, from the signature, the bar so far and ties."""
        notes: list[WrittenNote] = []
        shared: list[WrittenNote] = []
        carried: dict[tuple[int, str, str, int], int] = {}
        tied: dict[tuple[float, str, int], int] = {}
        register = None  # A note that states no octave has that of the one before.
        for event in sorted(self.events, key=lambda event: (round(event.onset, 6), event.duration > 0)):
            note, signs = event.element, event.signs
            if note.tag != "note":
                if marks := event.marks & (PAUSE | PHRASE_END):
                    notes.append((event.onset, REST, marks, event.duration, 0))
                continue
            letter = (note.get("pname.ges") or note.get("pname", "")).strip().upper()
            register = note.get("oct") or note.get("oct.ges") or signs.default_octave or register
            if letter not in SEMITONES or register is None:
                # Notes placed only by line are unpitched percussion.
                self.lost_notes += note.get("loc") is None and event.duration > 0
                continue
            octave = values.integer(register)
            line = (event.bar, note.get("staff", ""), letter, octave)
            if (written := values.alteration(note, "accid")) is not None:
                carried[line] = written
            if (alteration := values.alteration(note, "accid.ges")) is None:
                implied = carried.get(line, signs.alterations.get(letter, 0))
                held = tied.get((round(event.onset, 3), letter, octave), implied)
                alteration = held if written is None else written
            if event.marks & TIE_START:
                tied[round(event.onset + event.duration, 3), letter, octave] = alteration
            octave = values.integer(note.get("oct.ges")) or octave + event.octaves
            pitch = 12 * (octave + 1) + SEMITONES[letter] + alteration + signs.transposition[0]
            if not 0 <= pitch <= 127:
                self.lost_notes += 1
            elif event.duration and not event.is_cue:
                spelling = spell(letter, alteration) + signs.transposition[1]
                (shared if event.is_shared else notes).append(
                    (event.onset, pitch, event.marks, event.duration, spelling)
                )
        struck = {note[:2] for note in notes}
        return notes + [note for note in shared if note[:2] not in struck]
