"""One plugin of each kind, for tunes written as piano key numbers: 1 is the lowest A, 40 is middle C."""

import re
from collections.abc import Iterator
from pathlib import Path

from modulo7.plugins import (
    ByVector,
    Feature,
    Measure,
    Notation,
    Pattern,
    QueryError,
    Reader,
    ReadError,
    Song,
    Voice,
    installed,
)
from modulo7.plugins.readers.text import decode

_MIDI_PITCHES = {str(key): key + 20 for key in range(1, 89)}


def parse(text: str) -> Pattern:
    """Read key numbers, separated by spaces or commas."""
    words = list(re.finditer(r"[^\s,;]+", text))
    for word in words:
        if word[0] not in _MIDI_PITCHES:
            raise QueryError(f"{word[0][:20]!r} is not a piano key from 1 to 88.", text, word.span())
    return Pattern(tuple(_MIDI_PITCHES[word[0]] for word in words))


def read(path: Path) -> Iterator[Song]:
    """Read a file that holds one tune."""
    try:
        pattern = parse(decode(path.read_bytes()))
    except QueryError as error:
        raise ReadError(error.reason) from error
    yield Song((Voice.of("1", pattern.pitches),))


def ending(song: Song) -> str | None:
    """Tell how the top voice reaches its last note."""
    if not song.voices or not len(steps := song.voices[0].intervals):
        return None
    return "rising" if steps[-1] > 0 else "falling" if steps[-1] < 0 else "level"


def shared_intervals(one: Song, other: Song) -> float:
    """Return the Jaccard index of two songs' sets of melodic intervals."""
    ours, theirs = set(one.intervals.tolist()), set(other.intervals.tolist())
    return len(ours & theirs) / max(len(ours | theirs), 1)


def candidates(song: Song) -> list[ByVector]:
    """Propose the songs with similar intervals, by way of a built-in vector."""
    histogram = installed().features["tonal_histogram"].compute(song)
    return [] if histogram is None else [ByVector("tonal_histogram", [list(histogram)], count=500)]


PLUGINS = [
    Reader("keys", (".keys",), read),
    Notation("piano_keys", "40 42 44 40", parse),
    Feature(
        "ending",
        "keyword",
        "How the tune reaches its last note.",
        ending,
        values=("rising", "falling", "level"),
    ),
    Measure(
        "shared_intervals",
        "The share of melodic intervals that both songs use.",
        shared_intervals,
        candidates,
    ),
]
