"""Finding a song's key."""

from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from modulo7.music.key import Key

if TYPE_CHECKING:
    from modulo7.music.song import Song

_PROFILES = {
    "major": [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88],
    "minor": [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17],
}
_KEYS = [Key.on_pitch(tonic, mode) for mode in _PROFILES for tonic in range(12)]
_ROTATED = np.array([np.roll(_PROFILES[key.mode], key.pitch_class) for key in _KEYS])
_STANDARDISED = (_ROTATED - _ROTATED.mean(axis=1, keepdims=True)) / _ROTATED.std(axis=1, keepdims=True)


class KeyFinding(NamedTuple):
    """A song's key, whether the source states it, and the key of the notes alone."""

    key: Key | None
    source: Literal["stated", "estimated"] | None
    estimated: Key | None


def find_key(song: "Song") -> KeyFinding:
    """Take the stated key, or correlate the notes with the Krumhansl-Kessler profiles."""
    histogram = np.bincount(song.notes.pitches % 12, song.notes.durations, minlength=12)
    fits = dict(zip(_KEYS, (_STANDARDISED @ histogram).tolist(), strict=True))
    estimated = max(fits, key=fits.__getitem__) if song.voices else None
    if not song.key_signatures:
        return KeyFinding(estimated, "estimated" if estimated else None, estimated)
    _, sharps, mode = song.key_signatures[0]
    if mode:
        return KeyFinding(Key.from_signature(sharps, mode), "stated", estimated)
    relatives = [Key.from_signature(sharps, mode) for mode in _PROFILES]
    best = max(relatives, key=lambda key: fits[Key.on_pitch(key.pitch_class, key.mode)])
    return KeyFinding(best, "estimated", estimated)
