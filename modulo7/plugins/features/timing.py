"""Tempo and metre, stated or estimated."""

from functools import lru_cache

from modulo7.music import Song, Tempo
from modulo7.music.pulse import CLOCK_BPM, find_timing
from modulo7.plugins.features.declare import Features
from modulo7.plugins.features.statistics import duration

FEATURES = Features()

_SOURCES = ("stated", "estimated")
_timing = lru_cache(maxsize=1)(find_timing)


@FEATURES.of_song("keyword", version=2, aliases=("metre", "meter", "initial_time_signature"))
def time_signature(song: Song) -> str | None:
    """The opening time signature, such as 6/8: as stated, or else estimated."""
    return str(metre) if (metre := _timing(song).metre) else None


@FEATURES.of_song("keyword", values=_SOURCES, aliases=("metre_source", "meter_source"))
def time_signature_source(song: Song) -> str | None:
    """Whether the file states the time signature, or it was estimated."""
    return "stated" if song.metres else "estimated" if _timing(song).metre else None


@FEATURES.of_song("keyword", values=("compound", "simple"))
def compound_or_simple_meter(song: Song) -> str | None:
    """Compound if the opening time signature counts 6, 9, 12 and so on; otherwise simple."""
    if (metre := _timing(song).metre) is None:
        return None
    return "compound" if metre.is_compound else "simple"


@FEATURES.of_song("number", version=2, aliases=("initial_tempo",))
def tempo(song: Song) -> float | None:
    """Opening quarter notes per minute: as stated, or else estimated."""
    return _timing(song).tempo


@FEATURES.of_song("keyword", values=_SOURCES)
def tempo_source(song: Song) -> str | None:
    """Whether the file states the tempo, or it was estimated."""
    return "stated" if song.tempos else "estimated" if _timing(song).tempo else None


@FEATURES.of_notes("number")
def duration_in_seconds(song: Song) -> float | None:
    """Playing time without repeats; null for a score that states no tempo."""
    if not (song.tempos or song.performed):
        return None
    end, seconds = duration(song), 0.0
    for change in reversed((Tempo(0.0, CLOCK_BPM if song.performed else song.tempos[0].bpm), *song.tempos)):
        if change.onset < end:
            seconds += (end - change.onset) * 60 / change.bpm
            end = change.onset
    return seconds
