"""Time files to searchable, on all cores, against a peer that only parses the same files.

The peer is slow, so it gets random files for ten seconds, and its time is scaled up by bytes.
"""

import argparse
import random
import re
import tempfile
import threading
import time
import warnings
from contextlib import suppress
from pathlib import Path

import mido
import psutil
from music21 import converter

from benchmarks.data import CORPUS, DATA
from modulo7 import Library
from modulo7.errors import UsageError

SETS = {
    "abc": ([CORPUS], ["*.abc"]),
    "kern": ([CORPUS], ["*.krn"]),
    "musicxml": ([CORPUS], ["*.mxl", "*.xml", "*.musicxml"]),
    "midi": ([DATA / name for name in ("pop909", "asap", "jazz-soft-midi")], ["*.mid"]),
}
PEER_SECONDS = 10


def peer_seconds(files: list[Path]) -> float:
    """Parse random files for a while, and scale the time by bytes."""
    spent = size = 0
    for path in random.Random(1).sample(files, len(files)):
        started = time.perf_counter()
        with suppress(Exception):
            mido.MidiFile(path) if path.suffix == ".mid" else converter.parse(
                path, forceSource=True, storePickle=False
            )
        spent, size = spent + time.perf_counter() - started, size + path.stat().st_size
        if spent > PEER_SECONDS:
            break
    return spent * sum(path.stat().st_size for path in files) / size


def single_tunes(books: list[Path], folder: Path) -> list[Path]:
    """Split books, of which the peer could not finish even one large one in its time."""
    tunes = [tune for book in books for tune in re.split(rb"(?m)^(?=X:)", book.read_bytes())[1:]]
    paths = [folder / f"{number}.abc" for number in range(len(tunes))]
    for path, tune in zip(paths, tunes, strict=True):
        path.write_bytes(tune)
    return paths


def timed_index(library: Library, paths) -> tuple[float, float]:
    """Return the seconds taken, and the most megabytes that this process and its workers held."""
    peak, done, process = 0, threading.Event(), psutil.Process()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.25):
            with suppress(psutil.Error):
                ours = [process, *(child for child in process.children() if "python" in child.name())]
                peak = max(peak, sum(member.memory_info().rss for member in ours))

    threading.Thread(target=watch).start()
    started = time.perf_counter()
    try:
        library.index(paths)
    finally:
        done.set()
    return time.perf_counter() - started, peak / 2**20


def fresh_library() -> Library:
    library = Library(db="benchmark_indexing")
    with suppress(UsageError):
        library.drop()
    return library


def against_peer(name: str) -> None:
    folders, patterns = SETS[name]
    files = sorted(path for folder in folders for pattern in patterns for path in folder.rglob(pattern))
    with fresh_library() as library:
        ours, _ = timed_index(library, files)
        library.drop()
    with tempfile.TemporaryDirectory() as folder:
        theirs = peer_seconds(single_tunes(files, Path(folder)) if name == "abc" else files)
    print(
        f"{name}: {len(files):,} files in {ours:.1f} s; the peer takes {theirs / ours:.1f} times as long",
        flush=True,
    )


def growth(large: bool) -> None:
    books = sorted((CORPUS / "essenFolksong").glob("*.abc"))
    tunes = [b"X:" + tune for book in books for tune in book.read_bytes().split(b"\nX:")[1:]]
    for count in (1_000, 10_000, 100_000)[: 2 + large]:
        with tempfile.TemporaryDirectory() as folder, fresh_library() as library:
            for number in range(count):
                path = Path(folder, str(number // 500), f"{number}.abc")
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(tunes[number % len(tunes)])
            (first, peak), (again, _) = timed_index(library, folder), timed_index(library, folder)
            print(f"{count:,} files: {first:.1f} s and {peak:.0f} MB; again, {first / again:.0f}x as fast")
            library.drop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=[*SETS, "growth"], help="formats, growth, or growth large"
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in options.parts:
        if part in SETS:
            against_peer(part)
        elif part == "growth":
            growth("large" in options.parts)
