"""Compare the ABC reader's notes with abc2midi's, and the speed of the two.

abc2midi performs a tune, so it gets the text without repeats, parts, ornaments and accompaniment.
Our reader gets the tune as it was written.
"""

import argparse
import random
import re
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import mido

from benchmarks.data import CORPUS, DATA
from modulo7.music import Song
from modulo7.plugins.readers.abc import read, read_book
from modulo7.plugins.readers.text import decode

# abc2midi staggers chords and rounds tuplets to its ticks.
ONSET_TOLERANCE = 0.03
DRUM_CHANNEL = 9
PLAY_AS_WRITTEN = "%%MIDI ratio 3 1\n%%MIDI chordattack 0"
FIELD = re.compile(r"[A-Za-z+]:(?![|:])|%")
PERFORMANCE_FIELD = re.compile(r"[PRwW]:|%%(?!MIDI (transpose|channel)|propagate|begin|end)")
PERFORMANCE = [
    (re.compile(r'"[^"]*"|![^!\s|]*!|\[P:[^\]]*\]'), ""),
    (re.compile(r"(\[[A-Za-z]:[^\]]*\])|[~.HLMRT]"), r"\1"),
    (re.compile(r"(?::*\[?\|[|\]]*:*|::+)(?:\d[\d,-]*)?"), "|"),
    (re.compile(r"\[\d[\d,-]*"), ""),
]


def tunes_in(paths):
    for path in paths:
        for tune in re.split(r"(?m)^(?=X:)", "\n".join(decode(path.read_bytes()).splitlines()))[1:]:
            yield f"{path.parent.name}/{path.name} {tune.splitlines()[0]}", tune


def as_written(tune):
    lines = []
    for line in tune.splitlines():
        if not FIELD.match(line):
            was_blank = not line.strip()
            for pattern, replacement in PERFORMANCE:
                line = pattern.sub(replacement, line)
            lines.append(line if was_blank or line.strip() else "%")
        elif not PERFORMANCE_FIELD.match(line):
            lines.append(f"{line}\n{PLAY_AS_WRITTEN}" if line.startswith(("X:", "V:")) else line)
    return "\n".join(lines) + "\n"


def our_notes(tune):
    song = next(read_book(tune))
    if not isinstance(song, Song):
        raise song
    return sorted(zip(song.notes.onsets.round(4).tolist(), song.notes.pitches.tolist(), strict=True))


def their_notes(tune, folder):
    source, target = folder / "tune.abc", folder / "tune.mid"
    source.write_text(tune, encoding="utf-8")
    target.unlink(missing_ok=True)
    command = ["abc2midi", source, "-NGRA", "-NGUI", "-NFER", "-quiet", "-o", target]
    log = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=30).stdout
    errors = [line.split(" : ")[-1] for line in log.splitlines() if line.startswith("Error")]
    if not target.exists():
        return [], errors
    midi, notes = mido.MidiFile(target), []
    for track in midi.tracks:
        ticks = 0
        for message in track:
            ticks += message.time
            if message.type == "note_on" and message.velocity and message.channel != DRUM_CHANNEL:
                notes.append((ticks / midi.ticks_per_beat, message.note))
    return sorted(notes), errors


def difference(ours, theirs):
    """Describe the first note that differs, comparing the onsets of each pitch in turn."""
    if sorted(pitch for _, pitch in ours) != sorted(pitch for _, pitch in theirs):
        pairs = zip([*ours, (0, None)], [*theirs, (0, None)], strict=False)
        first = next(pair for pair in pairs if pair[0][1] != pair[1][1])
        return f"pitch: ours {first[0]}, abc2midi {first[1]}; {len(ours)} and {len(theirs)} notes"
    by_pitch = (sorted(notes, key=lambda note: note[::-1]) for notes in (ours, theirs))
    late = [pair for pair in zip(*by_pitch, strict=True) if abs(pair[0][0] - pair[1][0]) > ONSET_TOLERANCE]
    return "onset: ours {}, abc2midi {}".format(*min(late)) if late else None


def compare(name, tunes, folder):
    kinds = []
    for label, tune in tunes:
        plain = as_written(tune)
        ours, (theirs, errors) = our_notes(tune), their_notes(plain, folder)
        if found := difference(ours, theirs):
            kinds.append(found.partition(":")[0])
            changed = "" if ours == our_notes(plain) else " [simplifying changed our notes]"
            print(f"  {label}: {found}{changed} {list(dict.fromkeys(errors))[:2] or ''}")
    count = len(tunes)
    print(
        f"{name}: {count} tunes, pitches agree in {count - kinds.count('pitch')},"
        f" pitches and onsets in {count - len(kinds)} ({1 - len(kinds) / count:.1%})"
    )


def measure_speed(paths, folder):
    started = time.process_time()
    count = sum(1 for path in paths for _ in read(path))
    print(f"speed: {count / (time.process_time() - started):,.0f} tunes per CPU second over {count:,} tunes")
    largest = folder / "book.abc"
    largest.write_bytes(max(paths, key=lambda path: path.stat().st_size).read_bytes())
    started = time.perf_counter()
    list(read(largest))
    middle = time.perf_counter()
    subprocess.run(["abc2midi", largest.name], cwd=folder, capture_output=True, timeout=120)
    ratio = (time.perf_counter() - middle) / (middle - started)
    print(f"on the largest book, abc2midi takes {ratio:.1f} times as long, with writing its MIDI files")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=500, help="tunes drawn from music21's corpus")
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    books = sorted(CORPUS.rglob("*.abc"))
    with TemporaryDirectory() as scratch:
        sample = random.Random(options.seed).sample(list(tunes_in(books)), options.sample)
        compare("music21 corpus", sample, Path(scratch))
        for folder in sorted(DATA.glob("abc-*")):
            compare(folder.name, list(tunes_in(sorted(folder.glob("*.abc")))), Path(scratch))
        measure_speed(books, Path(scratch))


if __name__ == "__main__":
    main()
