"""Whether a recording is a single line, mixed music or noise."""

from typing import NamedTuple

import numpy as np

from modulo7.plugins.readers.audio.drone import SIZE, without_drone
from modulo7.plugins.readers.audio.pitch import PitchTrack, pitch_frames
from modulo7.plugins.readers.audio.recording import HOP, RATE, Block, Floats, Recording
from modulo7.plugins.readers.audio.spectra import partials, spectra

_STRIDE = 4
_HERTZ = np.fft.rfftfreq(SIZE, 1 / RATE)
# A line's earlier pitches still ring, in the room or on its strings. These are frames from now.
_RINGING = (0, -3, 3, -10)


class Texture(NamedTuple):
    """What one pass over a recording hears.

    Attributes:
        track: The pitch of the leading line, with any drone taken out.
        drone: The power of the drone's partials, if it sounds through most of the recording.
        pitched: The share of the sound that lies in partials and not in noise.
        led: The share of those partials that belong to the leading line.
    """

    track: PitchTrack
    drone: Floats | None
    pitched: float
    led: float


def listen(recording: Recording) -> Texture:
    """Follow the leading line, and weigh it against the rest."""
    columns, drones, weights = [], [], np.zeros(3)
    for block in recording.blocks():
        samples, drone = without_drone(block.samples)
        line = Block(samples, block.frames)
        columns.append(pitch_frames(line))
        drones.append(drone)
        weights += _weights(line, columns[-1][0])
    track = PitchTrack.of(np.hstack(columns), recording.damage)
    whole, pitched, led = np.maximum(weights, 1e-30)
    lasts = np.any(drones, axis=1).mean() > 0.5
    return Texture(track, np.sum(drones, axis=0) if lasts else None, pitched / whole, led / pitched)


def _weights(block: Block, pitches: Floats) -> Floats:
    """Return how much sound there is in all, in partials, and in harmonics of the pitches."""
    frames = np.arange(0, len(pitches), _STRIDE)
    sizes = np.abs(spectra(block.samples[block.frames.start * HOP :], SIZE, _STRIDE * HOP))[: len(frames)]
    power = partials(sizes) ** 2
    in_line = np.zeros(power.shape, np.bool_)
    for shift in _RINGING:
        fundamental = 440 * 2 ** ((pitches[np.clip(frames + shift, 0, len(pitches) - 1), None] - 69) / 12)
        harmonic = np.maximum(np.rint(_HERTZ / fundamental), 1)
        near = np.abs(_HERTZ - harmonic * fundamental) < np.maximum(1.5 * RATE / SIZE, 0.02 * _HERTZ)
        # A chord is also the upper harmonics of a low note, but one that nobody plays.
        is_played = (power * (near & (harmonic <= 2))).sum(axis=1) > 0.05 * power.sum(axis=1)
        in_line |= near & is_played[:, None]
    total = (sizes**2).sum(axis=1) + 1e-30
    # Frames count by amplitude, so that one loud bang does not outweigh the tune.
    sums: Floats = np.array([total, power.sum(axis=1), (power * in_line).sum(axis=1)]) @ total**-0.5
    return sums
