"""How often `language` is right, and how much lyrics slow indexing."""

import json
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.data import CORPUS, DATA
from modulo7 import Library
from modulo7.errors import UsageError
from modulo7.plugins.features.language import identify_language

CODES = {"English": "en", "French": "fr", "German": "de", "Spanish": "es"}
SONGS, ROUNDS = 3_000, 3


def indexing_seconds(tunes: list[bytes]) -> tuple[float, float]:
    """Return the time on the clock, and the CPU time of this process and its workers."""
    with tempfile.TemporaryDirectory() as folder, Library(db="benchmark_languages") as library:
        with suppress(UsageError):
            library.drop()
        for number, tune in enumerate(tunes):
            Path(folder, f"{number}.abc").write_bytes(tune)
        clock, used = time.perf_counter(), sum(psutil.Process().cpu_times()[:4])
        library.index(folder)
        spent = time.perf_counter() - clock, sum(psutil.Process().cpu_times()[:4]) - used
        library.drop()
    return spent


def slowdown(lyrics: list[str]) -> None:
    books = sorted((CORPUS / "essenFolksong").glob("*.abc"))
    tunes = [b"X:" + tune for book in books for tune in book.read_bytes().split(b"\nX:")[1:]][:SONGS]
    bare = [tune.decode("latin-1").strip().split("\n\n")[0].encode() + b"\n" for tune in tunes]
    verses = ["".join(f"W:{line}\n" for line in text.splitlines()).encode() for text in lyrics]
    sung = [tune + verses[number % len(verses)] for number, tune in enumerate(bare)]
    for _ in range(ROUNDS):
        (clock, used), (sung_clock, sung_used) = indexing_seconds(bare), indexing_seconds(sung)
        print(
            f"{len(bare):,} tunes in {clock:.1f} s ({used:.1f} s of CPU); with lyrics"
            f" {sung_clock / clock - 1:+.0%} ({sung_used / used - 1:+.0%} of CPU)",
            flush=True,
        )


if __name__ == "__main__":
    songs = list(map(json.loads, (DATA / "jamendolyrics" / "songs.jsonl").read_bytes().splitlines()))
    right = sum(identify_language(song["lyrics"]) == CODES[song["language"]] for song in songs)
    print(f"JamendoLyrics: {right} of {len(songs)} right", flush=True)
    slowdown([song["lyrics"] for song in songs])
