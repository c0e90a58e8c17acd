"""Hearing a song in Western notation, or a transcribed recording, as swaras: its tune, and where Sa is."""

import re
from dataclasses import dataclass

import numpy as np

from modulo7.errors import UsageError
from modulo7.music import Song
from modulo7.music.pitch import pitch_class, spell
from modulo7.music.raga import Phrase
from modulo7.music.voice import Voice
from modulo7.ragas.identification import Recogniser, chances
from modulo7.ragas.usage import Floats, shares

# Lengths are in units of the tune's mean note.
_SHORTEST, _LONGEST = 0.25, 3.0
# Compositions centre on the middle of the middle octave, give or take some semitones.
_CENTRE, _SPREAD = 6, 1.5
# Natural logs of the odds for a note being Sa: if it is all the drone, and if it is last and of usual length.
_DRONE, _FINAL = 24.0, 1.5
_DRONE_PURITY = 0.8
_NOTE = re.compile(r"([A-Ga-g])([#♯b♭]?)([0-9]?)")


@dataclass(frozen=True, eq=False)
class Tune:
    """A song's melody without its repeated and fleeting notes.

    Attributes:
        pitches: MIDI numbers.
        lengths: How long each is held, where 1 is usual.
        drone: Each pitch class's share of the drone. All are 0 if there is none.
    """

    pitches: Phrase
    lengths: Floats
    drone: Floats

    def swaras(self, sa: int) -> Phrase:
        """Count the pitches from this Sa."""
        return tuple(pitch - sa for pitch in self.pitches)

    def middle_sa(self, place: int) -> int:
        """Choose the octave of Sa that puts the tune in the middle register."""
        return place + 12 * round((float(np.mean(self.pitches)) - _CENTRE - place) / 12)


def _time_on(voice: Voice) -> Floats:
    return np.bincount(voice.pitches % 12, voice.durations, 12).astype(float)


def _drone(song: Song, melody: Voice) -> Floats:
    """Take an accompaniment for a drone if it sounds for half the tune and is nearly all two notes."""
    rest = np.maximum(_time_on(song.notes) - _time_on(melody), 0)
    lasts = rest.sum() > melody.durations.sum() / 2
    return shares(rest) if lasts and np.sort(shares(rest))[-2:].sum() >= _DRONE_PURITY else np.zeros(12)


def melody_of(song: Song) -> Voice:
    """Take the top line of the voice that moves most. A tanpura moves too, but among few notes."""
    lines = (voice.melody for voice in song.voices)
    return max(lines, key=lambda one: (len(np.unique(one.pitches % 12)) > 3, np.count_nonzero(one.intervals)))


def tune_of(song: Song) -> Tune:
    """Hear a song that has notes."""
    line = melody_of(song)
    lengths = line.durations / line.durations.mean() if line.durations.any() else np.ones(len(line))
    kept = np.flatnonzero(lengths >= _SHORTEST)
    starts = np.flatnonzero(np.diff(line.pitches[kept], prepend=-1))
    merged, firsts = np.add.reduceat(lengths[kept], starts), kept[starts]
    held = np.minimum(merged / merged.mean(), _LONGEST)
    return Tune(tuple(line.pitches[firsts].tolist()), held, _drone(song, line))


def find_sa(tune: Tune, recognise: Recogniser) -> list[tuple[int, float]]:
    """Return the MIDI pitch and the chance of each of the 12 possible Sas, likeliest first.

    The evidence is how well any raga explains the tune from that Sa, its register, a drone and its last note.
    """
    candidates = np.array([tune.middle_sa(place) for place in range(12)])
    pitches = np.array(tune.pitches)
    scores = np.array([np.logaddexp.reduce(recognise(pitches - sa, tune.lengths)) for sa in candidates])
    # A short phrase may lie anywhere in the range.
    spread = np.hypot(_SPREAD, 12 / np.sqrt(len(pitches)))
    scores -= ((pitches.mean() - candidates - _CENTRE) / spread) ** 2 / 2
    # A drone's other note is most often Pa.
    scores += _DRONE * (tune.drone + np.roll(tune.drone, -7) / 2)
    scores[pitches[-1] % 12] += _FINAL * tune.lengths[-1]
    likelihoods = chances(scores)
    return [(int(candidates[place]), float(likelihoods[place])) for place in np.argsort(-scores)]


def named_sa(name: str | int, tune: Tune) -> int:
    """Return the MIDI pitch that "C#4" or 61 names. For "C#" the octave is chosen to suit the tune."""
    text = str(name).strip()
    if text.isdecimal() and len(text) <= 3 and int(text) < 128:
        return int(text)
    if not (named := _NOTE.fullmatch(text)):
        raise UsageError(f"Sa must be a note such as D or C#4, or a MIDI number, not {text[:40]!r}.")
    letter, sign, octave = named.groups()
    pitch = pitch_class(spell(letter.upper())) + (sign in ("#", "♯")) - (sign in ("b", "♭"))
    return pitch + 12 * (int(octave) + 1) if octave else tune.middle_sa(pitch)
