"""Mixed music as notes and chords, from librosa's chromagram."""

from itertools import pairwise

import librosa
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from modulo7.music import Voice
from modulo7.music.chroma import Transcription, transcribe
from modulo7.plugins.readers.audio.recording import FRAME_SECONDS, HOP, RATE, Floats, Recording, Samples
from modulo7.plugins.readers.audio.spectra import spectra

Frames = NDArray[np.intp]

_SIZE = 4_096
_LOWEST, _OCTAVES = 36, 5
_SEMITONES = _LOWEST + np.arange(12 * _OCTAVES)
# High partials are mostly overtones, and a bass note is often far louder than its chord.
_EMPHASIS = np.interp(_SEMITONES, (36, 52, 72, 96), (0.5, 1, 1, 0.2))[:, None]
_COMPRESSION = 0.7
_SHORTEST_FRAMES = 10
_ATTACK_DB, _CHANGE = 3.0, 0.25


def transcribe_harmony(recording: Recording, quarters_per_second: float) -> Transcription:
    """Name the note or chord between each attack or change of harmony and the next."""
    blocks, tuning = [], 0j
    for samples, frames in recording.blocks():
        chroma, tuning = _chromagram(samples, tuning)
        blocks.append(np.column_stack([chroma, *_dynamics(samples)])[frames])
    table = np.vstack(blocks)
    chroma, loudness, rise = table[:, :12], table[:, 12], table[:, 13]
    sounding = maximum_filter1d(loudness, 3) > loudness.max() - 45
    attacks = _peaks(rise * sounding, _ATTACK_DB)
    edges = _with(np.array([0, len(table)]), attacks)
    edges = _with(edges, np.flatnonzero(np.diff(sounding)) + 1)
    edges = _with(edges, _peaks(_novelty(chroma), _CHANGE))
    # The ends of a stretch are smeared with its neighbours.
    middles = [
        slice(first + (last - first) // 5, last - (last - first) // 5) for first, last in pairwise(edges)
    ]
    rows = [chroma[middle].mean(axis=0) * (sounding[middle].mean() > 0.5) for middle in middles]
    quarters = FRAME_SECONDS * quarters_per_second
    voice, confidence = transcribe(rows, edges * quarters, "chords")
    strikes = np.intersect1d(attacks, edges).astype(np.float64) * quarters
    return Transcription(_struck_again(voice, strikes), confidence)


def _chromagram(samples: Samples, tuning: complex) -> tuple[Floats, complex]:
    """Return a row for each frame, and the tuning so far: an angle, with a full turn to a semitone."""
    hertz, sizes = librosa.piptrack(
        S=np.abs(spectra(samples, _SIZE)).T, sr=RATE, fmin=60, fmax=2_100, threshold=0.03
    )
    bins, frames = np.nonzero(hertz)
    pitches, strengths = librosa.hz_to_midi(hertz[bins, frames]), sizes[bins, frames]
    tuning = tuning / 2 + strengths**2 @ np.exp(2j * np.pi * pitches)
    places = np.rint(pitches - np.angle(tuning) / (2 * np.pi)).astype(int) - _LOWEST
    inside = (places >= 0) & (places < len(_SEMITONES))
    semitones = np.zeros((len(_SEMITONES), hertz.shape[1]))
    np.maximum.at(semitones, (places[inside], frames[inside]), strengths[inside])
    chroma = librosa.feature.chroma_cqt(
        C=(semitones * _EMPHASIS) ** 2,
        fmin=float(librosa.midi_to_hz(_LOWEST)),
        bins_per_octave=12,
        norm=None,
    )
    return chroma.T ** (_COMPRESSION / 2), tuning


def _dynamics(samples: Samples) -> tuple[Floats, Floats]:
    """Return each frame's level, and how far its bands rise above the frames before, both in decibels."""
    power = np.abs(spectra(samples, 2 * HOP)) ** 2
    bands = np.add.reduceat(power, np.unique(np.geomspace(2, HOP, 16).astype(int))[:-1], axis=1)
    levels = 10 * np.log10(bands + 1e-5 * bands.max() + 1e-20)
    before = maximum_filter1d(np.pad(levels, ((2, 0), (0, 0)), "edge"), 5, axis=0, origin=2)[:-2]
    return 10 * np.log10(power.sum(axis=1) + 1e-20), np.maximum(levels - before, 0).mean(axis=1)


def _novelty(chroma: Floats) -> Floats:
    """Return how far the chroma just after each frame is from that just before."""
    smooth = uniform_filter1d(chroma, _SHORTEST_FRAMES, axis=0)
    smooth /= np.linalg.norm(smooth, axis=1, keepdims=True) + 1e-12
    padded = np.pad(smooth, ((_SHORTEST_FRAMES // 2,) * 2, (0, 0)), "edge")
    distances: Floats = np.linalg.norm(padded[_SHORTEST_FRAMES:] - padded[:-_SHORTEST_FRAMES], axis=1)
    return distances


def _peaks(curve: Floats, least: float) -> Frames:
    return np.flatnonzero((curve > least) & (curve == maximum_filter1d(curve, 2 * _SHORTEST_FRAMES + 1)))


def _with(edges: Frames, more: Frames) -> Frames:
    """Add those that lie clear of the edges already there."""
    after = np.searchsorted(edges, more).clip(1)
    return np.union1d(
        edges, more[np.minimum(more - edges[after - 1], edges[after] - more) >= _SHORTEST_FRAMES]
    )


def _struck_again(voice: Voice, attacks: Floats) -> Voice:
    """Cut held chords at each attack, since repeated chords and drums carry the pulse."""
    notes = []
    for pitch, onset, end in zip(voice.pitches, voice.onsets, voice.onsets + voice.durations, strict=True):
        inside = attacks[slice(*np.searchsorted(attacks, (onset + 1e-3, end - 1e-3)))]
        notes += [(pitch, first, last - first) for first, last in pairwise([onset, *inside, end])]
    return Voice.of(voice.name, *np.reshape(notes, (-1, 3)).T)
