"""The Krumhansl-Kessler key finder of the thesis's appendix B.1."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from modulo7.music.key import Key

if TYPE_CHECKING:
    from modulo7.music.song import Song

THIRDS = ("major", "minor")
_PROFILES = np.array(
    [
        [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88],
        [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17],
    ]
)


def on_every_tonic(profiles: NDArray[np.float64]) -> NDArray[np.float64]:
    """Move profiles written on C to each tonic. The axes are profile, tonic and pitch class."""
    return np.stack([np.roll(profiles, tonic, axis=1) for tonic in range(12)], axis=1)


_STANDARDISED = on_every_tonic(
    (_PROFILES - _PROFILES.mean(axis=1, keepdims=True)) / _PROFILES.std(axis=1, keepdims=True)
)


def time_on_pitch_classes(song: "Song", origin: int = 0) -> NDArray[np.float64]:
    """Return how long each pitch class sounds, counted upward from `origin`."""
    return np.asarray(np.bincount((song.notes.pitches - origin) % 12, song.notes.durations, 12), np.float64)


def krumhansl_fits(song: "Song") -> NDArray[np.float64]:
    """Return each key's correlation up to a common factor: rows major and minor, columns C to B."""
    return np.round(_STANDARDISED @ time_on_pitch_classes(song), 9)


def krumhansl_key(song: "Song") -> Key | None:
    """Return the major or minor key whose profile correlates best with the time on each pitch class.

    As in the listing, a tie goes to major, then to the first tonic from C upward. None without notes.
    """
    if not song.voices:
        return None
    third, tonic = divmod(int(krumhansl_fits(song).argmax()), 12)
    return Key.on_pitch(tonic, THIRDS[third])
