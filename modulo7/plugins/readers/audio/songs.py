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
from modulo7.plugins.readers.audio.texture import listen

_QUARTERS_PER_SECOND = CLOCK_BPM / 60
_LEAST_PITCHED = 0.05
# The share of the partials that a line must hold to be alone, and to stand out from its accompaniment.
_ALONE, _LEADING = 0.8, 0.5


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
    track, drone, pitched, led = listen(recording)
    notes = segment(track)
    onsets, durations = notes.onsets * _QUARTERS_PER_SECOND, notes.durations * _QUARTERS_PER_SECOND
    melody = Voice.of("melody", notes.pitches, onsets, durations)
    # One note struck again and again is no drone to itself, and a chord's loudest note is no tune.
    is_tune = len(np.unique(notes.pitches % 12)) > 3
    if led >= _ALONE and track.has_pitch:
        confidence = float(track.confidence[np.isfinite(track.pitches)].mean())
        if drone is None or not is_tune:
            return (melody,), confidence
        return (melody, drone_voice(drone, notes, onsets[-1] + durations[-1])), confidence
    if pitched < _LEAST_PITCHED:
        return (), 0.0
    # librosa takes seconds to import, and a solo does without it.
    from modulo7.plugins.readers.audio.harmony import transcribe_harmony

    chords, confidence = transcribe_harmony(recording, _QUARTERS_PER_SECOND)
    return (melody, chords) if led >= _LEADING and is_tune else (chords,), confidence
