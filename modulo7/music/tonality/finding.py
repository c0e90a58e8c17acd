"""A song's key, from what its source states and what its notes show."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from modulo7.music.key import Key
from modulo7.music.tonality.estimate import CHURCH_MODES, FEW_NOTES, Estimate, estimate
from modulo7.music.tonality.krumhansl import THIRDS

if TYPE_CHECKING:
    from modulo7.music.song import Song
    from modulo7.music.tonality.model import Model

# Log-odds of each reading of a bare signature before the notes are heard.
_READINGS = {"major": 0.0, "minor": 0.0, "dorian": -2.0, "mixolydian": -3.0, "phrygian": -4.0, "lydian": -6.0}
# Log-odds at which the notes contradict a signature that somebody chose for a MIDI file,
# and an empty one in a score, whose writer may have preferred accidentals.
_CONTRADICTS_MIDI = -5.0
_CONTRADICTS_EMPTY = -9.0


class KeyFinding(NamedTuple):
    """A song's key, whether the source states it, and the key of the notes alone."""

    key: Key | None
    source: Literal["stated", "estimated"] | None
    estimated: Key | None


def find_key(song: "Song", model: "Model | None" = None) -> KeyFinding:
    """Take the stated key, resolve a bare signature from the notes, or else estimate the key.

    A performed song's key is dropped if its notes contradict it. `model` replaces the shipped constants.
    """
    _, sharps, mode = song.key_signatures[0] if song.key_signatures else (0, None, None)
    stated = Key.from_signature(sharps, mode) if mode and sharps is not None else None
    if not song.voices:
        return KeyFinding(stated, "stated" if stated else None, None)
    whole = estimate(song, model)
    estimated = _spelled(song, *whole.best())
    if stated and not song.performed:
        return KeyFinding(stated, "stated", estimated)
    if sharps is None:
        return KeyFinding(estimated, "estimated", estimated)
    opening = _under_first_signature(song)
    evidence = whole if opening is song else estimate(opening, model)
    heard = _spelled(opening, *evidence.best())
    if song.performed and sharps == 0 and mode in (None, "major"):
        # A sequencer's default says nothing, unless the notes happen to agree.
        return KeyFinding(heard, "stated" if heard == stated else "estimated", estimated)
    if stated and _fit(evidence, stated) > _CONTRADICTS_MIDI:
        return KeyFinding(stated, "stated", estimated)
    if heard.signature == sharps and heard.mode in CHURCH_MODES:
        return KeyFinding(heard, "estimated", estimated)
    key, fit = _resolved(evidence, sharps)
    limit = _CONTRADICTS_MIDI if song.performed else _CONTRADICTS_EMPTY if sharps == 0 else -np.inf
    return KeyFinding(key if fit > limit else heard, "estimated", estimated)


def third_of(mode: str) -> int:
    """Return the place in `THIRDS` of a mode's third."""
    return int(mode not in ("major", "mixolydian", "lydian"))


def _fit(evidence: Estimate, key: Key) -> float:
    return evidence.fit(key.pitch_class, third_of(key.mode))


def _resolved(evidence: Estimate, sharps: int) -> tuple[Key, float]:
    """Return the likeliest reading of a bare signature, and its log-odds."""
    readings = [Key.from_signature(sharps, mode) for mode in _READINGS]
    fits = {key: _fit(evidence, key) + _READINGS[key.mode] for key in readings}
    key = max(fits, key=fits.__getitem__)
    church, tonic = CHURCH_MODES.get(key.mode), key.pitch_class
    # Baroque scores often write a plain major or minor key with one flat or sharp too few.
    if church and evidence.share(tonic + church.replaced) > evidence.share(tonic + church.degree):
        return Key(key.tonic, THIRDS[church.third]), fits[key]
    return key, fits[key]


def _under_first_signature(song: "Song") -> "Song":
    """Return the song up to its first change of key, or all of it if that leaves too little to judge."""
    if len(song.key_signatures) < 2:
        return song
    change = song.key_signatures[1].onset
    voices = tuple(voice.take(slice(np.searchsorted(voice.onsets, change))) for voice in song.voices)
    opening = replace(song, voices=voices)
    return opening if opening.note_count >= FEW_NOTES else song


def _spelled(song: "Song", tonic: int, mode: str) -> Key:
    """Spell a key as the song writes its tonic, or near its signature, or with the fewest accidentals."""
    plain = Key.on_pitch(tonic, mode)
    writable = [key for key in plain.enharmonics() if abs(key.signature) <= 7]
    if len(writable) == 1:
        return plain
    written = [voice.spellings for voice in song.voices if voice.spellings is not None]
    sharps = song.key_signatures[0].sharps if song.key_signatures else 0
    return min(
        writable,
        key=lambda key: (
            -sum(np.count_nonzero(spellings == key.tonic) for spellings in written),
            abs(key.signature - sharps),
            key != plain,
        ),
    )
