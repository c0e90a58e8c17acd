"""Standard MIDI files, karaoke files and their RIFF wrappers."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from modulo7.errors import ReadError
from modulo7.limits import MAX_VOICES
from modulo7.music import Song, Voice
from modulo7.plugins.readers.midi import timing
from modulo7.plugins.readers.midi.chunks import Track, parse
from modulo7.plugins.readers.midi.events import CHANNEL, END, PITCH, START
from modulo7.plugins.readers.midi.words import read_words


def read(path: Path) -> Iterator[Song | ReadError]:
    """Yield the file's song, or one song for each pattern of a format 2 file."""
    file = parse(path.read_bytes())
    if not file.has_patterns:
        yield _song(file.tracks, file.division, file.damage)
        return
    for track in file.tracks:
        try:
            yield _song([track], file.division, file.damage if track is file.tracks[-1] else None)
        except ReadError as error:
            yield error


def _song(tracks: Sequence[Track], division: int, file_damage: str | None) -> Song:
    clock = timing.clock(division, tracks)
    words = read_words(tracks)
    voices = _voices(tracks, words.track_names, clock)
    damage = _summary([*(track.damage for track in tracks), file_damage])
    if damage and not voices:
        raise ReadError(f"no notes could be recovered: {damage}")
    metres = timing.metres(tracks, clock)
    end = max((float((voice.onsets + voice.durations).max()) for voice in voices), default=0.0)
    return Song(
        voices=tuple(voices),
        title=words.title,
        composer=words.composer,
        lyrics=words.lyrics,
        metadata=words.metadata,
        bars=timing.bars(metres, end) if voices else None,
        key_signatures=timing.key_signatures(tracks, clock),
        metres=metres,
        tempos=timing.tempos(tracks, clock),
        performed=True,
        damage=damage,
    )


def _voices(tracks: Sequence[Track], names: Sequence[str], clock: timing.Clock) -> list[Voice]:
    voices: list[Voice] = []
    for track, name in zip(tracks, names, strict=True):
        channels = np.flatnonzero(np.bincount(track.notes[:, CHANNEL])).tolist()
        if len(voices) + len(channels) > MAX_VOICES:
            raise ReadError(f"the song has more than the limit of {MAX_VOICES:,} voices")
        for channel in channels:
            notes = track.notes[track.notes[:, CHANNEL] == channel]
            onsets = clock(notes[:, START])
            label = f"{name} (channel {channel + 1})" if name and len(channels) > 1 else name
            voices.append(
                Voice.of(
                    label or str(len(voices) + 1), notes[:, PITCH], onsets, clock(notes[:, END]) - onsets
                )
            )
    return voices


def _summary(faults: Sequence[str | None], shown: int = 3) -> str | None:
    found = [fault for fault in faults if fault]
    rest = [f"and {len(found) - shown:,} more"] if len(found) > shown else []
    return "; ".join(found[:shown] + rest) or None
