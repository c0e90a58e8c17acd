"""How often does a fragment, transposed and with mistakes, put its source in the top 10?"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

import mido
import numpy as np

from benchmarks.data import CORPUS, DATA, stored_songs
from modulo7 import Library, Song, read
from modulo7.music import Voice
from modulo7.music.pitch import pitch_name

TICKS = 480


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


def flattened(song: Song) -> Voice:
    """Put all of a song's notes in one voice, as a one-track MIDI file has them."""
    columns = ("pitches", "onsets", "durations")
    return Voice.of("Piano", *(np.concatenate([getattr(v, name) for v in song.voices]) for name in columns))


def write_one_track(voice: Voice, path: Path) -> None:
    starts, ends = (np.rint(t * TICKS).astype(int) for t in (voice.onsets, voice.onsets + voice.durations))
    notes = [
        note
        for note in zip(starts.tolist(), ends.tolist(), voice.pitches.tolist(), strict=True)
        if note[1] > note[0]
    ]
    events = sorted(event for on, off, pitch in notes for event in ((on, 80, pitch), (off, 0, pitch)))
    file, now = mido.MidiFile(ticks_per_beat=TICKS), 0
    track = file.add_track()
    for tick, velocity, pitch in events:
        track.append(mido.Message("note_on", note=pitch, velocity=velocity, time=tick - now))
        now = tick
    file.save(path)


def piano_hands(library: Library) -> dict[str, list[tuple[str, Voice]]]:
    """Index piano scores with both hands in one track, and return the lines of the hands as written."""
    paths = [*DATA.glob("kern-mozart-sonatas/*.krn"), *DATA.glob("asap/*_midi_score.mid")]
    songs = {path.stem: song for path in sorted(paths) if len((song := read(path)[0]).voices) == 2}
    folder = Path(tempfile.gettempdir()) / "modulo7-one-track"
    folder.mkdir(exist_ok=True)
    for name, song in songs.items():
        write_one_track(flattened(song), folder / f"{name}.mid")
    library.index(folder)
    ids = {Path(hit.path).stem: hit.id for hit in library.sql("select midi") if folder.name in hit.path}
    hands = [
        (ids[name], *sorted(song.voices, key=lambda v: v.pitches.mean())) for name, song in songs.items()
    ]
    return {
        "top of the right hand": [(i, right.melody) for i, _, right in hands],
        "top of the left hand": [(i, left.melody) for i, left, _ in hands],
        "bottom of the left hand": [(i, left.bass) for i, left, _ in hands],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--db", default="fragments", help="Holds the demo corpus, POP909 and the piano scores."
    )
    options = parser.parse_args()
    with Library(db=options.db) as library:
        library.index(CORPUS, collection="music21")
        library.index(DATA / "pop909")
        piano = piano_hands(library)
        rng = random.Random(options.seed)
        demo, palestrina, pop = [], [], []
        for i, song in stored_songs(library):
            folders = Path(song.path).parts
            if "pop909" in folders:
                pop += [(i, voice.melody) for voice in song.voices if voice.name == "MELODY"]
            elif "corpus" in folders and song.voices:
                demo.append((i, rng.choice(song.voices).melody))
                palestrina += [(i, voice.melody) for voice in song.voices if "palestrina" in folders]
        measure("Demo corpus", library, demo, 16, 0, options)
        measure("Palestrina, any voice", library, palestrina, 20, 1, options)
        measure("POP909 melodies", library, pop, 20, 1, options)
        for name, lines in piano.items():
            measure(f"Piano in one track, {name}", library, lines, 20, 1, options)


if __name__ == "__main__":
    main()
