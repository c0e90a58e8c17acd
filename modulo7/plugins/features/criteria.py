"""Criteria: what a song is or is not (thesis 4.6)."""

import numpy as np

from modulo7.music import Song
from modulo7.plugins.features.declare import Features
from modulo7.plugins.features.summary import summary

FEATURES = Features()

_CHOIR_RANGES = ((57, 83), (52, 76), (47, 71), (36, 65))
_CHORDAL_SHARE = 0.2


@FEATURES.of_notes("boolean")
def polyphonic(song: Song) -> bool:
    """Two or more voices, or one in which at least a fifth of the attacks sound with another note."""
    voice = song.voices[0]
    if len(song.voices) > 1 or voice.is_single_line:
        return len(song.voices) > 1
    # A note is accompanied if an earlier one lasts past its middle, which mere legato does not.
    held_until = np.append(0, np.maximum.accumulate(voice.onsets + voice.durations)[:-1])
    accompanied = held_until > voice.onsets + voice.durations / 2
    attacks = np.logical_or.reduceat(accompanied, voice.chord_starts)
    return bool(attacks.all() or (attacks.sum() > 1 and attacks.mean() >= _CHORDAL_SHARE))


@FEATURES.of_notes("boolean")
def satb(song: Song) -> bool:
    """Exactly four voices that fit the ranges of soprano, alto, tenor and bass."""
    if len(song.voices) != len(_CHOIR_RANGES):
        return False
    return all(
        low <= voice.low and voice.high <= high
        for voice, (low, high) in zip(summary(song).voices, _CHOIR_RANGES, strict=True)
    )
