"""Time the alignment kernel against parasail, called once per tune, and check that their scores agree."""

import time
from functools import partial

import numpy as np
import parasail

from benchmarks.data import demo_library, stored_songs
from modulo7.matching.alignment import Channel, Profile
from modulo7.matching.lines import Lines
from modulo7.matching.views import letters

MATCH, MISMATCH, GAP_OPEN, GAP_EXTEND = 4, -2, 3, 2
MATRIX = parasail.matrix_create(letters(np.arange(12)), MATCH, MISMATCH)


def parasail_scan(query: str, words: list[str]) -> list[int]:
    """Score every word by parasail's fastest route: a prepared profile."""
    profile = parasail.profile_create_16(query, MATRIX)
    return [parasail.sw_striped_profile_16(profile, word, GAP_OPEN, GAP_EXTEND).score for word in words]


def fastest(job):
    times = []
    for _ in range(5):
        started = time.process_time()
        result = job()
        times.append(time.process_time() - started)
    return min(times), result


def main() -> None:
    with demo_library() as library:
        lines = Lines.of(*(song for _, song in stored_songs(library) if len(song.voices) == 1))
    steps = lines.steps % 12
    usable = lines.ends - lines.starts > 1
    starts, ends = lines.starts[usable] + 1, lines.ends[usable]
    words = [letters(steps[start:end]) for start, end in zip(starts, ends, strict=True)]
    for size in (8, 15, 30, 60):
        start = starts[np.flatnonzero(ends - starts > size)[size]]
        query = steps[start : start + size]
        profile = Profile(
            np.full(size, MATCH), [Channel.equal_to(query, MATCH - MISMATCH)], GAP_OPEN, GAP_EXTEND
        )
        ours, found = fastest(partial(profile.scan, [steps], starts, ends))
        theirs, expected = fastest(partial(parasail_scan, letters(query), words))
        cells = size * (ends - starts).sum()
        print(
            f"{size:2} intervals, {len(words):,} tunes: {cells / ours / 1e9:.1f} G cells/s, "
            f"{theirs / ours:.1f} times parasail; {np.mean(found.scores == expected):.2%} of the scores equal"
        )


if __name__ == "__main__":
    main()
