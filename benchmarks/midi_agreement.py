"""Our MIDI reader beside mido on the shared MIDI sets: the same notes, and files per second.

mido only parses, so its messages are paired into notes here, outside the timing. Ours is timed
to the finished song.
"""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mido

from benchmarks.data import DATA
from modulo7.errors import ReadError
from modulo7.plugins.readers.midi import read

SETS = ("asap", "pop909", "jazz-soft-midi", "karaoke-dmidiplayer", "hums/midi")
DRUMS = 9

Note = tuple[int, int, int]


def midi_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".mid", ".kar"))


def mido_notes(file: mido.MidiFile) -> tuple[Counter[Note], set[int]]:
    """Return (pitch, start tick, end tick) paired first in, first out, and the pitches left hanging."""
    notes: Counter[Note] = Counter()
    hanging = set()
    for track in file.tracks:
        tick = 0
        sounding: dict[tuple[int, int], deque[int]] = defaultdict(deque)
        for message in track:
            tick += message.time
            if message.type not in ("note_on", "note_off") or message.channel == DRUMS:
                continue
            starts = sounding[message.channel, message.note]
            if message.type == "note_on" and message.velocity:
                starts.append(tick)
            elif starts:
                notes[message.note, starts.popleft(), tick] += 1
        for (_, pitch), starts in sounding.items():
            notes.update((pitch, start, tick) for start in starts)
            if starts:
                hanging.add(pitch)
    return notes, hanging


def our_notes(songs: list[Any], division: int) -> Counter[Note]:
    return Counter(
        (pitch, round(onset * division), round((onset + duration) * division))
        for song in songs
        for voice in song.voices
        for pitch, onset, duration in zip(
            voice.pitches.tolist(), voice.onsets.tolist(), voice.durations.tolist(), strict=True
        )
    )


def verdict(songs: list[Any] | None, file: mido.MidiFile | None) -> str:
    if songs is None or file is None:
        return "both refuse" if songs is file else "only we refuse" if songs is None else "only mido refuses"
    ours, (theirs, hanging) = our_notes(songs, file.ticks_per_beat), mido_notes(file)
    if ours == theirs:
        return "identical"
    extra, missing = ours - theirs, theirs - ours
    same_starts = sorted(note[:2] for note in extra.elements()) == sorted(n[:2] for n in missing.elements())
    if same_starts and all(pitch in hanging for pitch, _, _ in extra):
        return "only the ends differ, on keys that lack a note-off"
    return "UNEXPLAINED"


def timed(load: Callable[[Path], Any], path: Path) -> tuple[Any, float]:
    start = time.process_time()
    try:
        result = load(path)
    except (ReadError, OSError, EOFError, ValueError, mido.KeySignatureError):
        result = None
    return result, time.process_time() - start


def main() -> None:
    # Loads the compiled kernel and the text decoder, which costs under a second once per process.
    list(read(DATA.parent / "cases" / "midi_gbk_lyrics.mid"))
    totals = []
    for name in SETS:
        verdicts, seconds = defaultdict(list), []
        for path in midi_files(DATA / name):
            songs, ours = timed(lambda path: list(read(path)), path)
            file, theirs = timed(mido.MidiFile, path)
            verdicts[verdict(songs, file)].append(path.name)
            seconds.append((ours, theirs))
        print_speed(name, seconds)
        for outcome, names in verdicts.items():
            print(f"  {len(names):4} {outcome}", *([] if outcome == "identical" else names[:3]))
        totals += seconds
    print_speed("all", totals)


def print_speed(name: str, seconds: list[tuple[float, float]]) -> None:
    ours, theirs = (len(seconds) / sum(column) for column in zip(*seconds, strict=True))
    print(f"{name}: {len(seconds)} files, {ours:.0f} per CPU second, mido {theirs:.0f}, {ours / theirs:.1f}x")


if __name__ == "__main__":
    main()
