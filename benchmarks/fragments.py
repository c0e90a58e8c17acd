"""How often does a fragment, transposed and with mistakes, put its source in the top 10?"""

import argparse
import random
import statistics
import time

from benchmarks.data import demo_library, stored_songs
from modulo7 import Library
from modulo7.music import Voice
from modulo7.music.pitch import pitch_name


def misremembered(line: Voice, size: int, missing: int, rng: random.Random) -> str:
    """Type some notes of a line in another key, with one wrong and some left out."""
    start, shift = rng.randrange(len(line) - size + 1), rng.randint(-6, 6)
    pitches = (line.pitches[start : start + size] + shift).tolist()
    pitches[rng.randrange(size)] += rng.choice([-3, -2, -1, 1, 2, 3])
    for _ in range(missing):
        del pitches[rng.randrange(1, len(pitches) - 1)]
    return " ".join(map(pitch_name, pitches))


def measure(
    label: str, library: Library, lines: list[tuple[str, Voice]], size: int, missing: int, options
) -> None:
    rng = random.Random(options.seed)
    ranks, seconds = [], []
    for song_id, line in rng.choices([pair for pair in lines if len(pair[1]) >= size], k=options.queries):
        tune = misremembered(line, size, missing, rng)
        started = time.perf_counter()
        ids = [hit.id for hit in library.melody(tune)]
        seconds.append(time.perf_counter() - started)
        ranks.append(ids.index(song_id) if song_id in ids else None)
    print(
        f"{label}, {size} notes, 1 wrong, {missing} missing: first {ranks.count(0) / len(ranks):.1%}, "
        f"top 10 {1 - ranks.count(None) / len(ranks):.1%}, median {1000 * statistics.median(seconds):.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with demo_library() as library:
        rng = random.Random(options.seed)
        lines = [(i, rng.choice(song.voices).melody) for i, song in stored_songs(library) if song.voices]
        measure("Demo corpus", library, lines, 16, 0, options)


if __name__ == "__main__":
    main()
