"""The songs on which plugins are tried. Each call makes new ones, so nothing is cached between checks."""

from modulo7.music import Bars, KeySignature, Metre, Song, Tempo, Voice

_TUNE = [67, 69, 71, 72, 74, 71, 67, 76, 74, 72, 71, 69, 66, 69, 62, 67]


def full_songs() -> list[Song]:
    """Return a tune, a chorale and a performance, all with words."""
    tune = Song(
        (Voice.of("1", _TUNE, durations=[1, 0.5, 0.5, 2] * 4, phrase_ends=([False] * 7 + [True]) * 2),),
        title="Tune",
        composer="Nobody",
        lyrics="The river runs beside the mill\nAnd evening settles on the hill",
        bars=Bars.of([0, 4, 8, 12]),
        key_signatures=(KeySignature(0, 1, "major"),),
        metres=(Metre(0, 4, 4),),
        tempos=(Tempo(0, 96),),
    )
    parts = {
        "Soprano": [69, 71, 72, 74, 72, 71, 69, 68, 69],
        "Alto": [64, 64, 64, 65, 64, 65, 64, 64, 64],
        "Tenor": [60, 59, 57, 57, 57, 62, 60, 59, 60],
        "Bass": [45, 44, 45, 50, 45, 50, 52, 52, 45],
    }
    chorale = Song(
        tuple(Voice.of(name, pitches) for name, pitches in parts.items()),
        title="Chorale",
        lyrics="Now evening falls and all is still\nWir ruhen müde in der Nacht",
        bars=Bars.of([0, 3, 6]),
        metres=(Metre(0, 3, 4),),
    )
    pitches = [48, 55, 63, 65, 67, 46, 53, 62, 70, 68, 48, 55, 67, 63, 60]
    onsets = [0, 0.01, 0.02, 0.98, 1.51, 2, 2, 2.03, 3.02, 3.49, 4, 4.01, 4.01, 5, 6.04]
    piano = Voice.of("Piano", pitches, onsets, [1.9, 1.9, 0.9, 0.5, 0.4] * 3)
    return [tune, chorale, Song((piano,), "Take", lyrics="Dance with me until the morning", performed=True)]


def all_songs() -> list[Song]:
    """Return the full songs, and those that lack what plugins tend to take for granted."""
    return [
        *full_songs(),
        Song(title="Nothing"),
        Song(title="Words alone", lyrics="A song without a tune"),
        Song((Voice.of("1", [60]),), "One note"),
        Song((Voice.of("1", [60] * 8),), "One pitch"),
        Song((Voice.of("1", [60, 64, 67], [0, 0, 0]),), "One chord"),
        Song((Voice.of("1", [60, 62], [0, 0], [0, 0]),), "No duration"),
    ]
