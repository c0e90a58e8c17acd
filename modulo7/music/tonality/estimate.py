"""How well each key fits the notes, with no look at signatures or spellings."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from modulo7.music.tonality.krumhansl import THIRDS, on_every_tonic, time_on_pitch_classes

if TYPE_CHECKING:
    from modulo7.music.song import Song
    from modulo7.music.tonality.model import Model

# The model was fitted on tunes. Fewer notes than this are judged by their scale and their ends.
FEW_NOTES = 16
# What a note adds to a major and to a minor key: most in the tonic triad, least outside the scale.
_MEMBERSHIP = on_every_tonic(
    np.array(
        [
            [1.0, -4, 0, -4, 0.7, 0, -2, 0.7, -4, 0, -1.5, 0],
            [1.0, -1.5, 0, 0.7, -4, 0, -4, 0.7, 0, -1, 0, -0.5],
        ]
    )
)


class ChurchMode(NamedTuple):
    """The one degree, in semitones, that sets a mode apart from major or minor, and the one it replaces."""

    third: int
    degree: int
    replaced: int
    least_share: float


# A raised fourth is far more often a passing dominant than lydian, so it needs more time.
CHURCH_MODES = {
    "mixolydian": ChurchMode(0, 10, 11, 0.02),
    "lydian": ChurchMode(0, 6, 5, 0.06),
    "phrygian": ChurchMode(1, 1, 2, 0.02),
    "dorian": ChurchMode(1, 9, 8, 0.01),
}


class Estimate(NamedTuple):
    """The evidence for every key.

    Pitch classes count from `origin`, the first note, so that even ties fall alike in every transposition.

    Attributes:
        origin: A MIDI pitch.
        fits: Log-odds against the best key: a row for each of `THIRDS`, a column for each tonic.
        shares: The part of the time spent on each pitch class.
    """

    origin: int
    fits: NDArray[np.float64]
    shares: NDArray[np.float64]

    def fit(self, pitch: int, third: int) -> float:
        """Return the log-odds of the key on a pitch against the best key."""
        return float(self.fits[third, (pitch - self.origin) % 12])

    def share(self, pitch: int) -> float:
        """Return the part of the time spent on a pitch in any octave."""
        return float(self.shares[(pitch - self.origin) % 12])

    def best(self) -> tuple[int, str]:
        """Return the likeliest tonic, as a pitch class, and its mode."""
        third, step = divmod(int(self.fits.argmax()), 12)
        tonic = (self.origin + step) % 12
        modes = (name for name, mode in CHURCH_MODES.items() if mode.third == third)
        return tonic, next((name for name in modes if self._is_in(tonic, name)), THIRDS[third])

    def _is_in(self, tonic: int, name: str) -> bool:
        mode = CHURCH_MODES[name]
        # A raised sixth that comes with a leading note is the melodic minor.
        if name == "dorian" and self.share(tonic + 11) > self.share(tonic + 10) / 2:
            return False
        return self.share(tonic + mode.degree) > max(mode.least_share, 3 * self.share(tonic + mode.replaced))


def estimate(song: "Song", model: "Model | None" = None) -> Estimate:
    """Weigh every key for a song that has notes, with the shipped model unless another is given."""
    origin = int(song.notes.pitches[0])
    times = time_on_pitch_classes(song, origin)
    shares = times / (times.sum() or 1)
    if song.note_count < FEW_NOTES:
        fits = _fits_of_few(song, origin, shares)
    else:
        # Imported here because numba is slow to load.
        from modulo7.music.tonality.model import evidence_of, shipped

        fits = (model or shipped()).weigh(*evidence_of(song, origin))
    return Estimate(origin, fits - fits.max(), shares)


def _fits_of_few(song: "Song", origin: int, shares: NDArray[np.float64]) -> NDArray[np.float64]:
    notes = song.notes
    fits = _MEMBERSHIP @ (shares * len(notes))
    last_bass = int(notes.pitches[np.searchsorted(notes.onsets, notes.onsets[-1])])
    fits[:, 0] += 1.5
    fits[:, (last_bass - origin) % 12] += 1.4
    fits[1] -= 0.2
    if (last_bass - origin) % 12 == 0:
        fits[:, 0] += 0.2 * len(notes)
    return fits
