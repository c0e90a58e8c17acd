"""From a recording to the hum that is sought."""

from itertools import islice
from pathlib import Path

import numpy as np

from modulo7.errors import ReadError
from modulo7.matching.humming_query import Hum
from modulo7.plugins.readers.audio.notes import segment
from modulo7.plugins.readers.audio.pitch import ONLY_NOISE, PitchTrack, pitch_frames
from modulo7.plugins.readers.audio.recording import Recording
from modulo7.plugins.reading import choose_reader, printable

_MOST_SECONDS = 15
_MOST_NOTES = 80
_FEWEST_MOVES = 4
# Each is 20 seconds or a little more. The rest of the file is not decoded.
_BLOCKS = 2


def hum_of(track: PitchTrack) -> tuple[Hum, list[str]]:
    """Return the tune at the start of a pitch track, and what was left out."""
    notes = segment(track)
    if not (track.has_pitch and len(notes)):
        raise ReadError(track.damage or ONLY_NOISE)
    stop = notes.onsets[0] + _MOST_SECONDS
    kept = min(int(np.searchsorted(notes.onsets, stop)), _MOST_NOTES)
    ends = np.minimum(notes.onsets + notes.durations, stop)[:kept]
    hum = Hum.of(notes.heard[:kept], notes.onsets[:kept], ends, track.times, track.pitches)
    if len(hum.moves.pitches) < _FEWEST_MOVES:
        raise ReadError(
            f"too little of a tune was heard ({hum}); hum {_FEWEST_MOVES} notes or more, besides repeats"
        )
    cut = f"cut at {ends[-1]:.0f} s, as the limit is {_MOST_SECONDS} s or {_MOST_NOTES} notes of tune"
    return hum, [caveat for caveat in (cut if kept < len(notes) else None, track.damage) if caveat]


def hear(path: Path) -> tuple[Hum, list[str]]:
    """Return the tune at the start of a recording, and what was left out. Errors name the file."""
    try:
        choose_reader(path)
        recording = Recording(path)
        columns = np.hstack([pitch_frames(block) for block in islice(recording.blocks(), _BLOCKS)])
        return hum_of(PitchTrack.of(columns, recording.damage))
    except ReadError as error:
        raise ReadError(f"{printable(path)}: {error}") from error
