"""A recording as a song."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from modulo7.errors import ReadError
from modulo7.extras import require
from modulo7.music import Song, Voice
from modulo7.music.pulse import CLOCK_BPM
from modulo7.plugins.readers.audio.drone import drone_voice
from modulo7.plugins.readers.audio.notes import segment
from modulo7.plugins.readers.audio.pitch import ONLY_NOISE
from modulo7.plugins.readers.audio.recording import Recording
from modulo7.plugins.readers.audio.texture import Texture, listen

_QUARTERS_PER_SECOND = CLOCK_BPM / 60
_LEAST_PITCHED = 0.05
_SINGLE_LINE = 0.8


def read(path: Path) -> Iterator[Song]:
    """Yield the recording's one song: its line if it is a solo, and otherwise its notes and chords."""
    require("audio", "Reading a recording", "librosa", "mutagen")
    recording = Recording(path)
    from modulo7.plugins.readers.audio.tags import read_tags

    voices, confidence = _transcribe(recording)
    if not any(map(len, voices)):
        raise ReadError(recording.damage or ONLY_NOISE)
    tags = read_tags(path)
    yield Song(
        voices=voices,
        title=tags.pop("title", ""),
        composer=tags.pop("composer", None),
        lyrics=tags.pop("lyrics", None),
        metadata=tags,
        performed=True,
        damage=recording.damage,
        confidence=round(confidence, 3),
    )


def _transcribe(recording: Recording) -> tuple[tuple[Voice, ...], float]:
    texture = listen(recording)
    if texture.led >= _SINGLE_LINE and texture.track.has_pitch:
        return _solo(texture)
    if texture.pitched < _LEAST_PITCHED:
        return (), 0.0
    # librosa takes seconds to import, and a solo does without it.
    from modulo7.plugins.readers.audio.harmony import transcribe_harmony

    chords, confidence = transcribe_harmony(recording, _QUARTERS_PER_SECOND)
    return (chords,), confidence


def _solo(texture: Texture) -> tuple[tuple[Voice, ...], float]:
    track, notes = texture.track, segment(texture.track)
    onsets, durations = notes.onsets * _QUARTERS_PER_SECOND, notes.durations * _QUARTERS_PER_SECOND
    voices = [Voice.of("melody", notes.pitches, onsets, durations)]
    # One note, struck again and again, is no drone to itself.
    if texture.drone is not None and len(np.unique(notes.pitches % 12)) > 2:
        voices.append(drone_voice(texture.drone, notes, onsets[-1] + durations[-1]))
    return tuple(voices), float(track.confidence[np.isfinite(track.pitches)].mean())
