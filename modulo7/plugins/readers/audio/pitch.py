"""The pitch of a single line, frame by frame."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from modulo7.errors import ReadError
from modulo7.plugins.readers.audio.recording import FRAME_SECONDS, RATE, Block, Floats, Recording, Samples
from modulo7.plugins.readers.audio.spectra import spectra

if TYPE_CHECKING:
    from swift_f0 import SwiftF0

ONLY_NOISE = "no tune can be heard in the recording, only noise"
_VOICED = 0.5
_SILENT_DB = -75
_SIZE = 512
# swift-f0 stops at 2,094 Hz.
_HIGHEST_HZ, _LOWEST_WHISTLE_HZ = 1_900, 500
_STEADY_FRAMES = 6


@dataclass(frozen=True, eq=False)
class PitchTrack:
    """One value for each frame of 16 ms.

    Attributes:
        times: Seconds.
        pitches: Fractional MIDI numbers with A at 440 Hz, and NaN where there is no pitch.
        confidence: From 0 to 1.
        loudness: Decibels below full scale.
        damage: What was lost, if the file was only partly decoded.
    """

    times: Floats
    pitches: Floats
    confidence: Floats
    loudness: Floats
    damage: str | None = None

    @classmethod
    def of(cls, columns: Floats, damage: str | None) -> "PitchTrack":
        """Make a track of `pitch_frames` laid end to end. Raise `ReadError` for silence."""
        pitches, confidence, loudness = columns
        if loudness.max() < _SILENT_DB:
            raise ReadError(damage or "the recording is silent")
        pitches = np.where(loudness < loudness.max() - 50, np.nan, pitches)
        return cls(
            np.arange(len(pitches), dtype=np.float64) * FRAME_SECONDS, pitches, confidence, loudness, damage
        )

    @property
    def has_pitch(self) -> bool:
        """Whether it holds pitches for longer than noise does by chance."""
        # Frames that are followed by a tenth of a second of small steps.
        steady = np.convolve(np.abs(np.diff(self.pitches, append=np.nan)) < 0.4, np.ones(_STEADY_FRAMES))
        audible = self.loudness > self.loudness.max() - 20
        return bool((steady == _STEADY_FRAMES).sum() >= max(3, 0.02 * audible.sum()))


def track_pitch(path: Path) -> PitchTrack:
    """Follow a sung, hummed, whistled or played line. Raise `ReadError` for silence and noise."""
    recording = Recording(Path(path))
    columns = np.hstack([pitch_frames(block) for block in recording.blocks()])
    track = PitchTrack.of(columns, recording.damage)
    if not track.has_pitch:
        raise ReadError(ONLY_NOISE)
    return track


@cache
def _detector() -> "SwiftF0":
    from swift_f0 import SwiftF0

    # Indexing already runs a process on each core.
    return SwiftF0(threads=1, spin=False)


def pitch_frames(block: Block) -> Floats:
    """Return three rows: the pitch, confidence and loudness of each frame."""
    samples = block.samples - block.samples.mean()
    gain = 0.5 / max(float(np.abs(samples).max()), 1e-4)
    samples *= gain
    found = _detector().detect(samples, RATE)
    power = np.abs(spectra(samples, _SIZE)[: len(found.pitch_hz)]) ** 2 + 1e-12
    peak, purity = _strongest_partial(power)
    missed = (found.confidence < _VOICED) & (peak > _LOWEST_WHISTLE_HZ) & (purity > 0.9)
    whistled = missed | ((peak > _HIGHEST_HZ) & (purity > 0.7))
    pitches = 69 + 12 * np.log2(np.where(whistled, peak, _fundamental(found.pitch_hz, power)) / 440)
    confidence = np.where(whistled, purity, found.confidence)
    pitches[confidence < _VOICED] = np.nan
    return np.array([pitches, confidence, found.loudness_db - 20 * np.log10(gain)])[:, block.frames]


def _fundamental(hertz: Floats, power: Samples) -> Floats:
    """Step down where the pitch found is an overtone of the strongest partial, as happens on organs."""

    def power_at(frequencies: Floats) -> Samples:
        bins = np.minimum(np.rint(frequencies * _SIZE / RATE).astype(int), _SIZE // 2)
        return np.take_along_axis(power, bins[:, None], axis=1)[:, 0]

    corrected = hertz
    for rank in (2, 3, 4):
        lower = hertz / rank
        # Lower than this, a frame does not tell neighbouring partials apart.
        is_strongest = (lower > 4 * RATE / _SIZE) & (power_at(lower) > 0.7 * power.max(axis=1))
        has_overtones = np.minimum(power_at(2 * lower), power_at(3 * lower)) > 0.01 * power_at(lower)
        corrected = np.where(is_strongest & has_overtones, lower, corrected)
    return corrected


def _strongest_partial(power: Samples) -> tuple[Floats, Floats]:
    """Return its frequency in each frame, and its share of the power. A whistle has no other partial."""
    bins = power[:, 2:-2].argmax(axis=1)[:, None] + np.arange(5)
    lobe = np.take_along_axis(power, bins, axis=1).astype(np.float64)
    hertz = (lobe * bins).sum(axis=1) / lobe.sum(axis=1) * RATE / _SIZE
    return hertz, lobe.sum(axis=1) / power.sum(axis=1)
