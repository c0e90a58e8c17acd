"""Synthesised instruments, for the tests and the benchmark of transcription."""

import numpy as np

from modulo7.music.chroma import HARMONIES

RATE = 22_050
_RANKS = np.arange(1, 13)
# The strength of each harmonic, how fast the note fades, and the depth of its vibrato in semitones.
TIMBRES = {
    "flute": (0.3 ** (_RANKS - 1), 0, 0.1),
    "piano": (_RANKS**-1.3, 1.5, 0),
    "guitar": (np.abs(np.sin(_RANKS * np.pi / 5)) / _RANKS**1.2, 2.5, 0),
    "strings": (1 / _RANKS, 0, 0.2),
    "clarinet": (np.where(_RANKS % 2, 1, 0.1) / _RANKS, 0, 0),
    "organ": (np.array([1, 0.8, 0.5, 0.5, 0, 0.25, 0, 0.25, 0, 0, 0, 0]), 0, 0),
}


def tone(pitch, seconds, timbre):
    strengths, fading, vibrato = TIMBRES[timbre]
    times = np.arange(round(seconds * RATE)) / RATE
    hertz = 440 * 2 ** ((pitch - 69 + vibrato * np.sin(2 * np.pi * 5.5 * times + pitch)) / 12)
    phase = (2 * np.pi * np.cumsum(hertz) / RATE).astype(np.float32)
    wave = sum(
        strength * np.sin(rank * (phase + float(pitch) * int(rank))) * np.exp(-fading * rank**0.5 * times)
        for rank, strength in zip(_RANKS.tolist(), strengths, strict=True)
        if rank * hertz[0] < RATE / 2.1
    )
    return 0.1 * wave * np.clip(np.minimum(times / 0.01, (seconds - times) / 0.03), 0, 1)


def line(pitches, seconds=0.3, timbre="flute"):
    lengths = np.broadcast_to(seconds, len(pitches))
    return np.concatenate(
        [tone(pitch, length, timbre) for pitch, length in zip(pitches, lengths, strict=True)]
    )


def tanpura(sa, samples):
    """Pluck Pa, Sa, Sa and low Sa in turn, and let each ring on."""
    sound = np.zeros(samples + 5 * RATE)
    for pluck, start in enumerate(range(0, samples, int(0.7 * RATE))):
        ringing = tone(sa + (-5, 0, 0, -12)[pluck % 4], 5, "strings") * np.exp(
            -np.arange(5 * RATE) / RATE / 2
        )
        sound[start : start + 5 * RATE] += 0.3 * ringing
    return sound[:samples]


def chords(count, timbre, seed):
    """Return random triads and sevenths of a second each, in any inversion, and their sound, out of tune."""
    random = np.random.default_rng(seed)
    chosen, sounds = [HARMONIES[place] for place in random.integers(12, len(HARMONIES), count)], []
    tuning = random.uniform(-0.3, 0.3)
    for harmony in chosen:
        pitches = np.array(harmony.pitches) - 12 * random.integers(2)
        pitches[: random.integers(len(pitches))] += 12
        if random.random() < 0.3:
            pitches = np.append(pitches, pitches.min() - 12)
        sounds.append(sum(random.uniform(0.7, 1) * tone(pitch + tuning, 1, timbre) for pitch in pitches))
    sound = np.concatenate(sounds)
    return chosen, sound + random.normal(0, 0.002, len(sound))


def named_right(song, harmonies):
    """Tell for each second whether the notes in its middle are just those of its chord."""
    notes = song.notes
    return [
        set(notes.pitches[(notes.onsets <= middle) & (middle < notes.onsets + notes.durations)] % 12)
        == {pitch % 12 for pitch in harmony.pitches}
        for middle, harmony in zip(range(1, 2 * len(harmonies), 2), harmonies, strict=True)
    ]
