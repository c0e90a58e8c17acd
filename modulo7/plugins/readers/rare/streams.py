"""A song from a music21 stream."""

from typing import Any

from modulo7.errors import ReadError
from modulo7.music import Bars, KeySignature, Metre, Song, Tempo, Voice
from modulo7.music.key import parse_mode
from modulo7.music.pitch import spell
from modulo7.plugins.readers.note_list import TIE_START, TIE_STOP, WrittenNote, build_voice, changes
from modulo7.plugins.readers.verses import Verse, join_verses

_TIES = {"start": TIE_START, "continue": TIE_START | TIE_STOP, "stop": TIE_STOP}


def as_song(score: Any, damage: str | None) -> Song:
    """Convert a score, or a single part. A voice is a part."""
    parts = [part for part in list(score.getElementsByClass("Part")) or [score] if part.recurse().notes]
    if not parts:
        raise ReadError(damage or "the score has no notes")
    for part in parts:
        # NoteWorthy staves name a transposition without saying that they are written at it.
        part.atSoundingPitch = not any(
            i.transposition for i in part.recurse().getElementsByClass("Instrument")
        )
    flat = [part.toSoundingPitch().flatten() for part in parts]
    keys = {
        float(key.offset): (key.sharps, parse_mode(getattr(key, "mode", "")))
        for key in flat[0].getElementsByClass("KeySignature")
        if key.sharps is not None
    }
    metres = {
        float(m.offset): (m.numerator, m.denominator) for m in flat[0].getElementsByClass("TimeSignature")
    }
    marks = [mark for part in flat for mark in part.getElementsByClass("MetronomeMark")]
    tempos = {float(mark.offset): float(bpm) for mark in marks if (bpm := mark.getQuarterBPM())}
    starts = sorted({float(bar.offset) for bar in parts[0].getElementsByClass("Measure")})
    first = int(not (metres and starts[1:] and starts[1] < Metre(0, *metres[min(metres)]).quarters))
    return Song(
        voices=tuple(
            _voice(part.partName or str(n), notes)
            for n, (part, notes) in enumerate(zip(parts, flat, strict=True), 1)
        ),
        title=(score.metadata and score.metadata.bestTitle) or "",
        composer=(score.metadata and score.metadata.composer) or None,
        lyrics=join_verses(map(_verses, flat)),
        bars=Bars.of(starts, range(first, first + len(starts))) if starts else None,
        key_signatures=tuple(KeySignature(onset, *key) for onset, key in changes(keys)),
        metres=tuple(Metre(onset, *metre) for onset, metre in changes(metres)),
        tempos=tuple(Tempo(*change) for change in changes(tempos)),
        damage=damage,
    )


def _voice(name: str, part: Any) -> Voice:
    notes: list[WrittenNote] = []
    for event in part.notes:
        # Grace notes and chord symbols take no time.
        for note in getattr(event, "notes", [event]) if event.quarterLength else ():
            if note.isNote:
                marks = _TIES.get(note.tie.type, 0) if note.tie else 0
                spelling = spell(note.pitch.step, round(note.pitch.alter))
                notes.append(
                    (float(event.offset), note.pitch.midi, marks, float(event.quarterLength), spelling)
                )
    return build_voice(name, notes)


def _verses(part: Any) -> list[Verse]:
    verses: dict[int, Verse] = {}
    for lyric in (lyric for event in part.notes for lyric in event.lyrics):
        continues = lyric.syllabic in ("begin", "middle")
        verses.setdefault(lyric.number, Verse()).add(lyric.text or "", continues=continues)
    return [verses[number] for number in sorted(verses)]
