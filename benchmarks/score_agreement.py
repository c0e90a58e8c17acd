"""Compare the notes our kern and MusicXML readers find with music21's.

Run `python -m benchmarks.score_agreement [--size N] [--cache FOLDER] [FOLDER ...]`.
A piece agrees if both find the same notes: sounding pitch, onset and duration, with ties merged.
"""

import argparse
import hashlib
import json
import random
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import music21

from benchmarks.data import CORPUS
from modulo7.errors import ReadError

FORMATS = {".krn": "kern", ".xml": "musicxml", ".musicxml": "musicxml", ".mxl": "musicxml"}
Note = tuple[float, int, float]


def rounded(onset: float, pitch: int, duration: float) -> Note:
    return round(float(onset), 3), pitch, round(float(duration), 3)


def our_notes(path: Path) -> list[Note]:
    songs = import_module(f"modulo7.plugins.readers.{FORMATS[path.suffix]}").read(path)
    voices = [voice for song in songs if not isinstance(song, ReadError) for voice in song.voices]
    columns = [zip(v.onsets.tolist(), v.pitches.tolist(), v.durations.tolist(), strict=True) for v in voices]
    return [rounded(*note) for column in columns for note in column]


def written_notes(part: Any) -> Iterator[tuple[float, bool, int, float, bool]]:
    """Yield onset, whether it is struck, pitch, duration, and whether it is tied onwards."""
    for event in part.flatten().notes:
        if isinstance(event, music21.harmony.Harmony) or event.duration.isGrace:
            continue
        for note in getattr(event, "notes", [event]):
            if note.isNote:
                tie = note.tie.type if note.tie else ""
                struck, held = tie not in ("stop", "continue"), tie in ("start", "continue")
                yield float(event.offset), struck, note.pitch.midi, float(event.quarterLength), held


def part_notes(staves: list[Any]) -> Iterator[Note]:
    """Merge ties pitch by pitch, since `stripTies` misses those in chords and across voices."""
    notes: list[list[Any]] = []
    waiting: dict[tuple[int, float], list[list[Any]]] = defaultdict(list)
    for onset, _, pitch, length, held in sorted(note for staff in staves for note in written_notes(staff)):
        if tied := waiting[pitch, round(onset, 3)]:
            merged = tied.pop(0)
        else:
            notes.append(merged := [onset, pitch, 0.0])
        merged[2] += length
        if held:
            waiting[pitch, round(onset + length, 3)].append(merged)
    return (rounded(*note) for note in notes)


def drifts(staves: list[Any]) -> bool:
    """Tell whether music21 starts the same bar at different times in different staves."""
    starts = [[float(bar.offset) for bar in staff.getElementsByClass("Measure")] for staff in staves]
    return any(max(bar) - min(bar) > 1e-3 for bar in zip(*starts, strict=False))


def music21_notes(path: Path) -> dict[str, Any]:
    started = time.process_time()
    try:
        parsed: Any = music21.converter.parse(path, forceSource=True, storePickle=False)
        seconds = time.process_time() - started
        if FORMATS[path.suffix] == "musicxml":  # kern is written at sounding pitch
            parsed.toSoundingPitch(inPlace=True)
        parts: dict[object, list[Any]] = defaultdict(list)
        for staff in parsed.recurse().getElementsByClass("Part"):
            # music21 splits a part by staff, as "P1-Staff2", but ties cross staves.
            is_staff = isinstance(staff, music21.stream.PartStaff)
            parts[str(staff.id).partition("-Staff")[0] if is_staff else id(staff)].append(staff)
        notes = [note for part in parts.values() for note in part_notes(part)]
        staves = [staff for part in parts.values() for staff in part]
        return {"seconds": seconds, "notes": notes, "drifts": drifts(staves)}
    except Exception as error:
        return {"seconds": time.process_time() - started, "notes": [], "error": repr(error)}


def reference(path: Path, cache: Path | None) -> dict[str, Any]:
    if cache is None:
        return music21_notes(path)
    kept = cache / f"{hashlib.sha256(path.read_bytes()).hexdigest()}.json"
    if not kept.exists():
        cache.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(music21_notes(path)), encoding="utf-8")
    return dict(json.loads(kept.read_text(encoding="utf-8")))


def compare(path: Path, cache: Path | None) -> Counter[str]:
    """Count one piece, and print how it differs if it does."""
    answer = reference(path, cache)
    started = time.process_time()
    try:
        ours = Counter(our_notes(path))
    except ReadError as error:
        print(f"{path.name}: we refuse it: {error}")
        ours = Counter()
    seconds = time.process_time() - started
    theirs = Counter(map(tuple, answer["notes"]))
    drifted = ours != theirs and answer.get("drifts", False)
    if drifted:
        print(f"{path.parent.name}/{path.name}: music21 lets the parts drift apart")
    elif "error" in answer:
        print(f"{path.name}: music21 fails: {answer['error'][:100]}")
    elif ours != theirs:
        extra, missing = sorted((ours - theirs).elements()), sorted((theirs - ours).elements())
        print(f"{path.name}: {len(extra)} only ours {extra[:2]}, {len(missing)} only music21's {missing[:2]}")
    return Counter(pieces=1, agreed=ours == theirs, drifted=drifted, ours=seconds, theirs=answer["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="instead of music21's corpus")
    parser.add_argument("--size", type=int, default=250, help="how many files to sample")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", type=Path, help="keep music21's answers and times in this folder")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    folders = options.folders or [CORPUS]
    paths = sorted(path for folder in folders for path in folder.rglob("*") if path.suffix in FORMATS)
    totals: dict[str, Counter[str]] = {}
    for path in random.Random(options.seed).sample(paths, min(options.size, len(paths))):
        totals.setdefault(FORMATS[path.suffix], Counter()).update(compare(path, options.cache))
    for name, total in sorted(totals.items()):
        print(
            f"{name}: {total['agreed']:d} of {total['pieces']} pieces agree, "
            f"and in {total['drifted']:d} more music21's parts drift apart; files per CPU second: "
            f"ours {total['pieces'] / total['ours']:.0f}, music21 {total['pieces'] / total['theirs']:.1f}"
        )


if __name__ == "__main__":
    main()
