"""The user's songs as compositions, gathered under their ragas."""

from collections.abc import Iterable

import numpy as np

from modulo7.music import Song
from modulo7.music.raga import MIDDLE_SA, Phrase, Raga
from modulo7.music.raga_catalogue import catalogue
from modulo7.music.raga_names import canonical_name, name_key
from modulo7.ragas.repertoire import Composition, Repertoire


def sa_of(song: Song) -> int:
    """Return the MIDI pitch of a song's middle Sa. In staff notation and MIDI that is its tonic."""
    if song.source == "bandish" or not song.voices or song.key is None:
        return MIDDLE_SA
    middle = int(np.median(song.voices[0].melody.pitches))
    return middle - (middle - song.key.pitch_class) % 12


def lines_of(song: Song, sa: int) -> tuple[Phrase, ...]:
    """Return the top voice's melody as swaras, cut at phrase ends, or else at bar lines."""
    if not song.voices:
        return ()
    melody = song.voices[0].melody
    if melody.phrase_ends is not None:
        cuts = np.flatnonzero(melody.phrase_ends) + 1
    else:
        cuts = np.searchsorted(melody.onsets, song.bars.onsets if song.bars else [])
    return tuple(tuple(line.tolist()) for line in np.split(melody.pitches - sa, cuts) if len(line))


def as_composition(song: Song, song_id: str = "") -> Composition:
    """Return a song as swaras."""
    return Composition(song.title, lines_of(song, sa_of(song)), song_id)


def gathered(compositions: Iterable[tuple[str, Composition]]) -> list[Repertoire]:
    """Sort compositions, each with its raga's name, under the catalogue's ragas and any others."""
    ragas = {name_key(raga.name): raga for raga in catalogue()}
    found: dict[str, list[Composition]] = {}
    for name, composition in compositions:
        if composition.lines:
            key = name_key(name)
            ragas.setdefault(key, Raga(canonical_name(name)))
            found.setdefault(key, []).append(composition)
    repertoires = (Repertoire(raga, tuple(found.get(key, ()))) for key, raga in ragas.items())
    return sorted(repertoires, key=lambda repertoire: repertoire.raga.name)
