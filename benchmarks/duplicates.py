"""Plant copies in the demo corpus, and count the pairs that `duplicates` gets right and wrong.

A planted pair is a copy with its source, or with another copy of that source. The corpus has copies of
its own, which nobody has labelled. Strict precision counts as wrong every other pair with a planted
song in it. Checked precision accepts such a pair, and a pair of two corpus songs, if difflib finds
that the corpus songs behind it share most of their intervals.
"""

import argparse
import random
import tempfile
import time
from collections import Counter
from difflib import SequenceMatcher
from functools import cache
from itertools import combinations
from pathlib import Path

import mido
import numpy as np

from benchmarks.data import CORPUS, stored_songs
from modulo7 import Library, Song

KINDS = ("transposed", "re-encoded", "edited", "all three")
Notes = list[tuple[float, float, int]]


def edited(notes: Notes, rng: random.Random, share: float) -> Notes:
    """Change, drop or add about this share of the notes."""
    result = []
    for onset, length, pitch in notes:
        edit = rng.choice(["change", "drop", "add"]) if rng.random() < share else None
        other = pitch + rng.choice([-4, -3, -2, -1, 1, 2, 3, 4])
        if edit == "add":
            result += [(onset, length / 2, pitch), (onset + length / 2, length / 2, other)]
        elif edit != "drop":
            result.append((onset, length, other if edit else pitch))
    return result


def plant(song: Song, kind: str, path: Path, rng: random.Random) -> None:
    """Write a MIDI copy. Re-encoding shuffles or merges tracks, changes lengths and adds silence."""
    tracks = [
        list(zip(voice.onsets.tolist(), voice.durations.tolist(), voice.pitches.tolist(), strict=True))
        for voice in song.voices
    ]
    shift, scale, silence, held = 0, 1.0, 0, 1.0
    if kind in ("transposed", "all three"):
        shift = rng.choice([*range(-6, 0), *range(1, 7)])
    if kind in ("edited", "all three"):
        share = rng.uniform(0.02, 0.06)
        tracks = [edited(notes, rng, share) for notes in tracks]
    if kind in ("re-encoded", "all three"):
        scale, silence, held = rng.choice([0.5, 1, 2]), rng.choice([0, 4]), rng.choice([0.8, 0.95, 1])
        rng.shuffle(tracks)
        if rng.random() < 0.3:
            tracks = [[note for notes in tracks for note in notes]]
    file = mido.MidiFile(ticks_per_beat=480)
    for notes in tracks:
        events = []
        for onset, length, pitch in notes:
            start, end = (round(480 * (silence + scale * at)) for at in (onset, onset + length * held))
            events += [(start, 80, pitch + shift), (max(end, start + 1), 0, pitch + shift)]
        track, now = file.add_track(), 0
        for tick, velocity, pitch in sorted(events):
            track.append(mido.Message("note_on", note=pitch, velocity=velocity, time=tick - now))
            now = tick
    file.save(path)


def interval_agreement(one: Song, other: Song) -> float:
    """Judge two songs by other means than the product's."""
    steps = [np.diff(song.notes.pitches).tolist() for song in (one, other)]
    return SequenceMatcher(None, *steps, autojunk=False).ratio()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", type=int, default=20, help="how many of the corpus's own pairs to list")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    with Library(db="benchmark_duplicates") as library, tempfile.TemporaryDirectory() as folder:
        try:
            library.index(CORPUS, collection="music21")
            songs = dict(stored_songs(library))
            grouped_before = {copy.id for group in library.duplicates() for copy in group}
            planted = {}
            for source in rng.sample([i for i, song in songs.items() if song.voices], options.sources):
                for kind in rng.sample(KINDS, rng.choice([1, 1, 2])):
                    name = f"{source} {kind}.mid"
                    plant(songs[source], kind, Path(folder, name), rng)
                    planted[name] = source, kind
            assert not library.index(folder, collection="planted").failed
            started, clock = time.process_time(), time.perf_counter()
            found = library.duplicates()
            print(f"{found.searched:,} songs: {time.process_time() - started:.1f} s of CPU, ", end="")
            print(f"{time.perf_counter() - clock:.1f} s in all")
        finally:
            library.drop()

    @cache
    def are_alike(one: str, other: str) -> bool:
        return interval_agreement(songs[one], songs[other]) >= 0.7

    right, beside, natural, right_alone = [], [], [], 0
    for group in found:
        members = [planted.get(Path(copy.path).name, (copy.id, "")) for copy in group]
        for (one, kind), (other, other_kind) in combinations(members, 2):
            if one == other:
                right.append("two copies" if kind and other_kind else kind or other_kind)
                right_alone += one not in grouped_before
            else:
                (beside if kind or other_kind else natural).append((one, other))
    wanted = Counter(kind for _, kind in planted.values())
    wanted["two copies"] = len(planted) - options.sources
    for kind, count in wanted.items():
        print(f"  {kind}: {right.count(kind)} of {count}")
    confirmed = sum(are_alike(*pair) for pair in beside)
    print(f"{len(planted)} copies, {wanted.total()} planted pairs: recall {len(right) / wanted.total():.3f}")
    print(f"Strict precision {len(right) / (len(right) + len(beside)):.3f}")
    wrong_alone = sum(not grouped_before.issuperset(pair) for pair in beside)
    print(f"  without songs grouped before planting {right_alone / (right_alone + wrong_alone):.3f}")
    print(f"Checked precision {(len(right) + confirmed) / (len(right) + len(beside)):.3f}", end=" ")
    print(f"({confirmed} of {len(beside)} other pairs with a planted song confirmed)")
    print(f"The corpus's own pairs: {sum(are_alike(*pair) for pair in natural)} of {len(natural)} confirmed")
    for pair in rng.sample(natural, min(options.show, len(natural))):
        names = (f"{songs[i].title[:40]} ({Path(songs[i].path).name})" for i in pair)
        print(f"  {interval_agreement(*(songs[i] for i in pair)):.2f}", " = ".join(names))


if __name__ == "__main__":
    main()
