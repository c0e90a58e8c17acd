"""From cycles of beats to a song."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from modulo7.errors import ReadError
from modulo7.music import Song, Voice
from modulo7.music.key import MODES, Key
from modulo7.music.raga import MIDDLE_SA
from modulo7.music.song import Bars, KeySignature, Metre
from modulo7.plugins.notations.sargam.signs import Sign

# An empty beat is a rest.
Beat = Sequence[Sign]
Cycle = Sequence[Beat]

_KAN_BEATS = 1 / 8


def beats_from(words: Iterable[Sequence[Sign]]) -> list[Beat]:
    """Make a beat of each word. Kans by themselves join the next, and a long note is held on."""
    beats: list[Beat] = []
    kans: list[Sign] = []
    for word in words:
        if all(sign.kind == "kan" for sign in word):
            kans += word
            continue
        beats.append([*kans, *word])
        if len(word) == 1:
            beats += [[Sign("hold", word[0].place)]] * (word[0].length - 1)
        kans = []
    return [*beats, kans] if kans else beats


def _shares(beat: Beat) -> list[float]:
    """Divide a beat. Kans are short, and take their time from the rest of it."""
    kans = sum(sign.kind == "kan" for sign in beat)
    units = sum(sign.length for sign in beat if sign.kind != "kan")
    kan = min(_KAN_BEATS, 1 / (2 * len(beat) or 1)) if units else 1 / (kans or 1)
    return [kan if sign.kind == "kan" else sign.length * (1 - kans * kan) / units for sign in beat]


def _signature(swaras: Sequence[int]) -> KeySignature:
    """Put the tonic on C, in the Western mode that holds most of the notes."""
    counts = np.bincount(np.mod(swaras, 12), minlength=12)

    def notes_held(mode: str) -> int:
        return int(counts[(np.arange(-1, 6) - MODES[mode]) * 7 % 12].sum())

    mode = max(MODES, key=notes_held)
    return KeySignature(0, Key(0, mode).signature, mode)


def song_of(cycles: Iterable[Cycle], beats: int, facts: Mapping[str, str]) -> Song:
    """Make a bar and a phrase of each cycle, which has at least `beats` beats; 0 if there is no metre."""
    swaras: list[int] = []
    onsets: list[float] = []
    durations: list[float] = []
    bars, last_notes, start, is_sounding = [], set(), 0, False
    for cycle in cycles:
        bars.append(start)
        for count, beat in enumerate(cycle, start):
            now, is_sounding = float(count), is_sounding and bool(beat)
            for sign, share in zip(beat, _shares(beat), strict=True):
                if sign.sounds:
                    swaras.append(sign.swara)
                    onsets.append(now)
                    durations.append(share)
                    is_sounding = True
                elif is_sounding:
                    durations[-1] += share
                now += share
        last_notes.add(len(swaras) - 1)
        is_sounding = is_sounding and len(cycle) >= beats
        start += max(beats, len(cycle))
    if not swaras:
        raise ReadError("it has no swaras")
    phrase_ends = [note in last_notes for note in range(len(swaras))]
    metadata = {name: value for name, value in facts.items() if value}
    return Song(
        (Voice.of("1", np.add(swaras, MIDDLE_SA), onsets, durations, phrase_ends=phrase_ends),),
        title=metadata.pop("title", ""),
        composer=metadata.pop("composer", None),
        lyrics=metadata.pop("lyrics", None),
        metadata=metadata,
        bars=Bars.of(bars),
        key_signatures=(_signature(swaras),),
        metres=(Metre(0, beats, 4),) if beats else (),
    )
