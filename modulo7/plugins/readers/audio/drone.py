"""A drone, such as a tanpura's: the partials that never stop while a line moves above them."""

import numpy as np

from modulo7.music import Voice
from modulo7.plugins.readers.audio.notes import Notes
from modulo7.plugins.readers.audio.recording import RATE, Floats, Samples
from modulo7.plugins.readers.audio.spectra import partials, spectra, window

SIZE = 2_048
_OVERLAP = 4
_LEAST_FRAMES = 60


def without_drone(samples: Samples) -> tuple[Samples, Floats]:
    """Return the samples less their drone, and the power of its partials, which is 0 if there is none."""
    hop = SIZE // _OVERLAP
    frames = spectra(samples, SIZE, hop)
    sizes = np.abs(frames)
    power = (sizes**2).sum(axis=1)
    audible = sizes[power > 1e-4 * power.max()]
    if len(audible) >= _LEAST_FRAMES:
        lowest, low = np.percentile(audible, (10, 30), axis=0)
        drone = partials(lowest[None])[0] ** 2
        # Plucked strings swell and fade, so more than their low level must go.
        left = np.maximum(sizes - 2 * low, 0)
        if drone.sum() > 0.005 * power.mean() and (left**2).sum() > 0.1 * power.sum():
            pieces = np.fft.irfft(frames * left / np.maximum(sizes, 1e-12)) * window(SIZE) / 1.5
            joined = np.zeros((len(frames) + _OVERLAP, hop), np.float32)
            for part in range(_OVERLAP):
                joined[part : part + len(frames)] += pieces[:, part * hop : (part + 1) * hop]
            return joined.ravel()[SIZE // 2 :][: len(samples)], drone
    return samples, np.zeros(sizes.shape[1])


def drone_voice(power: Floats, line: Notes, quarters: float) -> Voice:
    """Return the drone's one or two strongest notes, in the line's tuning, held for its whole length."""
    peaks = 2 + np.flatnonzero((power[2:-1] > power[1:-2]) & (power[2:-1] >= power[3:]))
    lobes = peaks[:, None] + (-1, 0, 1)
    hertz = (power[lobes] * lobes).sum(axis=1) / power[lobes].sum(axis=1) * RATE / SIZE
    pitches = np.rint(69 + 12 * np.log2(hertz / 440) - np.median(line.heard - line.pitches)).astype(int)
    strengths = np.bincount(pitches % 12, power[peaks], minlength=12)
    classes = [one for one in np.argsort(strengths)[-2:] if strengths[one] > 0.1 * strengths.max()]
    held = [pitches[np.argmax(power[peaks] * (pitches % 12 == one))] for one in classes]
    return Voice.of("drone", held, np.zeros(len(held)), np.full(len(held), quarters))
