"""Time `melody` and `similar` on the demo corpus against music21's search over pieces already in memory.

music21 scans, so its time grows with the collection. It is given only a sample, and scaled up.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Iterable

from music21 import note, search, stream

from benchmarks.data import demo_library, stored_songs
from modulo7 import Song
from modulo7.music.pitch import pitch_name


def as_stream(song: Song, notes: slice = slice(None)) -> stream.Stream:
    """Give music21 a song's top melody. That is less than it would have after parsing the file."""
    melody, built = song.voices[0].melody.take(notes), stream.Stream()
    built.append(
        [
            note.Note(p, quarterLength=d)
            for p, d in zip(melody.pitches.tolist(), melody.durations.tolist(), strict=True)
        ]
    )
    return built


def ranking(query: stream.Stream, streams: dict[str, stream.Stream]) -> list[str]:
    names = {id(candidate): name for name, candidate in streams.items()}
    return [names[id(found)] for found in search.approximateNoteSearch(query, list(streams.values()))]


def median_seconds(call: Callable, arguments: Iterable) -> float:
    times = []
    for argument in arguments:
        started = time.perf_counter()
        call(argument)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=1_000)
    options, rng = parser.parse_args(), random.Random(1)
    with demo_library() as library:
        songs = [
            (i, song) for i, song in stored_songs(library) if song.voices and len(song.voices[0].melody) > 16
        ]
        streams = {i: as_stream(song) for i, song in rng.sample(songs, options.sample)}
        queries = rng.sample(songs, 200)
        tunes = [
            " ".join(map(pitch_name, song.voices[0].melody.pitches[:16].tolist())) for _, song in queries
        ]
        for name, ours, notes in (
            ("melody", median_seconds(library.melody, tunes), slice(16)),
            ("similar", median_seconds(library.similar, [i for i, _ in queries]), slice(None)),
        ):
            theirs = median_seconds(
                lambda q: ranking(q, streams), [as_stream(song, notes) for _, song in queries[:5]]
            )
            scaled = theirs * len(songs) / options.sample
            print(f"{name}: {1000 * ours:.0f} ms; music21 {scaled:.1f} s: {scaled / ours:.0f} times")


if __name__ == "__main__":
    main()
